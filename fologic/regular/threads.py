"""From a pattern to its minimal automaton, by running all the ways to match it side by side."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

from fologic.errors import FologicError, LimitError
from fologic.logic.pattern import Pattern
from fologic.regular.automaton import OTHER, Automaton, Budget, explore

MAX_STEPS = 3_000_000  # a few seconds
_STEPS_A_POINT = 20


@dataclass(eq=False)
class _Point:
    """A place in the pattern, from which a match goes on to any of `nexts`."""

    nexts: list["_Point"] = field(default_factory=list)
    reads: re.Pattern[str] | None = None  # after a symbol that this matches
    ahead: tuple[bool, "_Point"] | None = None  # if the rest matches from there, or does not
    only_at_start: bool = False


# A way to match: where it stands, and the look-aheads that it has yet to see come true or false.
_Thread = tuple[_Point, frozenset[tuple[bool, "_Threads"]]]
_Threads = frozenset[_Thread]

_END = _Point()
_ANYTHING = _Point([_END])
_ANYTHING.nexts.append(_Point([_ANYTHING], re.compile(".", re.DOTALL)))
_LINE_END = _Point([_END, _Point([_END], re.compile("\n"))])


@lru_cache(maxsize=64)
def automaton_of(pattern: Pattern, symbols: Sequence[str], *, open: bool = False) -> Automaton:
    """Over a tuple of symbols. If `open` it has a class for any other, which it rejects."""
    machine = _Matcher()
    try:
        start = machine.build(pattern.tree, _END, pattern.tree.state.flags)
    except RecursionError:
        raise LimitError("the pattern nests too deeply") from None
    alike: dict[tuple[bool, ...], list[str]] = {}
    for symbol in symbols:
        machine.budget.spend(1 + len(machine.tests) // 4)
        key = tuple(bool(test.fullmatch(symbol)) for test in machine.tests.values())
        alike.setdefault(key, []).append(symbol)
    classes = [*map(tuple, alike.values())]
    automaton, _ = explore(
        [*classes, *[OTHER] * open],
        machine.closure([(start, frozenset())], at_start=True),
        lambda threads: [*(machine.step(threads, c[0]) for c in classes), *[frozenset()] * open],
        _accepts,
    )
    return automaton.minimal()


def _accepts(threads: _Threads) -> bool:
    return any(
        point is _END and all(_accepts(rest) == wanted for wanted, rest in pending)
        for point, pending in threads
    )


class _Matcher:
    def __init__(self) -> None:
        self.budget = Budget(MAX_STEPS, "building the pattern's automaton")
        self.tests: dict[object, re.Pattern[str]] = {}
        self.step = cache(self._step)

    def build(self, tree: Any, after: _Point, flags: int) -> _Point:
        """The point before a sequence of Python's parse, given the one after it."""
        self.budget.spend(_STEPS_A_POINT * (1 + len(tree)))
        for operator, argument in reversed(tree):
            match operator.name:
                case "SUBPATTERN":
                    _, added, removed, body = argument
                    after = self.build(body, after, (flags | added) & ~removed)
                case "BRANCH":
                    after = _Point([self.build(branch, after, flags) for branch in argument[1]])
                case "MAX_REPEAT" | "MIN_REPEAT":
                    after = self._repeat(argument, after, flags)
                case "ASSERT" | "ASSERT_NOT":
                    rest = self.build(argument[1], _ANYTHING, flags)
                    after = _Point([after], ahead=(operator.name == "ASSERT", rest))
                case "FAILURE":
                    after = _Point()
                case "AT":
                    after = _anchor(argument.name, after, flags)
                case _:
                    after = _Point([after], self._test(operator, argument, flags))
        return after

    def _repeat(self, repeat: Any, after: _Point, flags: int) -> _Point:
        (least, most, body), point = repeat, after
        if most == _parser.MAXREPEAT:
            point = _Point([after])
            point.nexts.append(self.build(body, point, flags))
        else:
            for _ in range(most - least):
                point = _Point([after, self.build(body, point, flags)])
        for _ in range(least):
            point = self.build(body, point, flags)
        return point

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
        for point, pending in queue:
            if point.reads or (point.only_at_start and not at_start):
                continue
            if point.ahead:
                wanted, rest = point.ahead
                pending |= {(wanted, self.closure([(rest, frozenset())], at_start=at_start))}
            new = {(target, pending) for target in point.nexts} - seen
            seen |= new
            queue += new
        self.budget.spend(1 + len(queue))
        return frozenset(thread for thread in queue if thread[0].reads or thread[0] is _END)

    def _step(self, threads: _Threads, symbol: str) -> _Threads:
        moved = []
        self.budget.spend(len(threads))
        for point, pending in threads:
            if point.reads and point.reads.fullmatch(symbol):
                rests = {(wanted, self.step(rest, symbol)) for wanted, rest in pending}
                if (True, frozenset()) not in rests:
                    moved.append((point.nexts[0], frozenset(r for r in rests if r[1])))
        return self.closure(moved)


def _anchor(name: str, after: _Point, flags: int) -> _Point:
    if flags & re.MULTILINE and not name.endswith("STRING"):
        raise FologicError("a pattern is matched against the whole string, so it takes no (?m)")
    if name.startswith("AT_BEGINNING"):
        return _Point([after], only_at_start=True)
    return _Point([after], ahead=(True, _LINE_END if name == "AT_END" else _END))
