"""Counts of literals, from which an answer can often be guessed with no search."""

from collections import Counter
from collections.abc import Iterable, Sequence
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


def with_even_signs(literals: Iterable[int], clauses: Sequence[Clause]) -> set[int]:
    """Those that occur as often as their negations do, by both counts, and are not stated."""
    plain, given = sign_counts(clauses)
    even = (v for v in literals if plain[v] == plain[-v] and given[v] == given[-v])
    return {v for v in even if (v,) not in clauses}
