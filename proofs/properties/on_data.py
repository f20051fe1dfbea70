"""Theorem 1 on a data set: build T′ from T, run both at each depth of negation, and compare."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from fologic.compiler.negation import Construction, KernelEngine, NegationAware
from fologic.compiler.program import compile_formula
from fologic.compiler.runtime.devices import Device, pick_device
from fologic.data.files import PathLike
from fologic.errors import FologicError, LimitError
from fologic.logic.classifier import LABELS, Classifier, describe_labels, flipped
from fologic.nli import bag_of_words
from fologic.nli.corpus import Integers
from fologic.nli.prefixes import DEFAULT_PREFIXES, MAX_DEPTH, check_prefixes
from fologic.nli.records import Row, read_rows
from fologic.nli.tokens import SEPARATOR, tokenize
from fologic.progress import progress
from fologic.proofs.properties.negated_rows import NegatedRows

_CPU_BLOCK = 1 << 17  # tokens of σ
_GPU_BLOCK = 1 << 24

Verdicts = NDArray[np.bool_]  # [depth, row, label]


@dataclass(frozen=True)
class Depth:
    depth: int
    base_accuracy: float | None  # of T on the negated rows
    accuracy: float | None  # of T′
    disagreements: int  # rows where T′ is not T's label for the plain row, flipped at each prefix
    failed_flips: int  # rows that were already negated, where T′ did not flip at each prefix


@dataclass(frozen=True)
class Counterexample:
    row: int
    depth: int
    tokens: list[str]
    expected: list[str]
    found: list[str]


@dataclass(frozen=True)
class Report:
    holds: bool
    rows: int
    skipped: int  # with no gold label
    already_negated: int
    too_long: int
    w: int
    device: str
    fitted: bool  # whether T was fitted to these rows
    depths: list[Depth]
    counterexample: Counterexample | None
    classifier: Classifier = field(repr=False)
    negation_aware: NegationAware = field(repr=False)

    def as_json(self) -> dict[str, Any]:
        report = {part.name: getattr(self, part.name) for part in fields(self) if part.repr}
        report["depths"] = [vars(depth) for depth in self.depths]
        report["counterexample"] = self.counterexample and vars(self.counterexample)
        return report | self.negation_aware.details


def check_theorem(
    data: PathLike | Iterable[Row],
    classifier: Classifier | None = None,
    *,
    depth: int = 8,
    prefixes: Sequence[str] = DEFAULT_PREFIXES,
    width: int | None = None,
    padded: bool = True,
    separator: str | None = SEPARATOR,
    engine: type[NegationAware] = KernelEngine,
    device: Device = None,
    seed: int = 0,
) -> Report:
    """Check that T′ on each negated row is T on the plain row, flipped once for each prefix.

    With no classifier, T is a bag of words fitted to the data.
    """
    if not 0 <= depth <= MAX_DEPTH:
        raise LimitError(f"the depth runs from 0 to {MAX_DEPTH:,}, but is {depth:,}")
    if isinstance(prefixes, str):
        raise FologicError(f"prefixes is a list of texts, such as [{prefixes!r}]")
    device = pick_device(device)
    words = [tokenize(prefix) for prefix in prefixes]
    check_prefixes(words)
    source, given = (data, read_rows(data)) if isinstance(data, str | os.PathLike) else ("", data)
    rows = NegatedRows(given, words, separator=separator, depth=depth, seed=seed)
    if not len(rows.corpus):
        raise FologicError(f"{source or 'the data'} has no row with a gold label")
    w = max(1, int(rows.deepest_lengths.max())) if width is None else width
    construction = Construction(words, w, separator, padded)
    fits = rows.deepest_lengths <= w
    if not fits.any():
        raise FologicError(
            f"no row fits in the width {w} at depth {depth}: "
            f"the shortest has {rows.deepest_lengths.min()} tokens"
        )

    t = bag_of_words.fit(rows.corpus, rows.labels) if classifier is None else classifier
    program = compile_formula(t, rows.corpus.vocabulary, device=device)
    t_prime = engine(t, construction, rows.corpus.vocabulary, device=device)
    tally = _Tally(rows, f"{source}, " if source else "")
    with torch.no_grad(), progress("Checking rows", int(fits.sum()) * (depth + 1)) as advance:
        for block in rows.blocks(fits, _CPU_BLOCK if device.type == "cpu" else _GPU_BLOCK):
            verdicts = []
            for batch in rows.batches(block, device):
                verdicts += [program(*batch, check=False), t_prime(*batch, check=False)]
                advance(len(block))
            both = torch.stack(verdicts).cpu().numpy()
            tally.add(block, both[0::2], both[1::2])

    ordinary = int((fits & ~rows.already_negated).sum())
    return Report(
        holds=tally.counterexample is None,
        rows=ordinary,
        skipped=rows.skipped,
        already_negated=int(fits.sum()) - ordinary,
        too_long=int((~fits).sum()),
        w=w,
        device=str(device),
        fitted=classifier is None,
        depths=tally.depths(ordinary),
        counterexample=tally.counterexample,
        classifier=t,
        negation_aware=t_prime,
    )


class _Tally:
    """Scores blocks of verdicts against the theorem."""

    def __init__(self, rows: NegatedRows, source: str) -> None:
        self.rows, self.source = rows, source
        self.counts = np.zeros((4, rows.depth + 1), int)
        self.counterexample: Counterexample | None = None

    def add(self, block: Integers, base: Verdicts, aware: Verdicts) -> None:
        self._check_one_label(block, base)
        depths = np.arange(len(base))[:, None]
        negated = self.rows.already_negated[block]
        plain = np.where(negated[:, None], aware[0], base[0])
        expected = plain[:, flipped(np.arange(len(LABELS)), depths)].swapaxes(0, 1)
        wrong = (aware != expected).any(2)
        gold = flipped(self.rows.labels[block], depths)[..., None] == np.arange(len(LABELS))
        right = [(verdicts == gold).all(2) & ~negated for verdicts in (base, aware)]
        self.counts += np.sum([*right, wrong & ~negated, wrong & negated], axis=2)
        if wrong.any():
            # Blocks come longest first, so this ends with a short row at its least depth.
            index = np.flatnonzero(wrong.any(0))[-1]
            depth, row = int(wrong[:, index].argmax()), block[index]
            self.counterexample = Counterexample(
                int(self.rows.lines[row]),
                depth,
                self.rows.tokens(row, depth),
                *(np.compress(v[depth, index], LABELS).tolist() for v in (expected, aware)),
            )

    def _check_one_label(self, block: Integers, base: Verdicts) -> None:
        for depth, index in np.argwhere(base.sum(2) != 1)[:1]:
            negated = f" negated to depth {depth}" if depth else ""
            raise FologicError(
                f"{self.source}row {self.rows.lines[block[index]]}{negated}: the classifier gives "
                f"it {describe_labels(base[depth, index])}. "
                "`fologic partition` checks a classifier on every string"
            )

    def depths(self, rows: int) -> list[Depth]:
        return [
            Depth(depth, base / rows if rows else None, aware / rows if rows else None, *wrong)
            for depth, (base, aware, *wrong) in enumerate(self.counts.T.tolist())
        ]
