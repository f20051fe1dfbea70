"""A question about a sentence, put to the search that fits it."""

from collections.abc import Sequence

from fologic.checker.counts.search import CountSearch
from fologic.checker.counts.space import counting_circuit
from fologic.checker.findings import Findings
from fologic.checker.patterns import JointAutomaton, only_joins_patterns, search_patterns
from fologic.checker.witnesses import Witness, spelled_witness
from fologic.deadline import Deadline
from fologic.errors import FologicError, UndecidedError
from fologic.logic.alphabet import Alphabet, AlphabetLike
from fologic.logic.syntax import Formula

_LONGEST_STEPPED = 1000  # a greater least length is left to a counter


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
        self.symbols = Alphabet.of(alphabet, sentence).closed(sentence).symbols
        self.findings = Findings(min_length, max_length, shortest)

    def run(self, deadline: Deadline) -> Witness | None:
        try:
            with deadline.enforced():
                self._dispatch(deadline)
        except UndecidedError as error:
            raise UndecidedError(f"{error}{self._known()}") from None
        return self.findings.best

    def _dispatch(self, deadline: Deadline) -> None:
        sentence, findings = self._sentence, self.findings
        if only_joins_patterns(sentence) and self._first <= _LONGEST_STEPPED:
            search_patterns(JointAutomaton(sentence, self.symbols), findings)
            if findings.best and not findings.best.satisfies(sentence):
                raise AssertionError(f"the evaluator rejects {findings.best}")
        elif (circuit := counting_circuit(sentence)) is None:
            self._run_machine(deadline)
        else:
            CountSearch(circuit, self.symbols, findings).run(deadline)

    def _run_machine(self, deadline: Deadline) -> None:
        from fologic.checker.machines.recogniser import recogniser_of
        from fologic.checker.machines.search import MachineSearch

        def verify(tokens: Sequence[str]) -> bool:
            return len(tokens) >= self._first and spelled_witness(tokens).satisfies(self._sentence)

        recogniser = recogniser_of(self._sentence, self.symbols, self._first)
        MachineSearch(recogniser, self.findings, deadline, verify).run()

    def _known(self) -> str:
        low, best = self.findings.low, self.findings.best
        if best:
            return f"; the shortest such string has from {low:,} to {best.length:,} symbols"
        if low > self._first:
            return f"; there is no such string of length {self._first:,} to {low - 1:,}"
        return ""
