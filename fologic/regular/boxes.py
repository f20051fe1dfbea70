"""A sentence of FOC[+;MOD] for a language that counts up to a threshold decide.

It is a union of boxes, each of which bounds some counts. A box starts as the exact counts of a
shortest string that is still missing, and grows for as long as it holds no rejected string.

For [ab]*a[ab]*, that string is "a", and its box is #a = 1 ∧ #b = 0. The upper bounds can be dropped
and the lower one cannot, which leaves #a ≥ 1. No accepted string is outside that box.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from fologic.deadline import Budget
from fologic.logic import builders
from fologic.logic.phrasing import count_of
from fologic.logic.syntax import Formula, Not, Term, all_of, any_of
from fologic.regular.automaton import Automaton, Word, search
from fologic.regular.facts import one_of, together


class Column(NamedTuple):
    """The count of one class of symbols at one residue, from 0. None stands for all."""

    letter: int | None
    residue: int | None


_LENGTH = Column(None, None)


class Box(NamedTuple):
    least: dict[Column, int]
    most: dict[Column, int]
    remainder: int | None  # of the length


def boxed_sentence(automaton: Automaton, modulus: int, budget: Budget, *, upwards: bool) -> Formula:
    """Boxes that grow `upwards` first always come to an end. The others suit short strings."""
    finder, boxes = _Finder(automaton, modulus, budget), list[Box]()
    while (word := finder.accepted_outside(boxes)) is not None:
        boxes.append(finder.grown(finder.around(word), upwards))
    for box in boxes[:]:
        if finder.accepted_outside(others := [b for b in boxes if b is not box]) is None:
            boxes = others
    return any_of(map(finder.formula, boxes))


_State = tuple[int, int, int]  # of the automaton, the length's residue, and the counts


class _Finder:
    def __init__(self, automaton: Automaton, modulus: int, budget: Budget) -> None:
        self.automaton, self.modulus, self.budget = automaton, modulus, budget
        self.letters = automaton.letters

    def around(self, word: Word) -> Box:
        """The smallest box. Its bounds are in the order in which they are best dropped."""
        # Each bound takes a search.
        self.budget.foresee((self.modulus * len(self.letters)) ** 2 // 32)
        residues = range(self.modulus) if self.modulus > 1 else ()
        moves = list(enumerate(self.automaton.moves))
        active = [a for a in self.letters if any(targets[a] != state for state, targets in moves)]
        columns = [Column(a, r) for r in [*residues, None] for a in active]
        if len(active) == len(self.letters):  # a symbol that changes no state pads to any length
            columns.append(_LENGTH)
        found = Counter(t for p, a in enumerate(word) for t in _columns_of(a, p % self.modulus))
        counts = {column: found[column] for column in columns}
        most = dict(sorted(counts.items(), key=lambda item: not item[1]))
        return Box({t: n for t, n in counts.items() if n}, most, len(word) % self.modulus)

    def grown(self, box: Box, upwards: bool) -> Box:
        # Most bounds at a residue go at once, and while they stand the search is slow.
        fine = [column for column in box.least if column.residue is not None]
        wider = box._replace(least=_without(box.least, fine), most=_without(box.most, fine))
        if self._is_accepted(wider):
            box = wider
        if upwards:
            present = [column for column, n in box.most.items() if n]
            for column in sorted(present, key=lambda c: (-c.count(None), -box.most[c])):
                box = self._loosened(box, "most", column, range(0))
        for column in box.least:
            box = self._loosened(box, "least", column, range(box.least[column], 0, -1))
        for column in box.most:
            first = box.most[column]
            box = self._loosened(box, "most", column, range(first, first + len(self.automaton)))
        return wider if self._is_accepted(wider := box._replace(remainder=None)) else box

    def _loosened(self, box: Box, side: str, column: Column, bounds: range) -> Box:
        """With one bound dropped, or else as far along `bounds` as it can go."""
        current = getattr(box, side)
        if self._is_accepted(wider := box._replace(**{side: _without(current, [column])})):  # type: ignore[arg-type]
            return wider
        place, step = 0, 1
        while step:
            if place + step < len(bounds) and self._is_accepted(
                wider := box._replace(**{side: current | {column: bounds[place + step]}})
            ):
                box, place, step = wider, place + step, 2 * step
            else:
                step //= 2
        return box

    def _is_accepted(self, box: Box) -> bool:
        """Whether every string in the box is."""
        found = self._strings([box], within=box)
        return all(self.automaton.accepting[state] for state, inside, _ in found if inside)

    def accepted_outside(self, boxes: Sequence[Box]) -> Word | None:
        found = self._strings(boxes, within=None)
        return next(
            (w() for s, inside, w in found if self.automaton.accepting[s] and not inside), None
        )

    def _strings(self, boxes: Sequence[Box], within: Box | None) -> Iterator[tuple[int, bool, Any]]:
        """A string of each kind that the boxes tell apart: its state, and whether one holds it.

        They stay below the upper bounds of `within`, or with None, in the live states.
        """
        caps: dict[Column, int] = {}
        for box in boxes:
            for column, cap in [*box.least.items(), *((t, n + 1) for t, n in box.most.items())]:
                caps[column] = max(cap, caps.get(column, 0))
        counts = _Counts(caps)
        full = counts.reaching(caps)
        too_many = counts.exceeding({} if within is None else within.most)
        tests = [(b.remainder, counts.reaching(b.least), counts.exceeding(b.most)) for b in boxes]
        allowed = self.automaton.live if within is None else range(len(self.automaton))
        ones = cache(lambda residue: [counts.ones(_columns_of(a, residue)) for a in self.letters])
        flags, cost = counts.flags, len(self.letters) * (2 + len(caps) // 16)

        def successors(here: _State) -> Iterator[_State | None]:
            state, residue, packed = here
            self.budget.spend(cost)
            growing = ~((packed + full & flags) >> counts.bits)
            for target, one in zip(self.automaton.moves[state], ones(residue), strict=True):
                grown = packed + (one & growing)
                fits = target in allowed and not grown + too_many & flags
                yield (target, (residue + 1) % self.modulus, grown) if fits else None

        for (state, residue, packed), word in search([(0, 0, 0)], successors):
            for remainder, enough, excess in tests:
                in_bounds = (packed + enough) & ~(packed + excess) & flags  # a flag for each count
                if in_bounds == flags and remainder in (None, residue):
                    yield state, True, word
                    break
            else:
                yield state, False, word

    def formula(self, box: Box) -> Formula:
        absent = [t for t, n in box.most.items() if not n and t.letter is not None]
        parts = [self._never(absent)] if absent else []
        for column in _without(box.least | box.most, absent):
            count, least, most = self._count(column), box.least.get(column, 0), box.most.get(column)
            if least == most:
                parts.append(count.equals(least))
            else:
                parts += [count >= least] if least else []
                parts += [] if most is None else [count <= most]
        if box.remainder is not None:
            # A residue has one more position than the next just when the string ends there.
            last, after = (
                self._count(Column(None, r % self.modulus))
                for r in (box.remainder - 1, box.remainder)
            )
            parts.append(last > after if box.remainder else last.equals(after))
        return all_of(parts)

    def _never(self, columns: Iterable[Column]) -> Formula:
        refused = self._any(columns)
        return (
            builders.forall("p", refused.operand)
            if isinstance(refused, Not)
            else ~builders.exists("p", refused)
        )

    def _any(self, columns: Iterable[Column]) -> Formula:
        """The position p is counted by one of the columns."""
        letters: dict[int | None, set[int]] = {}
        for letter, residue in columns:
            letters.setdefault(residue, set()).update(self.letters if letter is None else [letter])
        cases = []
        for residue, some in letters.items():
            case = one_of(self.automaton, some)
            if residue is not None:
                case = together(case, builders.mod((residue + 1) % self.modulus, self.modulus))
            cases.append(case)
        return any_of(cases)

    def _count(self, column: Column) -> Term:
        return count_of(self._any([column]))


class _Counts:
    """Counts side by side in one integer. Adding a test to it raises a flag above some of them."""

    def __init__(self, caps: dict[Column, int]) -> None:
        self.bits = max(caps.values(), default=0).bit_length()
        self._shifts = {column: place * (self.bits + 1) for place, column in enumerate(caps)}
        self.flags = self.ones(caps) << self.bits

    def ones(self, columns: Iterable[Column]) -> int:
        return sum(1 << self._shifts[column] for column in columns if column in self._shifts)

    def reaching(self, least: dict[Column, int]) -> int:
        """It flags each count that is at least its bound, or has none."""
        return self.flags - sum(n << self._shifts[column] for column, n in least.items())

    def exceeding(self, most: dict[Column, int]) -> int:
        return sum((1 << self.bits) - 1 - n << self._shifts[column] for column, n in most.items())


def _columns_of(letter: int, residue: int) -> tuple[Column, ...]:
    return Column(letter, residue), Column(letter, None), _LENGTH


def _without(bounds: dict[Column, int], dropped: Sequence[Column]) -> dict[Column, int]:
    return {column: n for column, n in bounds.items() if column not in dropped}
