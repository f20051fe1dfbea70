"""What a file's name says of its format, and the names of a data set's parts."""

import os
from pathlib import Path

from fologic.data.files import PathLike
from fologic.errors import FologicError

PARQUET = (".parquet", ".pq")


def suffix(path: PathLike) -> str:
    """In lower case, and before any `.gz`."""
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


def check_json_lines_name(path: PathLike) -> None:
    """Refuse an output whose name promises another format."""
    if suffix(path) in (".csv", ".tsv", ".cnf", ".dimacs", *PARQUET):
        raise FologicError(f"the output is JSON Lines, so end {path} in .jsonl or .jsonl.gz")


def part_path(path: Path, part: str) -> Path:
    """For `out.jsonl.gz` and `dev`, `out.dev.jsonl.gz`."""
    if str(path) == "-":
        raise FologicError("--split writes several files; give a path in place of -")
    stem, _, ending = path.name.partition(".")
    return path.parent / f"{stem}.{part}.{ending or 'jsonl'}"
