"""Reading users' files, and writing outputs whole or not at all."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from fologic.errors import FologicError

PathLike = str | os.PathLike[str]


@contextmanager
def reading(path: PathLike) -> Iterator[TextIO]:
    """Open UTF-8 text, gzipped if its name ends in `.gz`, with any line ends.

    The name `-` stands for standard input.
    """
    import gzip
    import zlib

    opener = gzip.open if os.fspath(path).lower().endswith(".gz") else open
    try:
        with (
            io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig")
            if os.fspath(path) == "-"
            else opener(path, "rt", encoding="utf-8-sig")
        ) as file:
            yield file
    except UnicodeDecodeError:
        raise FologicError(f"{path} is not UTF-8 text; save it as UTF-8") from None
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
        os.replace(source, target)


@contextmanager
def writing(path: PathLike) -> Iterator[TextIO]:
    """Write UTF-8 text atomically, gzipped if its name ends in `.gz`."""
    import gzip

    opener = gzip.open if os.fspath(path).lower().endswith(".gz") else open
    with replacing(path) as scratch, opener(scratch, "wt", encoding="utf-8", newline="\n") as file:
        yield file
