"""Facts about the string so far, and short formulas over them for a set of an automaton's edges."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from heapq import heappop, heappush
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fologic.deadline import Budget
from fologic.logic.phrasing import opposite
from fologic.logic.syntax import TRUE, And, Formula, Symbol, all_of, any_of
from fologic.regular.automaton import OTHER, Automaton

Edge = tuple[int, int]  # a state, and a class of symbols
Flags = NDArray[np.bool_]


class Fact(NamedTuple):
    before_p: Formula  # of the string before the position p
    at_end: Formula  # the same, of the whole string


def shortest(*formulas: Formula) -> Formula:
    return min(formulas, key=lambda formula: len(str(formula)))


def together(*formulas: Formula) -> Formula:
    """One flat conjunction, with no ⊤ in it."""
    conjuncts = (f.operands if isinstance(f, And) else [f] for f in formulas if f is not TRUE)
    return all_of(conjunct for some in conjuncts for conjunct in some)


def one_of(
    automaton: Automaton, needed: Collection[int], refused: Collection[int] | None = None
) -> Formula:
    """A test of the symbol at p that passes some classes, and fails `refused` or all the others."""
    if refused is None:
        refused = [letter for letter in automaton.letters if letter not in needed]
    if not refused:
        return TRUE
    passed, failed = ([automaton.classes[i] for i in some] for some in (needed, refused))
    yes, no = (Symbol(frozenset().union(*classes), "p") for classes in (passed, failed))
    return ~no if OTHER in passed else yes if OTHER in failed else shortest(yes, ~no)


class Facts:
    """What each fact is at each state: true, false, or either, by the path that led there.

    Facts are bits of Python's integers. Only live states matter, since the sentence will say that
    no edge leaves them.
    """

    def __init__(self, automaton: Automaton, budget: Budget) -> None:
        self._automaton, self._budget = automaton, budget
        self._facts: list[Fact] = []
        self._sizes: list[int] = []
        self._true, self._false = [0] * len(automaton), [0] * len(automaton)  # on every path
        self._latches = 0  # the facts that say that some edge was taken
        self._set_by: dict[Edge, int] = {}

    def add(self, fact: Fact, values: Mapping[int, bool]) -> None:
        """A fact whose value at some states is known."""
        bit = self._next(fact)
        for state, value in values.items():
            (self._true if value else self._false)[state] |= bit

    def add_latch(self, fact: Fact, edges: Iterable[Edge]) -> None:
        """A fact that is true once one of the edges has been taken."""
        bit = self._next(fact)
        self._latches |= bit
        for edge in edges:
            self._set_by[edge] = self._set_by.get(edge, 0) | bit

    def foresee(self, facts: int, formulas: int = 0) -> None:
        """Refuse now if so many more facts, and formulas over the present ones, cannot fit."""
        self._budget.foresee(len(self._automaton) * (facts + formulas * len(self._facts) // 100))

    def _next(self, fact: Fact) -> int:
        self._facts.append(fact)
        self._sizes.append(len(str(fact.before_p)))
        self._budget.spend(self._sizes[-1] // 4 + len(self._automaton))
        return 1 << len(self._facts) - 1

    def of_states(self, wanted: Iterable[int], unwanted: Iterable[int], *, at_end: bool) -> Formula:
        """A formula that holds in some states and fails in some others."""
        on, off = np.zeros((2, len(self._automaton), 1), bool)  # as edges of a single class
        on[list(wanted)] = off[list(unwanted)] = True
        return self._cover(on, off, (), at_end=at_end)

    def of_edges(
        self, wanted: Collection[Edge], unwanted: Iterable[Edge], *, once: bool
    ) -> Formula:
        """The same for the edge taken at p. With `once`, it is right until it first holds."""
        on, off = np.zeros((2, len(self._automaton), len(self._automaton.classes)), bool)
        for flags, edges in ((on, wanted), (off, unwanted)):
            for edge in edges:
                flags[edge] = True
        return self._cover(on, off, wanted if once else (), at_end=False)

    def _cover(self, on: Flags, off: Flags, avoided: Collection[Edge], *, at_end: bool) -> Formula:
        """A disjunction of rules that holds on the edges `on`, and on none of the edges `off`.

        Both are [state, class]. A rule is a few facts, which tell the state, and a test of the
        symbol. Each takes a state that is not yet covered, and as many others as it greedily can.
        """
        reached, holds = self._literals(avoided)
        fails = np.roll(holds, len(self._facts), axis=1)
        on, off, rules = on & reached[:, None], off & reached[:, None], []
        while on.any():
            state = int(on.any(1).argmax())
            chosen = self._rule(holds[state], holds[on.any(1)], fails[off[:, on[state]].any(1)])
            refused = off[~np.any(fails[:, chosen], 1)].any(0)
            covered = on & holds[:, chosen].all(1)[:, None] & ~refused
            passed, failed = (np.flatnonzero(flags).tolist() for flags in (covered.any(0), refused))
            symbol = one_of(self._automaton, passed, failed)
            parts = [symbol, *(self._literal(index, at_end) for index in sorted(chosen))]
            rules.append(all_of(part for part in parts if part is not TRUE))
            on &= ~covered
            self._budget.spend(holds.size // 200)
        return any_of(rules)

    def _rule(self, usable: Flags, wanted: Flags, unwanted: Flags) -> list[int]:
        """Literals of which each unwanted state surely fails one."""
        merit = usable * wanted.sum(0) / np.tile(self._sizes, 2)
        chosen: list[int] = []
        while len(left := unwanted[~unwanted[:, chosen].any(1)]):
            gains = merit * left.sum(0) ** 2
            assert gains.any(), "the facts tell every two states apart"
            chosen.append(int(gains.argmax()))
        for literal in sorted(chosen, key=merit.__getitem__):
            if unwanted[:, (others := [c for c in chosen if c != literal])].any(1).all():
                chosen = others
        return chosen

    def _literal(self, index: int, at_end: bool) -> Formula:
        negated, place = divmod(index, len(self._facts))
        formula = self._facts[place][at_end]
        return opposite(formula) if negated else formula

    def _literals(self, avoided: Collection[Edge]) -> tuple[Flags, Any]:
        """On paths without some edges: the states reached, and [state, fact or its negation]."""
        automaton, latches = self._automaton, self._latches
        may_be: dict[int, tuple[int, int]] = {0: (0, latches)}  # true, and false
        pending = [0]
        while pending:
            state = heappop(pending)
            while pending and pending[0] == state:
                heappop(pending)
            true, false = may_be[state]
            self._budget.spend(len(automaton.classes))
            for letter, target in enumerate(automaton.moves[state]):
                if target in automaton.live and (state, letter) not in avoided:
                    taken, old = self._set_by.get((state, letter), 0), may_be.get(target, (0, 0))
                    new = old[0] | true | taken, old[1] | (false & ~taken)
                    if new != old or target not in may_be:
                        may_be[target] = new
                        heappush(pending, target)
        size, rows = len(self._facts), []
        for state in range(len(automaton)):
            true, false = may_be.get(state, (0, 0))
            surely = self._true[state] | latches & ~false, self._false[state] | latches & ~true
            rows.append(surely[0] | surely[1] << size)
        return np.isin(range(len(automaton)), list(may_be)), _unpacked(rows, 2 * size)


def _unpacked(rows: Sequence[int], width: int) -> Any:
    packed = b"".join(row.to_bytes(width // 8 + 1, "little") for row in rows)
    bits = np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little")
    return bits.reshape(len(rows), -1)[:, :width].astype(bool)
