"""Theorem 1 on a data set: build T′ from T, run both at each depth of negation, and compare."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import torch
from numpy.typing import NDArray

from fologic.compiler.negation import Construction, KernelEngine, NegationAware
from fologic.compiler.program import compile_formula
from fologic.compiler.runtime.devices import Device, real_device
from fologic.data.files import PathLike
from fologic.errors import FologicError, LimitError, check_integer
from fologic.logic.classifier import LABELS, Classifier, describe_labels, flipped
from fologic.nli import bag_of_words
from fologic.nli.corpus import Integers
from fologic.nli.depth_plot import draw_accuracies
from fologic.nli.given_rows import open_rows
from fologic.nli.prefixes import DEFAULT_PREFIXES, check_depth, check_prefixes
from fologic.nli.records import ReadOptions, Row, RowSource
from fologic.nli.tokens import SEPARATOR
from fologic.progress import progress
from fologic.proofs.properties.arguments import (
    check_width,
    composed,
    given_classifier,
    prefix_tokens,
)
from fologic.proofs.properties.negated_rows import NegatedRows

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_TOKENS_OF_F = 10**9  # that f makes of one row, over all its depths

_CPU_BLOCK = 1 << 17  # tokens of σ
_KERNELS_BLOCK = 1 << 19  # they need little memory, and less would leave their time to Python
_GPU_BLOCK = 1 << 24

Verdicts = NDArray[np.bool_]  # [label, depth, row]


@dataclass(frozen=True)
class Depth:
    depth: int
    base_accuracy: float | None  # of T on the negated rows
    accuracy: float | None  # of T′
    disagreements: int  # rows where T′ is not T's label for the plain row, flipped at each prefix
    failed_flips: int  # rows that were already negated, where T′ did not flip at each prefix


@dataclass(frozen=True)
class FailingRow:
    row: int
    depth: int
    tokens: list[str]
    expected: list[str]
    found: list[str]


@dataclass(frozen=True)
class DataReport:
    holds: bool
    rows: int
    scored_rows: int  # those that the accuracies are over
    fitted_rows: int  # those that T was fitted to, of which none is scored
    skipped: int  # with no gold label
    not_entailed: int  # of a corpus with two classes; these have no label once negated
    already_negated: int
    too_long: int
    w: int
    device: str
    fitted: bool  # whether T is the bag of words
    depths: list[Depth]
    counterexample: FailingRow | None
    classifier: Classifier = field(repr=False)
    negation_aware: NegationAware = field(repr=False)
    layout: RowSource | None = field(repr=False)  # what was read from a file

    def as_json(self) -> dict[str, Any]:
        report = {part.name: getattr(self, part.name) for part in fields(self) if part.repr}
        report["depths"] = [vars(depth) for depth in self.depths]
        report["counterexample"] = self.counterexample and vars(self.counterexample)
        return report | self.negation_aware.details | (self.layout.report() if self.layout else {})

    def plot(self, path: PathLike | None = None) -> "Figure":
        """Draw the accuracies of T and T′ by depth, and save them if there is a path."""
        accuracies = [(depth.base_accuracy, depth.accuracy) for depth in self.depths]
        scored = f"{self.scored_rows:,}{' held-out' * self.fitted} rows"
        title = f"Theorem 1 {'holds' if self.holds else 'fails'} on {self.rows:,} rows"
        return draw_accuracies(path, accuracies, scored, title)


def check_theorem(
    data: PathLike | Iterable[Row],
    classifier: Classifier | PathLike | None = None,
    *,
    depth: int = 8,
    prefixes: Sequence[str] = DEFAULT_PREFIXES,
    width: int | None = None,
    padded: bool = True,
    separator: str | None = SEPARATOR,
    engine: type[NegationAware] = KernelEngine,
    device: Device = None,
    fused: bool = False,
    seed: int = 0,
    **read_options: Unpack[ReadOptions],
) -> DataReport:
    """Check that T′ on each negated row is T on the plain row, flipped once for each prefix.

    With no classifier, T is a bag of words fitted to four fifths of the premises, and the
    accuracies are on the other fifth. The theorem is checked on every row. With `fused`, CUDA
    runs Triton kernels.
    """
    check_depth(depth)
    check_integer("seed", seed)
    check_width(width)
    if not (isinstance(engine, type) and issubclass(engine, NegationAware)):
        raise FologicError(f"expected an engine's class, such as KernelEngine, not {engine!r:.60}")
    classifier = None if classifier is None else composed(given_classifier(classifier))
    device = real_device(device, only_integers=engine.only_integers)
    words = prefix_tokens(prefixes)
    check_prefixes(words)
    source = os.fspath(data) if isinstance(data, str | os.PathLike) else ""
    given, layout = open_rows(data, read_options)
    rows = NegatedRows(given, words, separator=separator, depth=depth, seed=seed)
    if not len(rows.corpus):
        kept = " that still has one once negated" if rows.not_entailed else ""
        raise FologicError(f"{source or 'the data'} has no row with a gold label{kept}")
    w = max(1, int(rows.deepest_lengths.max())) if width is None else width
    construction = Construction(words, w, separator, padded)
    fits = rows.deepest_lengths <= w
    if not fits.any():
        raise FologicError(
            f"no row fits in the width {w} at depth {depth}: "
            f"the shortest has {rows.deepest_lengths.min()} tokens"
        )
    if padded:
        _check_work(int(rows.total_lengths()[fits].max()) + depth + 1, w)

    fitted_to = np.zeros_like(fits) if classifier else ~rows.held_out(seed)
    t = classifier or bag_of_words.fit(rows.corpus.select(fitted_to), rows.labels[fitted_to])
    ordinary = fits & ~rows.already_negated
    t_prime = engine(t, construction, rows.corpus.alphabet.symbols, device=device, fused=fused)
    if isinstance(t_prime, KernelEngine) and t_prime.classifier.sentence == t:
        program = t_prime.classifier  # planning a large T takes a while
    else:
        program = compile_formula(t, rows.corpus.alphabet.symbols, device=device, fused=fused)
    scores = _Scores(rows, ordinary & ~fitted_to, f"{source}, " if source else "")
    with torch.no_grad(), progress("Checking rows", int(fits.sum()) * (depth + 1)) as advance:
        on_cpu = _KERNELS_BLOCK if isinstance(t_prime, KernelEngine) else _CPU_BLOCK
        for block in rows.blocks(fits, on_cpu if device.type == "cpu" else _GPU_BLOCK):
            shape = 2, len(LABELS), depth + 1, len(block)
            verdicts = torch.empty(shape, dtype=torch.bool, device=device)
            for level, batch in enumerate(rows.batches(block, device)):
                verdicts[0, :, level] = program(*batch, check=False).T
                verdicts[1, :, level] = t_prime(*batch, check=False).T
                advance(len(block))
            scores.add(block, *verdicts.cpu().numpy())

    return DataReport(
        holds=scores.counterexample is None,
        rows=int(ordinary.sum()),
        scored_rows=int(scores.scored.sum()),
        fitted_rows=int(fitted_to.sum()),
        skipped=rows.skipped,
        not_entailed=rows.not_entailed,
        already_negated=int((fits & rows.already_negated).sum()),
        too_long=int((~fits).sum()),
        w=w,
        device=str(device),
        fitted=classifier is None,
        depths=scores.depths(),
        counterexample=scores.counterexample,
        classifier=t,
        negation_aware=t_prime,
        layout=layout,
    )


def _check_work(rows_of_f: int, w: int) -> None:
    if rows_of_f * w > MAX_TOKENS_OF_F:
        raise LimitError(
            f"f makes at most {MAX_TOKENS_OF_F:,} tokens of a row over all its depths, but here "
            f"it would make {rows_of_f * w:,}; use a smaller depth, or --transform none, "
            "which gives the same labels without f"
        )


class _Scores:
    """Checks blocks of verdicts against the theorem, and the `scored` rows against gold labels."""

    def __init__(self, rows: NegatedRows, scored: NDArray[np.bool_], source: str) -> None:
        self.rows, self.scored, self.source = rows, scored, source
        self.counts = np.zeros((4, rows.depth + 1), int)
        self.counterexample: FailingRow | None = None

    def add(self, block: Integers, base: Verdicts, aware: Verdicts) -> None:
        self._check_one_label(block, base)
        labels, depths = np.arange(len(LABELS))[:, None], np.arange(base.shape[1])
        negated = self.rows.already_negated[block]
        plain = np.where(negated, aware[:, 0], base[:, 0])
        expected = plain[flipped(labels, depths)]
        wrong = (aware != expected).any(0)
        gold = (self.rows.labels[block] == labels)[flipped(labels, depths)]
        right = [(verdicts == gold).all(0) & self.scored[block] for verdicts in (base, aware)]
        self.counts += np.sum([*right, wrong & ~negated, wrong & negated], axis=2)
        if wrong.any():
            # Blocks come longest first, so this ends with a short row at its least depth.
            index = np.flatnonzero(wrong.any(0))[-1]
            depth, row = int(wrong[:, index].argmax()), block[index]
            self.counterexample = FailingRow(
                int(self.rows.lines[row]),
                depth,
                self.rows.tokens(row, depth),
                *(np.compress(v[:, depth, index], LABELS).tolist() for v in (expected, aware)),
            )

    def _check_one_label(self, block: Integers, base: Verdicts) -> None:
        for depth, index in np.argwhere(base.sum(0, np.int8) != 1)[:1]:
            negated = f" negated to depth {depth}" if depth else ""
            raise FologicError(
                f"{self.source}row {self.rows.lines[block[index]]}{negated}: the classifier gives "
                f"it {describe_labels(base[:, depth, index].tolist())}. "
                "`fologic partition` checks a classifier on every string"
            )

    def depths(self) -> list[Depth]:
        rows = int(self.scored.sum())
        return [
            Depth(depth, base / rows if rows else None, aware / rows if rows else None, *wrong)
            for depth, (base, aware, *wrong) in enumerate(self.counts.T.tolist())
        ]
