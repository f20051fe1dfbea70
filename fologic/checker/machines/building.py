"""From a circuit to a machine.

There is one counter for each linear form that is compared, and not for each count. So counts that
matter only by their difference share a counter, however the sentence words it. What a position
reads of the whole string is guessed at the start, and checked at the end.

For example, `exists p. #q<=p[Q_a(q)] > #b` starts once for each guess g of `#b`. One counter starts
at -g and counts the a's, a second counts the positions at which the first is positive, and a third
checks the guess: it starts at g, loses 1 for each b, and must end at 0.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import gcd
from typing import Any, NamedTuple

from fologic.checker.machines.machine import Counter, Guess, Machine, Memory, Signal
from fologic.checker.machines.signals import all_of, any_of, choice, compared, constant, linear
from fologic.circuit import nodes
from fologic.circuit.nodes import Affine, Bit, Gate, Outcome, Total, Wire, inverse
from fologic.circuit.stages import symbol_classes
from fologic.deadline import check_deadline
from fologic.logic.dag import fold, walk
from fologic.logic.syntax import Weights, weights

_MOST_SPLITS = 3  # if-then-else terms of one comparison, each of which doubles it


class _ClassCount(NamedTuple):
    """How many of the symbols read so far were of one class, and in the region."""

    region: Signal
    symbol_class: int


class _Branch(NamedTuple):
    """An if-then-else of sums, not yet built."""

    condition: Signal
    then: tuple[tuple[Any, int], ...]
    otherwise: tuple[tuple[Any, int], ...]


# Coefficients of counts, guesses, branches, bounded signals and, under None, of 1.
_Sum = dict[Any, int]


def machine_of(
    circuit: Bit, symbols: Sequence[str], memories: Mapping[Memory, Signal] = {}
) -> Machine:
    """The circuit's last stage may also read `memories`, which gives the next value of each."""
    wires = walk([circuit])
    builder = _MachineBuilder([wire for wire in wires if isinstance(wire, Weights)], symbols)
    local, guessed = _read_at_positions(circuit)
    now: dict[Wire, Any] = {}  # at a position, from the registers before it and its symbol
    end: dict[Wire, Any] = {}  # from the registers after the last
    checks = []
    for wire in wires:
        check_deadline()
        if isinstance(wire, Outcome):
            end[wire] = builder.outcome(wire, now)
        elif wire in memories:
            end[wire] = {wire: 1}
        elif isinstance(wire, Gate) and all(operand in end for operand in wire.children):
            end[wire] = builder.gate(wire, end)
        if wire in guessed:
            now[wire], check = builder.guess(wire, end[wire])
            checks.append(check)
        elif wire in local:
            now[wire] = (
                builder.gate(wire, now) if isinstance(wire, Gate) else builder.scan(wire, now)
            )
    return Machine(symbols, all_of([end[circuit], *checks]), {**builder.memories, **memories})


def _read_at_positions(circuit: Bit) -> tuple[set[Wire], set[Wire]]:
    """The wires that are computed at positions, and the bits and totals that they are given."""

    def kinds(wire: Wire, below: list[set[bool]]) -> set[bool]:
        return set().union(*below) if isinstance(wire, Gate) else {isinstance(wire, Outcome)}

    reads = fold([circuit], kinds)
    given: set[Wire] = {w for w in reads if reads[w] == {True} and isinstance(w, Bit | Total)}
    roots = [operand for w in reads if isinstance(w, Outcome) for operand in w.children]
    local = walk(roots, lambda wire: wire not in given)
    return set(local), given & {*roots, *(operand for w in local for operand in w.children)}


class _MachineBuilder:
    """A bit becomes a signal. A number stays a sum until it is compared."""

    def __init__(self, tables: list[Weights], symbols: Sequence[str]) -> None:
        self._classes = list(symbol_classes(tables, symbols).values())
        self._ranks: dict[Any, int] = {}  # any fixed order, so that equal sums give one counter
        self.memories: dict[Memory, Signal] = {}

    def gate(self, gate: Gate, values: dict[Wire, Any]) -> Any:
        operands = [values[operand] for operand in gate.children]
        if isinstance(gate, Affine):
            terms = zip((c for c, _ in gate.terms), operands, strict=True)
            return _added([*terms, (gate.constant, {None: 1})])
        if isinstance(gate, nodes.Choice):
            return self._choice(*operands)
        if isinstance(gate, nodes.Positive | nodes.Zero):
            return self._compared(type(gate), operands[0])
        return gate.rebuilt(operands)

    def scan(self, wire: Any, now: dict[Wire, Any]) -> Any:
        match wire:
            case Weights():
                table = self._table([wire.of(alike[0]) for alike in self._classes])
                return {table: 1} if isinstance(table, Weights) else {None: table.constant}
            case nodes.Prefix(region, table):
                here = self._choice(now[region], now[table], {})
                return _added([(1, self._counts(now[region], table)), (1, here)])
            case nodes.Shift(operand, offset):
                return self._remembered(now[operand], offset)
            case nodes.Residue(remainder, modulus):
                read: Signal = Memory("length", modulus)
                wraps = compared(nodes.Zero, linear([(1, read)], 1 - modulus))
                self.memories[read] = choice(wraps, constant(0), linear([(1, read)], 1))
                return compared(nodes.Zero, linear([(1, read)], -((remainder - 1) % modulus)))
        raise ValueError(f"{type(wire).__name__} is not a scan")

    def outcome(self, wire: Outcome, now: dict[Wire, Any]) -> Any:
        if isinstance(wire, Total):
            return self._counts(now[wire.region], wire.weights)
        return self._remembered(now[wire.operand], 1)

    def guess(self, wire: Any, value: Any) -> tuple[Any, Signal]:
        """What positions read in place of the wire, and whether that was its value."""
        guess = {Guess(wire): 1}
        if isinstance(wire, Total):
            return guess, self._compared(nodes.Zero, _added([(1, value), (-1, guess)]))
        bit = self._compared(nodes.Positive, guess)
        return bit, nodes.Equivalence((bit, value))

    def _remembered(self, bit: Signal, offset: int) -> Signal:
        value = choice(bit, constant(1), constant(0))
        for _ in range(offset):
            memory = Memory(value, 2)
            self.memories[memory], value = value, memory
        return nodes.Positive(value)

    def _counts(self, region: Signal, table: Weights) -> _Sum:
        each = enumerate(table.of(alike[0]) for alike in self._classes)
        return {_ClassCount(region, index): weight for index, weight in each if weight}

    def _table(self, by_class: list[int]) -> Signal:
        if len(set(by_class)) == 1:
            return constant(by_class[0])
        pairs = zip(self._classes, by_class, strict=True)
        return weights({symbol: weight for alike, weight in pairs if weight for symbol in alike})

    def _choice(self, condition: Signal, then: _Sum, otherwise: _Sum) -> _Sum:
        if isinstance(condition, nodes.Constant):
            return then if condition.value else otherwise
        kinds = set(map(type, then | otherwise))
        if kinds & {_ClassCount, Guess} and _Branch not in kinds:
            return {_Branch(condition, (*then.items(),), (*otherwise.items(),)): 1}
        return {nodes.Choice(condition, self._number(then), self._number(otherwise)): 1}

    def _compared(self, kind: Any, total: _Sum) -> Signal:
        """Branches are moved out of the comparison, so that each side is one linear form."""
        branches = [term for term in total if isinstance(term, _Branch)]
        if not 0 < len(branches) <= _MOST_SPLITS:
            return compared(kind, self._number(total))
        branch, rest = branches[0], dict(total)
        factor = rest.pop(branch)
        then, otherwise = (
            self._compared(kind, _added([(1, rest), (factor, dict(side))])) for side in branch[1:]
        )
        taken = branch.condition
        return any_of([all_of([taken, then]), all_of([inverse(taken), otherwise])])

    def _number(self, total: _Sum) -> Signal:
        terms, counted = [], {}
        for term in sorted(total, key=lambda term: self._ranks.setdefault(term, len(self._ranks))):
            if isinstance(term, _ClassCount | Guess):
                counted[term] = total[term]
            elif isinstance(term, _Branch):
                sides = (self._number(dict(side)) for side in term[1:])
                terms.append((total[term], choice(term.condition, *sides)))
            elif term is not None:
                terms.append((total[term], term))
        if counted:
            factor = gcd(*counted.values()) * (1 if next(iter(counted.values())) > 0 else -1)
            terms.append((factor, self._counter({t: c // factor for t, c in counted.items()})))
        return linear(terms, total.get(None, 0))

    def _counter(self, form: _Sum) -> Counter:
        tables: dict[Signal, list[int]] = defaultdict(lambda: [0] * len(self._classes))
        for term, c in form.items():
            if isinstance(term, _ClassCount):
                tables[term.region][term.symbol_class] = c
        start = linear((c, term) for term, c in form.items() if isinstance(term, Guess))
        parts = [choice(region, self._table(t), constant(0)) for region, t in tables.items()]
        return Counter(start, linear((1, part) for part in parts))


def _added(sums: Iterable[tuple[int, _Sum]]) -> _Sum:
    total: _Sum = defaultdict(int)
    for factor, terms in sums:
        for term, c in terms.items():
            total[term] += factor * c
    return {term: c for term, c in total.items() if c}
