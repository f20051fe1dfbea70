"""Counts of literals, from which an answer can often be guessed with no search."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain, filterfalse

from fologic.probes.nlsat.solver import Clause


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


def unrevealing(literals: Sequence[int], clauses: Sequence[Clause]) -> set[int]:
    """Of a literal for each variable, those whose counts give no hint of whether they follow.

    They are not stated, occur as often as their negations by both counts, and are neither rare,
    as those left open tend to be, nor common.
    """
    plain, given = sign_counts(clauses)
    usual = plain.total() / len(literals) / 2
    spread = max(0.5, math.sqrt(usual) / 2)
    even = (v for v in literals if plain[v] == plain[-v] and given[v] == given[-v])
    return {v for v in even if abs(plain[v] - usual) <= spread and (v,) not in clauses}
