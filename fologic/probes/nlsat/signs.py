"""Counts of literals, from which an answer can often be guessed with no search."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain, filterfalse
from typing import NamedTuple

from fologic.probes.nlsat.solver import Clause


class Hint(NamedTuple):
    """The first two vary widely, so they go in steps of a half and of one standard deviation."""

    imbalance: int = 0
    occurrences: int = 0  # of the query's variable, as the mean of both counts
    lead: int = 0  # of the query's occurrences over those of its negation
    lead_given_facts: int = 0


def sign_counts(clauses: Sequence[Clause]) -> tuple[Counter[int], Counter[int]]:
    """Each literal's occurrences: plainly, and given the facts.

    Given the facts, a clause that one satisfies does not count, and one it shortens counts twice.
    """
    plain = Counter(chain.from_iterable(clauses))
    if not (facts := {clause[0] for clause in clauses if len(clause) == 1}):
        return plain, plain
    left = [*filter(facts.isdisjoint, clauses)]
    shortened = filterfalse({-fact for fact in facts}.isdisjoint, left)
    return plain, Counter(chain(*left, *shortened))


def imbalance(counts: Counter[int]) -> int:
    """The sum over the variables of the difference between their two signs."""
    return sum([abs(counts[v] - counts[-v]) for v in {*map(abs, counts)}])


def hints(clauses: Sequence[Clause], literals: Sequence[int]) -> dict[int, Hint]:
    """Those of asking each literal or its negation, unless stated."""
    plain, given = sign_counts(clauses)
    deviation = math.sqrt(plain.total())
    found, own = {}, int(imbalance(plain) / (0.3 * deviation))
    for v in literals:
        if (v,) not in clauses:
            often = (plain[v] + plain[-v] + given[v] + given[-v]) / 2
            often = int(often * math.sqrt(len(literals)) / deviation)
            lead, later = plain[v] - plain[-v], given[v] - given[-v]
            found[v], found[-v] = Hint(own, often, lead, later), Hint(own, often, -lead, -later)
    return found
