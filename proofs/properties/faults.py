"""A fault for each stage of T′, to show that the checks can fail."""

from collections.abc import Sequence
from functools import cached_property

from torch import Tensor

from fologic import reference
from fologic.compiler.negation import OMEGA, KernelEngine, NegationAware, PrefixRun
from fologic.compiler.negation.sentence import ScalingSentence
from fologic.logic.classifier import Classifier
from fologic.logic.syntax import FALSE, TRUE, Count, Formula, Term, Weights, add, weights


class _BlankRow(NegationAware):
    """f leaves its first row blank."""

    def floor(self, tokens: Tensor) -> Tensor:
        floor = super().floor(tokens).clone()
        floor[0] = self.omega
        return floor


class _ColumnsKernels(KernelEngine):
    """Reads each column one place out."""

    def read(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        tokens = super().read(tokens, lengths)
        tokens[:, 1:] = tokens[:, :-1].clone()
        return tokens


class _ColumnsSentence(ScalingSentence):
    def column(self, m: int, table: Weights) -> Term:
        return super().column(m + 1, table)


class _RunKernels(KernelEngine):
    """Never finds the first of the prefixes."""

    def build(self, classifier: Classifier) -> None:
        super().build(classifier)
        self.prefixes[0] = self.prefixes[0] * (self.construction.width + 1)


class _RunSentence(ScalingSentence):
    def spells(self, m: int, word: Sequence[str]) -> Formula:
        return FALSE if word == self.construction.prefixes[0] else super().spells(m, word)


class _ShiftKernels(KernelEngine):
    """Shortens the string, but does not shift what follows the run."""

    def delete(self, tokens: Tensor, lengths: Tensor, run: PrefixRun) -> tuple[Tensor, Tensor]:
        return tokens, lengths - run.size


class _ShiftSentence(ScalingSentence):
    def lands_in(self, m: int, region: Formula) -> Formula:
        length = add((1, self.weight(k, weights({OMEGA: 0}, 1), TRUE)) for k in self.positions)
        return (length - self.size >= m) & (
            TRUE if reference.evaluate(region, "", {"p": m}) else FALSE
        )

    def by_position(self, count: Count) -> bool:
        return True


class _ParityKernels(KernelEngine):
    """Flips for any run, odd or even."""

    def flip(self, verdicts: Tensor, run: PrefixRun) -> Tensor:
        return super().flip(verdicts, run._replace(prefixes=run.prefixes.clamp(max=1)))


class _ParitySentence(ScalingSentence):
    @cached_property
    def odd(self) -> Formula:
        return self.size > 0


class _FlipKernels(KernelEngine):
    """G swaps entailment with neutral."""

    def flip(self, verdicts: Tensor, run: PrefixRun) -> Tensor:
        return super().flip(verdicts[:, [0, 2, 1]], run)[:, [0, 2, 1]]


class _FlipSentence(ScalingSentence):
    def build(self, classifier: Classifier) -> Classifier:
        first, last, middle = super().build(Classifier(*(classifier[i] for i in (0, 2, 1))))
        return Classifier(first, middle, last)


# The faulty stage of the module, and the faulty encoding of the sentence.
FAULTS: dict[str, tuple[type[NegationAware], type[ScalingSentence]]] = {
    "f": (_BlankRow, ScalingSentence),
    "columns": (_ColumnsKernels, _ColumnsSentence),
    "run": (_RunKernels, _RunSentence),
    "shift": (_ShiftKernels, _ShiftSentence),
    "parity": (_ParityKernels, _ParitySentence),
    "flip": (_FlipKernels, _FlipSentence),
}


def with_fault(engine: type[NegationAware], fault: str | None) -> type[NegationAware]:
    if fault is None:
        return engine
    stage, encoding = FAULTS[fault]
    applies = engine is KernelEngine or not issubclass(stage, KernelEngine)
    return type(engine.__name__, (stage, engine) if applies else (engine,), {"encoding": encoding})
