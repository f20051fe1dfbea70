"""Exact evaluation position by position: a circuit's sweeps, compiled to Python loops."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, assert_never

from fologic.circuit import nodes
from fologic.circuit.code import assignments, define, statements
from fologic.circuit.nodes import ALWAYS, Gate, Wire
from fologic.circuit.sweeps import Sweep, sweep_of, sweeps
from fologic.logic.syntax import ONES, Weights

Tokens = Sequence[str]


def compile_sweeps(outputs: Sequence[Wire]) -> Callable[[Tokens], Any]:
    """A function from a string to the value of the one output, or to a tuple of them all."""
    loops = _Loops()
    lines = [line for sweep in sweeps(outputs) for line in loops.lines(sweep)]
    lines += statements(outputs, loops.names)
    return define("s", [*lines, f"return {loops.listed(outputs)}"], loops.constants)


def compile_trace(wires: Sequence[Wire]) -> Callable[[Tokens], list[list[Any]]]:
    """A function from a string to the values of the wires, in a list for each position."""
    loops = _Loops()
    lines = [line for sweep in [*sweeps(wires), sweep_of(wires)] for line in loops.lines(sweep)]
    lines = ["trace = []", *lines, f" trace.append([{loops.listed(wires)}])", "return trace"]
    return define("s", lines, loops.constants)


class _Loops:
    """Loops over the string `s`, in which `x` is the symbol at the position `p`."""

    def __init__(self) -> None:
        self.names: dict[Wire, str] = {}
        self.constants: dict[str, Any] = {}

    def listed(self, wires: Sequence[Wire]) -> str:
        return ", ".join(self.names[wire] for wire in wires)

    def lines(self, sweep: Sweep) -> Iterator[str]:
        start: list[str] = []
        step = ["pass"]
        for wire in [*sweep.wires, *sweep.outcomes]:
            if isinstance(wire, Gate):
                step += assignments(wire, self.names)
            else:
                self._source(wire, start, step)
        yield from start
        yield "for p, x in enumerate(s, 1):"
        yield from (f" {line}" for line in step)

    def _source(self, source: nodes.Source, start: list[str], step: list[str]) -> None:
        operands = [self.names[operand] for operand in source.children]
        name = self.names.setdefault(source, f"v{len(self.names)}")
        match source:
            case Weights():
                self.constants[f"k{name}"] = source.table.get
                weight = "1" if source is ONES else f"k{name}(x, {source.other:d})"
                step.append(f"{name} = {weight}")
            case nodes.Residue(remainder, modulus):
                step.append(f"{name} = p % {modulus:d} == {remainder:d}")
            case nodes.Prefix(region) | nodes.Total(region):
                start.append(f"{name} = 0")
                step.append(f"if {operands[0]}: " * (region is not ALWAYS))
                step[-1] += f"{name} += {operands[1]}"
            case nodes.Shift(_, offset):
                start.append(f"h{name} = 0")  # the latest bits, with the newest lowest
                step.append(f"{name} = h{name} >= {1 << offset - 1:d}")
                step.append(f"h{name} = h{name} % {1 << offset - 1:d} * 2 + {operands[0]}")
            case nodes.Last():
                start.append(f"{name} = False")
                step.append(f"{name} = {operands[0]}")
            case _:
                assert_never(source)
