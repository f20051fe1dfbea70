"""A machine in SMT-LIB: as Horn clauses, and unrolled for a fixed length."""

from collections.abc import Iterator, Sequence

from fologic.checker.machines.machine import Machine, Memory, Signal
from fologic.checker.machines.relations import relations
from fologic.checker.smtlib import call, gate_term, linear, number
from fologic.circuit.nodes import Total
from fologic.circuit.stages import gates_of


def _bound(outputs: Sequence[Signal], names: dict[Signal, str], template: str) -> str:
    """The template, filled with the outputs' terms, inside a `let` for each gate."""
    names = dict(names)
    lets: list[str] = []
    for gate in gates_of(outputs):
        names[gate] = gate_term(gate, [names[operand] for operand in gate.children])
        if gate.children:
            lets.append(f"(let ((w{len(lets)} {names[gate]})) ")
            names[gate] = f"w{len(lets) - 1}"
    return "".join(lets) + template.format(*map(names.get, outputs)) + ")" * len(lets)


def _parameters(names: Sequence[str]) -> str:
    return f"({' '.join(f'({name} Int)' for name in names)})"


class Clauses:
    """`(start g… x…)`, `(step x… s y…)` and `(accepts x…)` describe the machine.

    The g are guesses, the x and y are registers, and s numbers the class of a symbol.
    `(known x…)` is the part of an invariant that needs no search.
    """

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.guesses = [f"g{index}" for index in range(len(machine.guesses))]
        self.before, self.after = self.registers("x"), self.registers("y")

    def registers(self, prefix: str) -> list[str]:
        return [f"{prefix}{index}" for index in range(len(self.machine.updates))]

    def definitions(self) -> Iterator[str]:
        machine, x, y = self.machine, self.before, self.after
        names: dict[Signal, str] = dict(zip(machine.updates, x, strict=True))
        names.update(zip(machine.guesses, self.guesses, strict=True))
        by_table = zip(machine.tables, zip(*machine.classes, strict=True), strict=True)
        for index, (table, weights) in enumerate(by_table):
            names[table] = f"(table{index} s)"
            yield f"(define-fun table{index} ((s Int)) Int {_looked_up(weights, 0)})"

        facts = [*self._guess_ranges(), *(f"(= {name} {{}})" for name in x)]
        start = _bound(machine.starts, names, call("and", "true", *facts))
        yield f"(define-fun start {_parameters([*self.guesses, *x])} Bool {start})"
        facts = [f"(<= 0 s {len(machine.classes) - 1})", *(f"(= {name} {{}})" for name in y)]
        step = _bound([*machine.updates.values()], names, call("and", *facts))
        yield f"(define-fun step {_parameters([*x, 's', *y])} Bool {step})"
        yield f"(define-fun accepts {_parameters(x)} Bool {_bound([machine.accepts], names, '{}')})"

        yield f"(define-fun known {_parameters(x)} Bool {call('and', 'true', *self._known(names))})"

    def _known(self, names: dict[Signal, str]) -> Iterator[str]:
        for register in self.machine.updates:
            if isinstance(register, Memory):
                yield f"(<= 0 {names[register]} {register.size - 1})"
        for terms in relations(self.machine):
            yield f"(= 0 {linear((c, names[counter]) for c, counter in terms)})"

    def _guess_ranges(self) -> Iterator[str]:
        for guess, name in zip(self.machine.guesses, self.guesses, strict=True):
            low, high = guess.range(1)
            if not isinstance(guess.wire, Total):
                yield f"(<= 0 {name} 1)"
            elif 0 in (low, high):
                yield f"({'<=' if high else '>='} 0 {name})"

    @property
    def variables(self) -> list[str]:
        return [*self.guesses, *self.before, "s", *self.after]

    def conditions(self, *concluded: str) -> list[str]:
        """If these always hold, with `known` and `invariant` concluded, no string is accepted."""
        x, y = self.before, self.after
        holds = f"{call('known', *x)} {call('invariant', *x)}"
        start, step = call("start", *self.guesses, *x), call("step", *x, "s", *y)
        return [
            *(f"(=> {start} {call(relation, *x)})" for relation in concluded),
            *(f"(=> (and {holds} {step}) {call(relation, *y)})" for relation in concluded),
            f"(=> (and {holds} {call('accepts', *x)}) false)",
        ]

    def horn(self) -> Iterator[str]:
        yield from self.definitions()
        yield f"(declare-fun invariant ({' '.join(['Int'] * len(self.before))}) Bool)"
        for condition in self.conditions("invariant"):
            yield f"(assert (forall {_parameters(self.variables)} {condition}))"


def _looked_up(weights: Sequence[int], first: int) -> str:
    """The weight of class s, among the classes from `first` on."""
    if len(set(weights)) == 1:
        return number(weights[0])
    half = len(weights) // 2
    lower, upper = _looked_up(weights[:half], first), _looked_up(weights[half:], first + half)
    return f"(ite (< s {first + half}) {lower} {upper})"
