"""Linear equations between counters that hold at every step. Spacer is slow to find them itself.

If x counts `#a - #b`, y counts `#b - #c` and z counts `#a - #c`, then x + y - z = 0.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from math import gcd

from fologic.checker.machines.machine import Counter, Machine, Signal
from fologic.circuit.nodes import Affine, Choice
from fologic.deadline import check_deadline
from fologic.logic.syntax import Weights

_Vector = dict[Hashable, int]


def relations(machine: Machine) -> Iterator[list[tuple[int, Signal]]]:
    """Terms that sum to 0, by Gaussian elimination on what each counter starts from and adds."""
    pivots: dict[Hashable, _Vector] = {}
    for counter in machine.updates:
        if not isinstance(counter, Counter):
            continue
        check_deadline()
        row = _coordinates(counter, machine) | {counter: 1}
        for pivot, other in pivots.items():
            if pivot in row:
                row = _eliminated(row, other, pivot)
        if free := [key for key in row if not isinstance(key, Counter)]:
            pivots[free[0]] = row
        else:
            yield [(c, key) for key, c in row.items()]


def _coordinates(counter: Counter, machine: Machine) -> _Vector:
    """The coefficient of each guess, and of each pair of a condition and a class of symbols."""
    vector: _Vector = defaultdict(int, {guess: c for c, guess in _terms(counter.start)})
    for c, part in [*_terms(counter.change), (getattr(counter.change, "constant", 0), None)]:
        condition = None
        if isinstance(part, Choice) and part.otherwise is Affine((), 0):
            condition, part = part.condition, part.then
        for symbol, *_ in machine.classes.values():
            if isinstance(part, Weights):
                vector[condition, symbol] += c * part.of(symbol)
            elif part is None or not _terms(part):
                vector[condition, symbol] += c * (1 if part is None else part.constant)
            else:
                vector[condition, symbol, part] += c
    return {key: c for key, c in vector.items() if c}


def _terms(number: Signal) -> tuple[tuple[int, Signal], ...]:
    return number.terms if isinstance(number, Affine) else ((1, number),)


def _eliminated(row: _Vector, other: _Vector, pivot: Hashable) -> _Vector:
    mixed = {k: row.get(k, 0) * other[pivot] - other.get(k, 0) * row[pivot] for k in row | other}
    divisor = gcd(*mixed.values())
    return {key: c // divisor for key, c in mixed.items() if c}
