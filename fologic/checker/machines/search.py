"""Deciding a machine. No method suits them all, so several take turns and share what they learn.

- Breadth-first search of the states gives a shortest string, or a proof if the states run out.
- A finite sketch gives a proof if it accepts nothing, and otherwise prunes the searches.
- The search by counts, with each count that needs order left free, gives a least length or a proof.
- The Parikh image gives a shortest string or a proof, if the counters are read only at the end.
- A beam of the states that are nearest to acceptance reaches long strings.
- Spacer looks for an invariant, which plain queries then confirm.
- Z3 on the machine unrolled settles one length, when the states are too many to search.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count

import numpy as np

from fologic.batch.rows import Array
from fologic.checker.counts.search import CountSearch
from fologic.checker.findings import OUT_OF_MEMORY, Findings
from fologic.checker.machines.breadth import Breadth
from fologic.checker.machines.flows import Flows, counts_blindly, flow_graph
from fologic.checker.machines.invariants import is_proved_empty
from fologic.checker.machines.recogniser import Recogniser
from fologic.checker.machines.simulator import LONGEST, Simulator
from fologic.checker.machines.sketch import Sketch, hopeful, sketching
from fologic.checker.machines.trellis import Trellis
from fologic.checker.machines.unrolling import Unrolling
from fologic.checker.witnesses import Witness, spelled_witness
from fologic.deadline import Deadline
from fologic.errors import LimitError, UndecidedError

_SKETCH_NUMBERS = 10_000_000
_TRELLIS_EDGES = 10_000_000
_SPACER_GATES = 10_000
_WORTH_SPELLING = 100_000  # symbols, of a string that may not be a shortest
_FIRST_EFFORT = 200_000  # of Z3's steps
_FIRST_SECONDS, _TURNS = 0.5, 20  # for Z3, which gets twice as long at each turn


class MachineSearch:
    """Each method is a generator, which yields whenever another may have a turn.

    The machine accepts no string shorter than `findings.low`. `verify` is an evaluator that does
    not rely on it.
    """

    def __init__(
        self,
        recogniser: Recogniser,
        findings: Findings,
        deadline: Deadline,
        verify: Callable[[Sequence[str]], bool],
    ) -> None:
        self._machine, self._relaxed = recogniser
        self._findings, self._deadline, self._verify = findings, deadline, verify
        self._simulator = Simulator(self._machine)
        self._sketch: Sketch | None = None

    def run(self) -> None:
        # The method that has spent least goes next. A handicap spares an easy question the start
        # of Z3, whose seconds also count double, as its turns are long.
        spent = {self._breadth_first(): 0.0, self._sketches(): 0.002, self._beams(): 0.05}
        by_z3 = {self._counts(): 0.1, self._invariants(): 0.15, self._unrolled(): 0.3}
        if counts_blindly(self._machine):
            by_z3[self._flows()] = 0.08
        spent |= by_z3
        while not self._findings.is_done:
            if not spent:
                raise UndecidedError(OUT_OF_MEMORY)
            self._deadline.check()
            method, began = min(spent, key=spent.__getitem__), time.monotonic()
            try:
                next(method)
                spent[method] += (time.monotonic() - began) * (1 + (method in by_z3))
            except StopIteration:
                del spent[method]

    def _found(self, classes: Sequence[int]) -> None:
        tokens = [self._simulator.classes[index][0] for index in classes]
        if not self._verify(tokens):
            raise AssertionError(f"the evaluator rejects {spelled_witness(tokens)}")
        self._findings.offer(spelled_witness(tokens))

    def _breadth_first(self) -> Iterator[None]:
        """Guessed numbers are bounded by a horizon, which grows."""
        findings, horizon = self._findings, 4 if self._machine.guesses_numbers else None

        def last() -> int | None:
            return findings.last if horizon is None else findings.last_within(horizon)

        def keep(states: Array, length: int) -> Array:
            remaining = None if (limit := last()) is None else limit - length
            return hopeful(self._simulator, self._sketch, states, remaining)[0]

        while True:
            search = Breadth(self._simulator, keep)
            ranges = self._simulator.guess_ranges(min(last() or 0, LONGEST))
            if (starts := self._simulator.starts(ranges, search.most_states // 8)) is None:
                return
            for _ in search.run(starts):
                findings.rule_out(search.length - 1)
                yield
            findings.rule_out(last() if search.is_exhausted else search.length - 1)
            if search.found is not None:
                self._found(search.found)
            if horizon is None or not search.is_exhausted:
                return
            horizon += horizon // 2
            yield

    def _sketches(self) -> Iterator[None]:
        for margin, period in [(0, 1), (1, 2), (4, 6), (16, 12)]:
            sketch = yield from sketching(self._simulator, margin, period, _SKETCH_NUMBERS)
            if sketch is None:
                return
            self._sketch = sketch
            if sketch.is_empty:
                self._findings.rule_out(None)
            yield

    def _beams(self) -> Iterator[None]:
        """Narrow searches that reach long strings, though not always a shortest."""
        findings, rng = self._findings, np.random.default_rng(0)
        for turn in count():
            longest, width = findings.last_within(2 * findings.low + (256 << 2 * turn)), 8 << turn
            layers = _TRELLIS_EDGES // (width * len(self._simulator.classes) + 50)
            if findings.low >= layers or width * len(self._simulator.registers) > layers:
                return
            lengths = range(findings.low, min(longest, layers) + 1)
            trellis = Trellis(self._simulator, self._sketch, lengths, width, rng)
            while not trellis.has(trellis.length) and trellis.grow():
                yield
            if trellis.has(trellis.length):
                self._found(trellis.draw(np.array([trellis.length])).tolist())
            yield

    def _counts(self) -> Iterator[None]:
        """What the counts alone rule out. Their own witness is sometimes a true one."""
        findings = self._findings
        for turn in range(4):
            loose = Findings(findings.low, findings.last)
            with suppress(LimitError), self._patience(turn).enforced() as deadline:
                CountSearch(self._relaxed(), self._machine.symbols, loose).run(deadline)
            findings.rule_out(None if loose.is_exhausted else loose.low - 1)
            if loose.best and loose.best.length <= LONGEST // 10:
                self._try(loose.best)
            if loose.is_done:
                return
            yield

    def _try(self, candidate: Witness) -> None:
        tokens = candidate.tokens()
        for string in (tokens, tokens[::-1]):
            if self._verify(string):
                self._findings.offer(spelled_witness(string))

    def _flows(self) -> Iterator[None]:
        """Complete, for a graph that fits. It bisects the lengths once it knows of a string."""
        if (graph := (yield from flow_graph(self._simulator))) is None:
            return
        findings, flows = self._findings, Flows(self._machine, graph, self._deadline)
        turn, known = 1, None
        while turn < _TURNS:
            last = findings.last
            if known is not None:
                last = findings.last_within((findings.low + known) // 2)
            flows.solver.deadline = self._patience(turn)
            try:
                length = flows.attempt(findings.low, last)
            except UndecidedError:
                turn += 1
            else:
                known = known if length is None else length
                if length is None:
                    findings.rule_out(last)
                elif length == findings.low > LONGEST:
                    raise LimitError(
                        f"there is such a string, but the shortest has {length:,} symbols, and "
                        f"at most {LONGEST:,} are spelled out"
                    )
                elif length <= max(findings.low, _WORTH_SPELLING):
                    self._found(flows.classes())
            yield

    def _invariants(self) -> Iterator[None]:
        for turn in range(_TURNS):
            if self._findings.best or len(self._machine.gates) > _SPACER_GATES:
                return
            deadline = self._patience(turn + 1)
            with suppress(UndecidedError):
                if is_proved_empty(self._machine, _FIRST_SECONDS * 2**turn, turn, deadline):
                    self._findings.rule_out(None)
            yield

    def _unrolled(self) -> Iterator[None]:
        findings, effort = self._findings, _FIRST_EFFORT
        unrolling = Unrolling(self._machine, self._deadline)
        turn = 1
        while (length := findings.low) <= unrolling.longest and turn < _TURNS:
            unrolling.solver.deadline, answer = self._patience(turn), None
            with suppress(UndecidedError):
                answer = unrolling.attempt(length, effort << turn)
            if answer is None:
                turn += 1
            elif answer:
                self._found(unrolling.classes(length))
            else:
                findings.rule_out(length)
            yield

    def _patience(self, turn: int) -> Deadline:
        return self._deadline.within(_FIRST_SECONDS * 2**turn)
