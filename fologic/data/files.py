"""Reading users' text, and writing outputs whole or not at all."""

import codecs
import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from fologic.data.guard import FolderKind, check_file, check_folder
from fologic.data.names import COMPRESSIONS, check_name, compression, descriptor, open_bytes
from fologic.data.names import PathLike as PathLike
from fologic.data.signals import signals_held
from fologic.errors import FologicError

_UTF_8 = "utf-8-sig"  # with or without a BOM
# Files that people mistake for text, by their first bytes. No encoding would help with these.
_NOT_TEXT = {
    b"PK\x03\x04": "a ZIP archive or a workbook; unpack it, or save it as CSV",
    b"\xd0\xcf\x11\xe0": "an Excel workbook; save it as CSV",
    b"\x1f\x8b": "compressed with gzip; end its name in .gz",
    b"BZh91AY": "compressed with bzip2; end its name in .bz2",
    b"\xfd7zXZ": "compressed with xz; end its name in .xz",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard; unpack it",
    b"PAR1": "Parquet, which is read only as a table whose name ends in .parquet",
}

_encoding = ContextVar("encoding", default=_UTF_8)
_scratch_folders: set[str] = set()


@contextmanager
def text_encoding(name: str) -> Iterator[None]:
    """Inside, text files are read in this encoding. What is written is always UTF-8."""
    try:
        "".encode(name)
    except (LookupError, TypeError, ValueError):
        raise FologicError(f"{name!r} is not a text encoding, such as cp1252 or utf-16") from None
    token = _encoding.set(_UTF_8 if codecs.lookup(name).name == "utf-8" else name)
    try:
        yield
    finally:
        _encoding.reset(token)


@contextmanager
def reading(path: PathLike) -> Iterator[TextIO]:
    """Open text, compressed if its name says so, with any line ends. `-` is standard input."""
    with _source(path) as source, _decoding(source, path, _encoding.get()) as file:
        yield file


def can_be_read_twice(path: PathLike) -> bool:
    """Standard input and pipes cannot. A missing file is left for its reader to report."""
    return os.fspath(path) != "-" and not _is_special(path)


def read_text(path: PathLike) -> str:
    """The whole of a small file, such as a formula or a config.

    fologic saves those as UTF-8, so the encoding of a user's data applies only if it is not that.
    """
    with _source(path) as source:
        content = _Bytes(source, path).read()
    with suppress(FologicError), _decoding(io.BytesIO(content), path, _UTF_8) as file:
        return file.read()
    with _decoding(io.BytesIO(content), path, _encoding.get()) as file:
        return file.read()


@contextmanager
def _source(path: PathLike) -> Iterator[BinaryIO]:
    check_name(path)
    if os.fspath(path) == "-":
        if sys.stdin is None or sys.stdin.closed:
            raise FologicError("cannot read standard input: it is closed, or was read already")
        with sys.stdin.buffer as stream:
            yield stream
        return
    try:
        source = open_bytes(path)
    except OSError as error:
        raise FologicError(f"cannot read {path}: {error.strerror}") from None
    with source:
        yield source


class _Bytes(io.BufferedIOBase):
    """A file's bytes, which can say on what line a fault is."""

    closed = False  # looked up for each line, which is slow through the inherited property

    def __init__(self, source: Any, path: PathLike, *, refuse_nul: bool = False) -> None:
        self.source, self.path, self.refuse_nul = source, path, refuse_nul
        # Counting lines is slow, so a file that can be read again is counted only after a fault.
        self.start = source.tell() if not compression(path) and source.seekable() else None
        self.line_feeds = self.returns = 0

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        self.closed = True  # whoever opened the source closes it

    def read(self, size: int | None = -1) -> bytes:
        return self._checked(self.source.read, size)

    def read1(self, size: int = -1) -> bytes:
        return self._checked(self.source.read1, size)

    def line_before(self, rest: bytes) -> int:
        """The line on which `rest`, the end of what has been read, starts."""
        if self.start is not None:
            end = self.source.tell()
            self.source.seek(self.start)
            while chunk := self.source.read(min(end - self.source.tell(), 1 << 20)):
                self._count(chunk)
        return 1 + max(self.line_feeds - rest.count(b"\n"), self.returns - rest.count(b"\r"))

    def _count(self, chunk: bytes) -> None:
        self.line_feeds += chunk.count(b"\n")
        if not self.line_feeds:
            self.returns += chunk.count(b"\r")

    def _checked(self, read: Any, size: int | None) -> bytes:
        try:
            chunk = read(size)
        except MemoryError:
            raise
        except Exception as error:  # each decompressor has errors of its own
            if not (ending := compression(self.path)):
                raise
            cause = f"{self.path} is not a whole {COMPRESSIONS[ending]} file: {error}"
            raise FologicError(cause) from None
        if self.start is None:
            self._count(chunk)
        if self.refuse_nul and (place := chunk.find(0)) >= 0:
            raise UnicodeDecodeError("", chunk, place, place + 1, "NUL")
        return chunk


@contextmanager
def _decoding(source: BinaryIO, path: PathLike, encoding: str) -> Iterator[TextIO]:
    counted: Any = _Bytes(source, path, refuse_nul=b"\0" not in "a".encode(encoding))
    name = "standard input" if os.fspath(path) == "-" else path
    try:
        yield io.TextIOWrapper(counted, encoding)
    except UnicodeDecodeError as error:
        for start in filter(error.object.startswith, _NOT_TEXT):
            raise FologicError(f"{name} is not text, but {_NOT_TEXT[start]}") from None
        rest = error.object[error.start :]
        likely = "utf-16 or utf-16-le" if b"\0" in rest else "cp1252"
        raise FologicError(
            f"{name}, line {counted.line_before(rest)}: the byte {rest[0]:#04x} is not "
            f"{encoding.removesuffix('-sig').upper()} text; save the file as UTF-8, or give its "
            f"--encoding, such as {likely}"
        ) from None
    except UnicodeEncodeError:
        raise
    except UnicodeError as error:
        raise FologicError(f"{name}: {error}; give another --encoding, such as utf-16-le") from None


@contextmanager
def replacing(path: PathLike, kind: FolderKind | None = None) -> Iterator[Path]:
    """Yield a scratch path to write a file or a folder at; it becomes `path` on success.

    A folder needs its `kind`, and the scratch folder is the caller's to make. If `path` exists,
    it keeps its other files, and a new file replaces its namesake only if fologic wrote that.
    """
    from shutil import copyfileobj

    check_file(path) if kind is None else check_folder(path, kind)
    if os.fspath(path) == "-":
        raise FologicError("this cannot go to standard output; give a path in place of -")
    target, streamed = Path(os.path.realpath(path)), is_stream(path)
    if not streamed:
        target.parent.mkdir(parents=True, exist_ok=True)
    beside = None if streamed else target if target.is_dir() else target.parent
    with _scratch_folder(beside, path) as folder:
        scratch = Path(folder, Path(path).name if kind is None else "new")
        yield scratch
        check_file(path) if kind is None else check_folder(path, kind, os.listdir(scratch))
        if streamed:
            with scratch.open("rb") as written, _stream(path) as stream:
                copyfileobj(written, stream)
        else:
            with signals_held():
                _move(scratch, target)


@contextmanager
def _scratch_folder(beside: Path | None, output: PathLike) -> Iterator[str]:
    from tempfile import TemporaryDirectory

    try:
        with TemporaryDirectory(prefix=".fologic-", dir=beside) as folder:
            _scratch_folders.add(folder)
            yield folder
        _scratch_folders.discard(folder)
    except OSError as error:
        if error.errno and (error.filename is None or ".fologic-" in str(error.filename)):
            error.filename = os.fspath(output)
        raise


def clear_scratch() -> None:
    """Remove what is half written, for a process that is about to end without unwinding."""
    from shutil import rmtree

    for folder in list(_scratch_folders):
        rmtree(folder, ignore_errors=True)


def _move(source: Path, target: Path) -> None:
    if source.is_dir() and target.is_dir():
        for entry in sorted(source.iterdir()):
            _move(entry, target / entry.name)
    else:
        if target.is_file():
            source.chmod(target.stat().st_mode)  # a private file stays private
        os.replace(source, target)


def is_stream(path: PathLike) -> bool:
    """Whether it is an open file, a pipe or a device, which a rename would destroy."""
    return _is_special(path) or descriptor(path) is not None


def _is_special(path: PathLike) -> bool:
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))


@contextmanager
def _stream(path: PathLike) -> Iterator[BinaryIO]:
    number = descriptor(path)
    try:
        with open(path, "ab") if number is None else open(number, "wb", closefd=False) as stream:
            yield stream
    except OSError as error:
        error.filename = error.filename or os.fspath(path)
        raise


@contextmanager
def writing(path: PathLike) -> Iterator[TextIO]:
    """Write UTF-8 text atomically, compressed if its name says so. `-` is standard output."""
    check_file(path)
    try:
        with ExitStack() as stack:
            if os.fspath(path) == "-":
                yield sys.stdout
                sys.stdout.flush()
                return
            if is_stream(path) and not compression(path):
                output = stack.enter_context(_stream(path))
            else:
                output = open_bytes(stack.enter_context(replacing(path)), "wb")
            yield stack.enter_context(io.TextIOWrapper(output, "utf-8", newline="\n"))
    except UnicodeEncodeError as error:
        found = error.object[error.start]
        raise FologicError(f"cannot write {path}: {found!a} is not {error.encoding} text") from None
