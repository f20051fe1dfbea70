"""What a file's name says: its format, its compression, or that it is an open stream."""

import os
import re
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from fologic.errors import FologicError

PathLike = str | os.PathLike[str]

PARQUET = (".parquet", ".pq")
# The modules of the standard library whose `open` handles each ending.
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}

_DESCRIPTOR = re.compile(r"(?:/dev|/proc/[0-9]+)/fd/([0-9]{1,9})")
_MOST_LINKS = 40


def check_name(path: PathLike) -> None:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path) or "\0" in str(path):
        raise FologicError(f"expected the name of a file, but found {path!r}")


def compression(path: PathLike) -> str:
    """The ending, such as `.gz`, by which a name asks for compression, or else nothing."""
    ending = Path(path).suffix.lower()
    return ending if ending in COMPRESSIONS else ""


def suffix(path: PathLike) -> str:
    """In lower case, and before any ending of compression."""
    return Path(os.fspath(path).lower().removesuffix(compression(path))).suffix


def open_bytes(path: PathLike, mode: str = "rb") -> BinaryIO:
    """Open a file through the compression that its name asks for."""
    return import_module(COMPRESSIONS.get(compression(path), "io")).open(path, mode)


def descriptor(output: PathLike) -> int | None:
    """The open file that an output such as `-`, `/dev/stdout` or `/dev/fd/3` stands for."""
    name = os.fspath(output)
    if name == "-":
        return 1
    for _ in range(_MOST_LINKS):
        folder = os.path.realpath(os.path.dirname(name))
        if found := _DESCRIPTOR.fullmatch(os.path.join(folder, os.path.basename(name))):
            return int(found[1])
        if not os.path.islink(name):
            break
        name = os.path.join(folder, os.readlink(name))
    return None
