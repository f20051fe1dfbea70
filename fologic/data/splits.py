"""A data set in parts: from their shares to their names, paths and sizes."""

from collections.abc import Sequence
from math import inf
from numbers import Real
from pathlib import Path

from fologic.data.guard import check_file
from fologic.data.names import PathLike, compression, descriptor, suffix
from fologic.errors import FologicError

_NAMES = {2: ("train", "test"), 3: ("train", "dev", "test")}


def named_shares(shares: Sequence[float]) -> dict[str, float]:
    """For `(8, 1, 1)`, the shares of train, dev and test. Two shares are of train and test."""
    positive = all(isinstance(share, Real) and 0 < share < inf for share in shares)
    if len(shares) not in _NAMES or not positive or sum(shares) == inf:
        raise FologicError("--split takes two or three positive shares, such as 8,1,1")
    return dict(zip(_NAMES[len(shares)], shares, strict=True))


def part_paths(path: PathLike, shares: Sequence[float]) -> list[Path]:
    """For `out.csv.gz`, `out.train.csv.gz` and so on, each checked as an output.

    With no shares, the one part is `path`.
    """
    paths = [_part_path(Path(path), name) for name in named_shares(shares)] if shares else [path]
    for part in paths:
        check_file(part)
    return [*map(Path, paths)]


def part_sizes(rows: int, shares: Sequence[float]) -> list[int]:
    """Sizes that add up to `rows`. With no shares, the one part has them all."""
    if not shares:
        return [rows]
    _, *others = named_shares(shares).values()
    held_out = [round(rows * share / sum(shares)) for share in others]
    sizes = [rows - sum(held_out), *held_out]
    if min(sizes) < 1:
        raise FologicError(f"{rows:,} rows are too few: a split would be empty")
    return sizes


def _part_path(path: Path, part: str) -> Path:
    if descriptor(path) is not None or not path.name:
        raise FologicError(f"--split writes several files; give a file's name in place of {path}")
    layout = suffix(path) if suffix(path)[1:].isalpha() else ""  # `v1.2` has no ending
    cut = len(path.name) - len(layout + compression(path))
    return path.with_name(f"{path.name[:cut]}.{part}{'' if layout else '.jsonl'}{path.name[cut:]}")
