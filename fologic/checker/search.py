"""A question about a sentence, put to the search that fits it."""

from fologic.checker.counts.search import CountSearch
from fologic.checker.findings import Findings
from fologic.checker.found import Witness
from fologic.circuit import to_circuit
from fologic.circuit.evaluator import compile_circuits
from fologic.circuit.nodes import ALWAYS, Affine, Bit, Conjunction, Positive, Total
from fologic.circuit.stages import has_order
from fologic.deadline import Deadline
from fologic.errors import FologicError, UndecidedError
from fologic.logic.alphabet import Alphabet, AlphabetLike
from fologic.logic.syntax import ONES, Formula


class Search:
    """`findings` holds what is known, also after an UndecidedError."""

    def __init__(
        self,
        sentence: Formula,
        alphabet: AlphabetLike = None,
        *,
        min_length: int = 0,
        max_length: int | None = None,
        shortest: bool = True,
    ) -> None:
        last = min_length if max_length is None else max_length
        if not (isinstance(min_length, int) and isinstance(last, int) and 0 <= min_length <= last):
            raise FologicError(f"there are no lengths from {min_length!r} to {max_length!r}")
        self._sentence, self._first = sentence, min_length
        self._symbols = Alphabet.of(alphabet, sentence).closed(sentence).symbols
        self.findings = Findings(min_length, max_length, shortest)

    def run(self, deadline: Deadline) -> Witness | None:
        try:
            with deadline.enforced():
                circuit = to_circuit(self._sentence)
                if has_order([circuit]):
                    self._run_machine(circuit, deadline)
                else:
                    CountSearch(circuit, self._symbols, self.findings).run(deadline)
        except UndecidedError as error:
            raise UndecidedError(f"{error}{self._known()}") from None
        return self.findings.best

    def _run_machine(self, circuit: Bit, deadline: Deadline) -> None:
        from fologic.checker.machines.building import machine_of
        from fologic.checker.machines.estimates import without_order
        from fologic.checker.machines.search import MachineSearch

        if self._first:
            long_enough = Positive(Affine(((1, Total(ALWAYS, ONES)),), 1 - self._first))
            circuit = Conjunction((circuit, long_enough))
        machine, verify = machine_of(circuit, self._symbols), compile_circuits([circuit])
        MachineSearch(
            machine, self.findings, deadline, verify, lambda: without_order(circuit)
        ).run()

    def _known(self) -> str:
        low, best = self.findings.low, self.findings.best
        if best:
            return f"; the shortest such string has from {low:,} to {best.length:,} symbols"
        if low > self._first:
            return f"; there is no such string of length {self._first:,} to {low - 1:,}"
        return ""
