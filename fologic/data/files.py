"""Reading users' files, and writing outputs whole or not at all."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

from fologic.errors import FologicError

PathLike = str | os.PathLike[str]


def _opener(path: PathLike) -> Callable[..., TextIO]:
    import gzip

    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise FologicError(f"expected the name of a file, but found {path!r}")
    return gzip.open if os.fspath(path).lower().endswith(".gz") else open


@contextmanager
def reading(path: PathLike) -> Iterator[TextIO]:
    """Open UTF-8 text, gzipped if its name ends in `.gz`, with any line ends.

    The name `-` stands for standard input.
    """
    import gzip
    import zlib

    opener = _opener(path)
    try:
        with (
            io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig")
            if os.fspath(path) == "-"
            else opener(path, "rt", encoding="utf-8-sig")
        ) as file:
            yield file
    except UnicodeDecodeError:
        name = "standard input" if os.fspath(path) == "-" else path
        raise FologicError(f"{name} is not UTF-8 text; save it as UTF-8") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FologicError(f"{path} is not a whole gzip file: {error}") from None
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise FologicError(f"cannot read {error.filename}: {error.strerror}") from None


def read_text(path: PathLike) -> str:
    with reading(path) as file:
        return file.read()


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path to write a file or a folder at; it becomes `path` on success.

    A folder that exists keeps its other files: each new file replaces its namesake.
    """
    from tempfile import TemporaryDirectory

    if os.fspath(path) == "-":
        raise FologicError("this cannot go to standard output; give a path in place of -")
    if Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir()):
        yield Path(path)  # a pipe or a device, which a rename would destroy
        return
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    beside = target if target.is_dir() else target.parent
    with TemporaryDirectory(prefix=".fologic-", dir=beside) as folder:
        scratch = Path(folder, target.name)
        yield scratch
        if target.exists() and target.is_dir() != scratch.is_dir():
            kind = "a folder" if target.is_dir() else "a file"
            raise FologicError(f"cannot write {path}: it is {kind}")
        _move(scratch, target)


def _move(source: Path, target: Path) -> None:
    if source.is_dir() and target.is_dir():
        for entry in sorted(source.iterdir()):
            _move(entry, target / entry.name)
    else:
        if target.is_file():
            source.chmod(target.stat().st_mode)  # a private file stays private
        os.replace(source, target)


@contextmanager
def writing(path: PathLike) -> Iterator[TextIO]:
    """Write UTF-8 text atomically, gzipped if its name ends in `.gz`.

    The name `-` stands for standard output.
    """
    opener = partial(_opener(path), mode="wt", encoding="utf-8", newline="\n")
    try:
        if os.fspath(path) == "-":
            yield sys.stdout
        else:
            with replacing(path) as scratch, opener(scratch) as file:
                yield file
    except UnicodeEncodeError as error:
        found = error.object[error.start]
        raise FologicError(f"cannot write {path}: {found!a} is not {error.encoding} text") from None
