"""The specification as an automaton, which gives the expected verdicts of a block of strings.

It reads a string from the left, and holds back tokens that may yet turn out to be a prefix. Each
token that it keeps adds to the counts of T. Its tables are filled in plain Python, so it shares
neither method nor code with the kernels or the tensor programs: only T's normal form.
"""

from enum import Enum, auto
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from fologic.circuit import to_circuits
from fologic.circuit.bounds import bounds, largest_value
from fologic.circuit.code import gate_function, region_function
from fologic.circuit.stages import totals_of
from fologic.compiler.negation import Construction
from fologic.errors import LimitError
from fologic.logic.classifier import Classifier
from fologic.proofs.properties.specification import String


class _Phase(Enum):
    PREMISE = auto()
    RUN = auto()
    HYPOTHESIS = auto()


class _State(NamedTuple):
    phase: _Phase
    kept: int  # the number of tokens of PH so far
    held: String


def _step(state: _State, symbol: str, construction: Construction) -> tuple[_State, String, int]:
    """The next state, the tokens that are now known to be kept, and the prefixes deleted."""
    phase, kept, held = state.phase, state.kept, (*state.held, symbol)
    # In the run a prefix begins at once. With no separator, the first may begin anywhere.
    searching = phase is _Phase.PREMISE and construction.separator is None and kept > 0
    for start in range(len(held)) if searching else [0] if phase is _Phase.RUN else []:
        rest = held[start:]
        if rest in construction.prefixes:
            return _State(_Phase.RUN, kept + start, ()), held[:start], 1
        if any(prefix[: len(rest)] == rest for prefix in construction.prefixes):
            return _State(phase, kept + start, rest), held[:start], 0
    if phase is _Phase.RUN:
        phase = _Phase.HYPOTHESIS
    elif phase is _Phase.PREMISE and symbol == construction.separator:
        phase = _Phase.RUN
    return _State(phase, kept + len(held), ()), held, 0


class CancellingAutomaton:
    """State 0 is the start. Totals are the number of prefixes, and then the counts of T."""

    def __init__(
        self,
        classifier: Classifier,
        construction: Construction,
        symbols: String,
        device: torch.device,
    ) -> None:
        circuits = to_circuits(classifier)
        if largest_value(circuits, construction.width) >= 2**62:
            raise LimitError("an exhaustive run counts in 64 bits, and T needs more")
        counts = totals_of(circuits)
        self._gates = gate_function(circuits, counts, torch.where)
        regions = [(cache(region_function(count.region)), count.weights) for count in counts]

        def weigh(kept: int, tokens: String) -> list[int]:
            places = list(enumerate(tokens, kept + 1))
            return [sum(table.of(a) for p, a in places if inside(p)) for inside, table in regions]

        states = [_State(_Phase.PREMISE, 0, ())]
        numbers = {states[0]: 0}
        moves, gains = [], []
        for state in states:
            for symbol in symbols:
                following, tokens, prefixes = _step(state, symbol, construction)
                if following not in numbers and following.kept <= construction.width:
                    numbers[following] = len(states)
                    states.append(following)
                moves.append(numbers.get(following, 0))  # no string goes past the width
                gains.append([prefixes, *weigh(state.kept, tokens)])
        leftovers = [[0, *weigh(state.kept, state.held)] for state in states]
        self.states, self._symbols = len(states), len(symbols)
        self.terms = len(bounds(circuits, construction.width))
        self._moves = torch.tensor(moves, device=device)
        self._gains = torch.tensor(gains, device=device).T
        self.leftovers = torch.tensor(leftovers, device=device).T  # if the string ends there

    def read(self, states: Tensor, columns: Tensor) -> tuple[Tensor, Tensor]:
        """From `states` [batch] over `columns` [length, batch]: states, and totals [·, batch]."""
        totals = states.new_zeros(len(self._gains), len(states))
        for column in columns:
            moves = states * self._symbols + column
            states = self._moves[moves]
            totals += self._gains[:, moves]
        return states, totals

    def verdicts(self, totals: Tensor) -> list[Tensor]:
        """Gⁿ(T(PH)), a bool tensor for each label."""
        odd = (totals[0] & 1).bool()
        entailment, neutral, contradiction = (
            verdict if isinstance(verdict, Tensor) else torch.full_like(odd, verdict)
            for verdict in self._gates(list(totals[1:]))
        )
        swap = odd & (entailment ^ contradiction)
        return [entailment ^ swap, neutral, contradiction ^ swap]
