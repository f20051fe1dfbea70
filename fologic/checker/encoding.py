"""A space and its circuit as linear integer arithmetic."""

from collections.abc import Iterator

from fologic.checker.positions import Positions, Progression
from fologic.checker.smtlib import definitions, linear
from fologic.checker.space import Space
from fologic.syntax import Node


def tally_names(space: Space) -> list[list[str]]:
    return [
        [f"x{cell}_{index}" for index in range(len(block.classes))]
        for cell, block in enumerate(space.blocks)
    ]


def encode(space: Space) -> Iterator[str]:
    """A script whose models are the length `n` and the tally of the strings that are accepted."""
    yield from _natural("n")
    if space.longest is not None:
        yield f"(assert (<= n {space.longest:d}))"
    sets = [*space.blind.values(), *(block.cell.positions for block in space.blocks)]
    for step in sorted({progression.step for positions in sets for progression in positions} - {1}):
        yield from _natural(f"q{step}")
        yield from _natural(f"r{step}")
        yield f"(assert (and (= n (+ (* {step} q{step}) r{step})) (< r{step} {step})))"

    terms: list[list[tuple[int, str]]] = [[] for _ in space.counts]
    for index, positions in space.blind.items():
        terms[index] = _size(positions)
    for block, names in zip(space.blocks, tally_names(space), strict=True):
        for name, weights in zip(names, block.classes, strict=True):
            yield from _natural(name)
            for index, weight in zip(block.readers, weights, strict=True):
                terms[index].append((weight, name))
        total = linear((1, name) for name in names)
        yield f"(assert (= {total} {linear(_size(block.cell.positions))}))"

    gates: dict[Node, str] = {}
    for index, count in enumerate(space.counts):
        gates[count] = f"c{index}"
        yield f"(define-fun c{index} () Int {linear(terms[index])})"
    yield from definitions([space.circuit], gates)
    yield f"(assert {gates[space.circuit]})"


def _natural(name: str) -> Iterator[str]:
    yield f"(declare-const {name} Int) (assert (>= {name} 0))"


def _size(positions: Positions) -> list[tuple[int, str]]:
    return [(c, _members(progression)) for progression, c in positions.items()]


def _members(progression: Progression) -> str:
    """How many of the first n = step · q + r positions are in the progression."""
    first, step = progression
    if step == 1:
        return "n"
    return f"q{step}" if first == step else f"(+ q{step} (ite (>= r{step} {first}) 1 0))"
