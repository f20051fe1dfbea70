"""A space and its circuit as linear integer arithmetic."""

from collections import Counter
from collections.abc import Iterator

from fologic.checker.counts.positions import Positions, Progression
from fologic.checker.counts.space import Space
from fologic.checker.smtlib import definitions, linear, natural
from fologic.circuit.nodes import Wire


class Encoding:
    """A script whose models are the length `n` and the tally of the accepted strings."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.tally = [
            [f"x{cell}_{index}" for index in range(len(sector.classes))]
            for cell, sector in enumerate(space.sectors)
        ]
        sets = [*space.blind.values(), *(sector.cell.positions for sector in space.sectors)]
        self._progressions = sorted({p for positions in sets for p in positions if p.step > 1})
        steps = Counter(step for _, step in self._progressions)
        blind = {step for positions in space.blind.values() for _, step in positions}
        # Progressions of one step share n's quotient and remainder, which relates their sizes.
        # One that only arose where regions meet is cheaper without them.
        self.remainders = {s: f"r{s}" for s in steps if steps[s] > 1 or s in blind}

    def lines(self) -> Iterator[str]:
        space = self.space
        yield natural("n")
        if space.longest is not None:
            yield f"(assert (<= n {space.longest:d}))"
        yield from self._progression_sizes()

        terms: list[list[tuple[int, str]]] = [[] for _ in space.counts]
        for index, positions in space.blind.items():
            terms[index] = _size(positions)
        for sector, names in zip(space.sectors, self.tally, strict=True):
            for name, weights in zip(names, sector.classes, strict=True):
                yield natural(name)
                for index, weight in zip(sector.readers, weights, strict=True):
                    terms[index].append((weight, name))
            total = linear((1, name) for name in names)
            yield f"(assert (= {total} {linear(_size(sector.cell.positions))}))"

        gates: dict[Wire, str] = {}
        for index, count in enumerate(space.counts):
            gates[count] = f"c{index}"
            yield f"(define-fun c{index} () Int {linear(terms[index])})"
        yield from definitions([space.circuit], gates)
        yield f"(assert {gates[space.circuit]})"

    def _progression_sizes(self) -> Iterator[str]:
        for step, r in self.remainders.items():
            yield natural(f"q{step}")
            yield natural(r)
            yield f"(assert (and (= n (+ (* {step} q{step}) {r})) (< {r} {step})))"
        for progression in self._progressions:
            (first, step), k = progression, _name(progression)
            if r := self.remainders.get(step, ""):
                yield f"(define-fun {k} () Int (+ q{step} (ite (>= {r} {first}) 1 0)))"
            else:
                yield natural(k)
                yield f"(assert (<= 1 (- (+ {first} (* {step} {k})) n) {step}))"


def _size(positions: Positions) -> list[tuple[int, str]]:
    return [(c, _name(progression)) for progression, c in positions.items()]


def _name(progression: Progression) -> str:
    """Of the number of a string's positions that are in the progression."""
    return "n" if progression.step == 1 else f"k{progression.first}_{progression.step}"
