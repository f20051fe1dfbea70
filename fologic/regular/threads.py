"""From a pattern to its minimal automaton, by running all the ways to match it side by side."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

from fologic.deadline import Budget
from fologic.errors import FologicError, LimitError
from fologic.logic.pattern import Pattern
from fologic.regular.automaton import OTHER, Automaton, explore

MAX_STEPS = 3_000_000  # a few seconds
_STEPS_A_PLACE = 20


@dataclass(eq=False)
class _Place:
    """A place in the pattern, from which a match goes on to any of `nexts`."""

    nexts: list["_Place"] = field(default_factory=list)
    reads: re.Pattern[str] | None = None  # after a symbol that this matches
    ahead: tuple[bool, "_Place"] | None = None  # if the rest matches from there, or does not
    only_at_start: bool = False


# A way to match: where it stands, and the look-aheads that it has yet to see come true or false.
_Thread = tuple[_Place, frozenset[tuple[bool, "_Threads"]]]
_Threads = frozenset[_Thread]

_END = _Place()
_ANYTHING = _Place([_END])
_ANYTHING.nexts.append(_Place([_ANYTHING], re.compile(".", re.DOTALL)))
_LINE_END = _Place([_END, _Place([_END], re.compile("\n"))])


@lru_cache(maxsize=64)
def automaton_of(pattern: Pattern, symbols: Sequence[str], *, open: bool = False) -> Automaton:
    """Over a tuple of symbols. If `open` it has a class for any other, which it rejects."""
    try:
        return _explored(pattern, symbols, open).minimal()
    except RecursionError:
        raise LimitError("the pattern nests too deeply") from None


def _explored(pattern: Pattern, symbols: Sequence[str], open: bool) -> Automaton:
    matching = _Matching()
    start = matching.build(pattern.tree, _END, pattern.tree.state.flags)
    alike: dict[tuple[bool, ...], list[str]] = {}
    for symbol in symbols:
        matching.budget.spend(1 + len(matching.tests) // 4)
        key = tuple(bool(test.fullmatch(_character(symbol))) for test in matching.tests.values())
        alike.setdefault(key, []).append(symbol)
    classes = [*map(tuple, alike.values())]
    characters = [_character(some[0]) for some in classes]
    automaton, _ = explore(
        [*classes, *[OTHER] * open],
        matching.closure([(start, frozenset())], at_start=True),
        lambda threads: [*(matching.step(threads, c) for c in characters), *[frozenset()] * open],
        _accepts,
    )
    return automaton


def _character(symbol: str) -> str:
    """A word is matched as a character that Unicode leaves unused, so `.` and `[^a]` take it."""
    return symbol if len(symbol) == 1 else "\U0010ffff"


def _accepts(threads: _Threads) -> bool:
    return any(
        place is _END and all(_accepts(rest) == wanted for wanted, rest in pending)
        for place, pending in threads
    )


class _Matching:
    def __init__(self) -> None:
        self.budget = Budget(MAX_STEPS, "building the pattern's automaton")
        self.tests: dict[object, re.Pattern[str]] = {}
        self.step = cache(self._step)

    def build(self, tree: Any, after: _Place, flags: int) -> _Place:
        """The place before a sequence of Python's parse, given the one after it."""
        self.budget.spend(_STEPS_A_PLACE * (1 + len(tree)))
        for operator, argument in reversed(tree):
            match operator.name:
                case "SUBPATTERN":
                    _, added, removed, body = argument
                    after = self.build(body, after, (flags | added) & ~removed)
                case "BRANCH":
                    after = _Place([self.build(branch, after, flags) for branch in argument[1]])
                case "MAX_REPEAT" | "MIN_REPEAT":
                    after = self._repeat(argument, after, flags)
                case "ASSERT" | "ASSERT_NOT":
                    rest = self.build(argument[1], _ANYTHING, flags)
                    after = _Place([after], ahead=(operator.name == "ASSERT", rest))
                case "FAILURE":
                    after = _Place()
                case "AT":
                    after = _anchor(argument.name, after, flags)
                case _:
                    after = _Place([after], self._test(operator, argument, flags))
        return after

    def _repeat(self, repeat: Any, after: _Place, flags: int) -> _Place:
        (least, most, body), place = repeat, after
        if most == _parser.MAXREPEAT:
            place = _Place([after])
            place.nexts.append(self.build(body, place, flags))
        else:
            for _ in range(most - least):
                place = _Place([after, self.build(body, place, flags)])
        for _ in range(least):
            place = self.build(body, place, flags)
        return place

    def _test(self, operator: Any, argument: Any, flags: int) -> re.Pattern[str]:
        """Python's own test of one symbol, so that classes and flags mean what they do there."""
        if (key := (operator, repr(argument), flags)) not in self.tests:
            alone = _parser.SubPattern(_parser.State(), [(operator, argument)])
            self.tests[key] = _compiler.compile(alone, flags)
        return self.tests[key]

    def closure(self, threads: Iterable[_Thread], *, at_start: bool = False) -> _Threads:
        """The threads, each moved on to where it reads a symbol or ends."""
        queue = list(threads)
        seen = set(queue)
        for place, pending in queue:
            if place.reads or (place.only_at_start and not at_start):
                continue
            if place.ahead:
                wanted, rest = place.ahead
                pending |= {(wanted, self.closure([(rest, frozenset())], at_start=at_start))}
            new = {(target, pending) for target in place.nexts} - seen
            seen |= new
            queue += new
        self.budget.spend(1 + len(queue))
        return frozenset(thread for thread in queue if thread[0].reads or thread[0] is _END)

    def _step(self, threads: _Threads, symbol: str) -> _Threads:
        moved = []
        self.budget.spend(len(threads))
        for place, pending in threads:
            if place.reads and place.reads.fullmatch(symbol):
                rests = {(wanted, self.step(rest, symbol)) for wanted, rest in pending}
                if (True, frozenset()) not in rests:
                    moved.append((place.nexts[0], frozenset(r for r in rests if r[1])))
        return self.closure(moved)


def _anchor(name: str, after: _Place, flags: int) -> _Place:
    if flags & re.MULTILINE and not name.endswith("STRING"):
        raise FologicError("a pattern is matched against the whole string, so it takes no (?m)")
    if name.startswith("AT_BEGINNING"):
        return _Place([after], only_at_start=True)
    return _Place([after], ahead=(True, _LINE_END if name == "AT_END" else _END))
