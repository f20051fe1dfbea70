"""The paper's challenge sets: balanced rows whose hypotheses are negated."""

import random
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

from fologic.data.files import PathLike
from fologic.data.splits import named_shares, part_paths, part_sizes
from fologic.data.writers import check_rows_path, write_row_files
from fologic.errors import FologicError
from fologic.logic.classifier import LABELS, flipped
from fologic.nli.prefixes import DEFAULT_PREFIXES, as_written, check_depth, checked_texts
from fologic.probes.negation.capitals import Capitals
from fologic.probes.negation.pairs import GoldPair
from fologic.probes.negation.pool import Pool, Source
from fologic.probes.negation.wordings import keeps_label

_BLOCK_ROWS = 256  # few enough to stay in the cache


class ChallengeFiles(NamedTuple):
    rows: dict[Path, int]
    pool: Pool


def write_challenge_sets(
    source: Source,
    output: PathLike,
    *,
    depth: int,
    prefixes: Sequence[str],
    up_to: bool = False,
    rows: int | None = None,
    split: Sequence[float] = (),
    seed: int = 0,
) -> ChallengeFiles:
    """Write a challenge set, or with `split` one for each share."""
    if up_to and not depth:
        raise FologicError("--up-to needs a --depth of at least 1")
    check_depth(depth)
    paths = part_paths(output, split)
    for path in paths:
        check_rows_path(path)
    sizes: Sequence[int | None] = part_sizes(rows, split) if rows else [None] * len(paths)
    depths = range(1 if up_to else depth, depth + 1)

    pool = Pool.read(source, prefixes)
    parts = pool.split(named_shares(split), seed=seed) if split else [pool]
    files = {
        path: map(as_record, challenge_set(part, depths, prefixes, size=size, seed=seed))
        for path, part, size in zip(paths, parts, sizes, strict=True)
    }
    return ChallengeFiles(write_row_files(files), pool)


def challenge_set(
    pool: Pool,
    depths: Sequence[int],
    prefixes: Sequence[str] = DEFAULT_PREFIXES[:1],
    *,
    size: int | None = None,
    at_most: int | None = None,
    seed: int = 0,
) -> Iterable[GoldPair]:
    """A balanced set with an equal share of each class at each of `depths`."""
    prefixes = checked_texts(prefixes)
    sets = pool.draw(size, at_most=at_most, sets=len(depths), seed=seed)
    negated = chain.from_iterable(
        negate(rows[n : n + _BLOCK_ROWS], pool.capitals, m, prefixes, seed=hash((seed, m, n)))
        for m, rows in zip(depths, sets, strict=True)
        for n in range(0, len(rows), _BLOCK_ROWS)
    )
    if len(depths) == 1:
        return negated
    mixed = list(negated)
    random.Random(seed).shuffle(mixed)
    return mixed


def negate(
    rows: Sequence[GoldPair],
    capitals: Capitals,
    depth: int,
    prefixes: Sequence[str],
    *,
    seed: int = 0,
) -> list[GoldPair]:
    """The rows under `depth` prefixes, each drawn at random from `prefixes`."""
    check_depth(depth)
    if not depth:
        return [*rows]
    runs: Iterable[_Prefixing] = repeat(_Prefixing.of([prefixes[0]] * depth))
    if len(prefixes) > 1:
        chance = random.Random(seed)
        runs = (_Prefixing.of(chance.choices(prefixes, k=depth)) for _ in rows)
    negated = []
    for row, rest, run in zip(rows, capitals.after_prefix(rows), runs, strict=False):
        (used, lower, upper, labels), text = run, row.hypothesis
        # The run takes over the hypothesis's case, so that the front end can give it back.
        text = upper + rest if lower != upper and text[0] == text[0].upper() else lower + text
        negated.append(GoldPair(row.premise, text, labels[row.label], row.line, used, row))
    return negated


class _Prefixing(NamedTuple):
    """What one run of prefixes does to a row."""

    prefixes: tuple[str, ...]
    lower: str
    upper: str
    labels: list[int]  # what each label becomes

    @classmethod
    def of(cls, prefixes: Sequence[str]) -> "_Prefixing":
        lower, upper = _both_cases("".join(map(as_written, prefixes)))
        denials = len(prefixes) - sum(map(keeps_label, prefixes))
        return cls(tuple(prefixes), lower, upper, [flipped(n, denials) for n in range(len(LABELS))])


def as_record(row: GoldPair) -> dict[str, str | int]:
    plain, used = row.plain or row, row.prefixes
    return {
        "premise": row.premise,
        "hypothesis": row.hypothesis,
        "label": LABELS[row.label],
        "source_row": row.line,
        "plain_hypothesis": plain.hypothesis,
        "plain_label": LABELS[plain.label],
        "prefix": str(used[0]) if len({*used}) == 1 else " + ".join(used),
        "depth": len(used),
    }


def _both_cases(run: str) -> tuple[str, str]:
    """The run with a small and with a capital first letter; the same twice if it has no case."""
    lower, upper = run[0].lower(), run[0].upper()
    if len(lower + upper) > 2 or upper.lower() != lower:
        return lower + run[1:], lower + run[1:]
    return lower + run[1:], upper + run[1:]
