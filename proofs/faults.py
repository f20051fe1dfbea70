"""Faults planted in T′, to show that the checks can fail."""

from functools import cached_property

from torch import Tensor

from fologic.compiler.negation import OMEGA, KernelEngine, NegationAware, Run
from fologic.compiler.negation.sentence import ScalingSentence
from fologic.normal.code import region_function
from fologic.syntax import FALSE, TRUE, Count, Formula, add, weights


class _ParityKernels(KernelEngine):
    """Flips for any run, odd or even."""

    def flip(self, verdicts: Tensor, run: Run) -> Tensor:
        return super().flip(verdicts, run._replace(prefixes=run.prefixes.clamp(max=1)))


class _ParitySentence(ScalingSentence):
    @cached_property
    def odd(self) -> Formula:
        return self.size > 0


class _ShiftKernels(KernelEngine):
    """Shortens the string, but does not shift what follows the run."""

    def delete(self, tokens: Tensor, lengths: Tensor, run: Run) -> tuple[Tensor, Tensor]:
        return tokens, lengths - run.size


class _ShiftSentence(ScalingSentence):
    def lands_in(self, m: int, region: Formula) -> Formula:
        length = add((1, self.weight(k, weights({OMEGA: 0}, 1), TRUE)) for k in self.positions)
        return (length - self.size >= m) & (TRUE if region_function(region)(m) else FALSE)

    def by_position(self, count: Count) -> bool:
        return True


FAULTS = {
    "parity": (_ParityKernels, _ParitySentence),
    "shift": (_ShiftKernels, _ShiftSentence),
}


def with_fault(engine: type[NegationAware], fault: str) -> type[NegationAware]:
    kernels, sentence = FAULTS[fault]
    return (
        kernels
        if engine is KernelEngine
        else type(engine.__name__, (engine,), {"encoding": sentence})
    )
