"""The numbers that a language's sentences count."""

from collections.abc import Sequence

from fologic.circuit import to_circuits
from fologic.circuit.evaluator import compile_circuits
from fologic.circuit.nodes import Prefix, Total
from fologic.circuit.stepping import compile_trace
from fologic.logic.dag import walk
from fologic.logic.pattern import patterns_in
from fologic.logic.syntax import Weights
from fologic.sampling.audit.target import TargetLanguage

_MOST = 16  # of each kind


class Counters:
    """Those of the normal form, where `#a > #b` has the one counter `#a - #b`."""

    def __init__(self, target: TargetLanguage) -> None:
        self._target, symbols = target, target.alphabet.symbols
        wires = [] if patterns_in(target.classes) else walk(to_circuits(target.classes))
        totals = [wire for wire in wires if isinstance(wire, Total)][:_MOST]
        prefixes = [wire for wire in wires if isinstance(wire, Prefix)][:_MOST]
        tables = [wire for wire in wires if isinstance(wire, Weights)][:_MOST]
        self._totals = [compile_circuits([total]) for total in totals]
        self._trace = compile_trace(prefixes) if prefixes else None
        self._prefixes = len(prefixes)
        # Those that move some counter most. In a large alphabet, chance would seldom pick them.
        ends = {end(symbols, key=table.of) for table in tables for end in (min, max)}
        self.strongest = target.code(sorted(ends))

    def of(self, code: str) -> Sequence[int]:
        """The length, each total, and the least and greatest value of each running count."""
        tokens = self._target.tokens(code)
        values = [len(code), *(total(tokens) for total in self._totals)]
        if self._trace:
            for column in zip([0] * self._prefixes, *self._trace(tokens), strict=True):
                values += min(column), max(column)
        return values
