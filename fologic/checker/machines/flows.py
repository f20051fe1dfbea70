"""Deciding a machine whose counters are read only at the end, by Parikh's theorem.

Its memories form a finite graph, and the counters follow from how often a string takes each edge.
Such numbers come from a string exactly when they balance at each node and their edges connect.
"""

from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from fologic.checker.machines.machine import Counter, Machine, Memory, Signal
from fologic.checker.machines.simulator import Simulator
from fologic.checker.smtlib import definitions, linear, natural
from fologic.checker.solver import Solver
from fologic.circuit.stages import sources_of
from fologic.deadline import Deadline, check_deadline
from fologic.regular.automaton import search

_MOST_EDGES = 200_000


class _Edge(NamedTuple):
    source: int
    target: int
    symbol_class: int
    registers: list[int]  # a memory's next value, and what a counter gains


class FlowGraph(NamedTuple):
    nodes: list[tuple[int, ...]]  # the registers, with each counter at 0. The first is the start
    edges: list[_Edge]


def counts_blindly(machine: Machine) -> bool:
    steps = [r.change if isinstance(r, Counter) else machine.memories[r] for r in machine.updates]
    return not machine.guesses and not any(isinstance(s, Counter) for s in sources_of(steps))


def flow_graph(simulator: Simulator) -> Generator[None, None, FlowGraph | None]:
    """Yields between steps, and returns the graph, or None if it is too large."""
    is_memory = [isinstance(register, Memory) for register in simulator.registers]
    graph = FlowGraph([(0,) * len(is_memory)], [])
    numbers, done = {graph.nodes[0]: 0}, 0
    while frontier := graph.nodes[done:]:
        for edges, states in simulator.successors(np.hstack([*map(simulator.column, frontier)])):
            for edge, registers in zip(edges.tolist(), states.T.tolist(), strict=True):
                node = tuple(value * kept for value, kept in zip(registers, is_memory, strict=True))
                if numbers.setdefault(node, len(numbers)) == len(graph.nodes):
                    graph.nodes.append(node)
                source, symbol_class = divmod(edge, len(simulator.classes))
                graph.edges.append(_Edge(done + source, numbers[node], symbol_class, registers))
            if len(graph.edges) > _MOST_EDGES:
                return None
            yield
        done += len(frontier)
    return graph


class Flows:
    """`x0`, `x1`, … count the uses of each edge, and `e0`, `e1`, … mark the last node."""

    def __init__(self, machine: Machine, graph: FlowGraph, deadline: Deadline) -> None:
        self._machine, (self._nodes, self._edges) = machine, graph
        self._names = [f"x{index}" for index in range(len(self._edges))]
        self.solver = Solver(self._lines(), deadline)
        self._uses: list[int] = []

    def _lines(self) -> Iterator[str]:
        ends = [f"e{node}" for node in range(len(self._nodes))]
        yield from map(natural, [*self._names, *ends])
        yield f"(define-fun n () Int {linear((1, x) for x in self._names)})"
        leaving = [[(1, end)] for end in ends]
        for edge, x in zip(self._edges, self._names, strict=True):
            if edge.source != edge.target:
                leaving[edge.source].append((1, x))
                leaving[edge.target].append((-1, x))
        yield from (f"(assert (= {linear(terms)} {i == 0:d}))" for i, terms in enumerate(leaving))
        yield f"(assert (= 1 {linear((1, end) for end in ends)}))"
        names: dict[Signal, str] = {}
        for row, register in enumerate(self._machine.updates):
            if isinstance(register, Memory):
                terms = zip((node[row] for node in self._nodes), ends, strict=True)
            else:
                terms = zip((edge.registers[row] for edge in self._edges), self._names, strict=True)
            names[register] = f"r{row}"
            yield f"(define-fun r{row} () Int {linear(terms)})"
        yield from definitions([self._machine.accepts], names)
        yield f"(assert {names[self._machine.accepts]})"

    def attempt(self, shortest: int, longest: int | None) -> int | None:
        """The length of some accepted string in this range, or None if there is none."""
        lengths = f"(<= {shortest:d} n{'' if longest is None else f' {longest:d}'})"
        while self.solver.satisfiable(lengths):
            self._uses = self.solver.values(self._names)
            if not (islands := self._islands()):
                return sum(self._uses)
            self.solver.add(map(self._is_entered_if_used, islands))
        return None

    def _used_from(self) -> list[list[int]]:
        used: list[list[int]] = [[] for _ in self._nodes]
        for index in np.flatnonzero(self._uses).tolist():
            used[self._edges[index].source].append(index)
        return used

    def _islands(self) -> list[set[int]]:
        """The nodes of each circulation that the path from the start does not touch."""
        targets = [[self._edges[index].target for index in used] for used in self._used_from()]
        parts: list[set[int]] = []
        seen: set[int] = set()
        for node in range(len(targets)):
            if node == 0 or (targets[node] and node not in seen):
                parts.append({reached for reached, _ in search([node], targets.__getitem__)})
                seen |= parts[-1]
        return parts[1:]

    def _is_entered_if_used(self, island: set[int]) -> str:
        check_deadline()
        inner, outer = (
            linear(
                (1, x)
                for edge, x in zip(self._edges, self._names, strict=True)
                if edge.target in island and (edge.source in island) == is_inside
            )
            for is_inside in (True, False)
        )
        return f"(assert (=> (> {inner} 0) (> {outer} 0)))"

    def classes(self) -> list[int]:
        """The string of the last attempt that found one, by Hierholzer's algorithm."""
        unused, left = self._used_from(), list(self._uses)
        trail: list[_Edge] = []
        backwards: list[int] = []
        while (choices := unused[trail[-1].target if trail else 0]) or trail:
            check_deadline()
            if choices:
                trail.append(self._edges[choices[-1]])
                left[choices[-1]] -= 1
                if not left[choices[-1]]:
                    choices.pop()
            else:
                backwards.append(trail.pop().symbol_class)
        return backwards[::-1]
