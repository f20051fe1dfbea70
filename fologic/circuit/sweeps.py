"""A circuit as passes over the string, each from the first position to the last.

A causal circuit takes one. A total that is read at a position must be known before the pass that
reads it, so each level of those adds a pass.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from fologic.circuit.nodes import Bit, Last, Local, Outcome, Prefix, Total, Wire
from fologic.logic.dag import fold, walk


class Sweep(NamedTuple):
    wires: list[Local]  # computed at each position, operands first
    given: list[Outcome]  # of earlier sweeps, which those wires read
    outcomes: list[Outcome]


def sweep_of(wires: Iterable[Wire], outcomes: Sequence[Outcome] = ()) -> Sweep:
    """The pass that has the value of each of `wires` at each position, and ends with `outcomes`."""
    roots = [*wires, *(operand for outcome in outcomes for operand in outcome.children)]
    local = walk(roots, lambda wire: not isinstance(wire, Outcome))
    read = (*roots, *(operand for wire in local for operand in wire.children))
    given = dict.fromkeys(wire for wire in read if isinstance(wire, Outcome))
    return Sweep(local, list(given), list(outcomes))


def sweeps(outputs: Iterable[Wire]) -> list[Sweep]:
    """The passes that give every outcome under the outputs, in the order in which they run."""
    levels = fold(outputs, lambda wire, below: max(below, default=0) + isinstance(wire, Outcome))
    outcomes: list[list[Outcome]] = [[] for _ in range(max(levels.values(), default=0))]
    for wire, level in levels.items():
        if isinstance(wire, Outcome):
            outcomes[level - 1].append(wire)
    return [sweep_of([], some) for some in outcomes]


def is_causal(outputs: Iterable[Wire]) -> bool:
    return len(sweeps(outputs)) <= 1


def running(outputs: Sequence[Bit]) -> list[Bit]:
    """For causal outputs, the bit at each position that is the verdict on the string so far."""

    def visit(wire: Wire, operands: list[Any]) -> Any:
        if isinstance(wire, Total):
            return Prefix(*operands)
        return operands[0] if isinstance(wire, Last) else wire.rebuilt(operands)

    bits = fold(outputs, visit)
    return [bits[output] for output in outputs]
