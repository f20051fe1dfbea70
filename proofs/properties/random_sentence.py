"""Seeded random sentences."""

from collections.abc import Sequence
from fractions import Fraction
from random import Random

from fologic.logic import builders, syntax
from fologic.logic.syntax import Formula, Rational, Term

_COEFFICIENTS: list[Rational] = [1, 1, 1, -1, -1, 2, -2, 3, Fraction(1, 2), Fraction(-2, 3)]
_CONSTANTS: list[Rational] = [0, 0, 1, 2, -1, Fraction(1, 2)]


def random_sentence(
    rng: Random, depth: int = 3, symbols: Sequence[str] = "ab", moduli: Sequence[int] = (2, 3, 4)
) -> Formula:
    """Uses the whole notation: both sorts of quantifier, shadowing, choices and tables."""

    def atom(depth: int, positions: list[str], counts: list[str]) -> Term:
        kind = rng.random()
        if counts and kind < 0.45:
            return syntax.Variable(rng.choice(counts))
        if depth <= 0 or kind < 0.6:
            if rng.random() < 0.8:
                return builders.count(rng.choice(symbols))
            table = syntax.weights({s: rng.randint(-2, 3) for s in symbols}, rng.randint(-1, 1))
            return syntax.Count("p", rng.choice([syntax.TRUE, predicate("p")]), table)
        if kind < 0.7:
            branches = [term(depth - 1, positions, counts) for _ in range(2)]
            return builders.if_then_else(formula(depth - 1, positions, counts), *branches)
        p = rng.choice("pq")
        return builders.count(formula(depth - 1, [*positions, p, p], counts), p)

    def term(depth: int, positions: list[str], counts: list[str]) -> Term:
        terms = [
            (rng.choice(_COEFFICIENTS), atom(depth, positions, counts))
            for _ in range(rng.choice([0, 1, 1, 2]))
        ]
        return syntax.add(terms, rng.choice(_CONSTANTS))

    def predicate(p: str) -> Formula:
        if rng.random() < 0.6:
            return builders.symbol_at(rng.choice(symbols), p)
        return builders.mod(rng.randint(0, 4), rng.choice(moduli), p)

    def formula(depth: int, positions: list[str], counts: list[str]) -> Formula:
        kind = rng.random()
        if depth <= 0 or kind < 0.2:
            if positions and rng.random() < 0.7:
                return predicate(rng.choice(positions))
            side = atom(depth, positions, counts)
            return syntax.Compare(rng.choice("=≠<≤>≥"), side, term(depth, positions, counts))
        quantifier = rng.choice([builders.exists, builders.forall])
        if kind < 0.42:
            names = rng.sample("xyz", rng.choice([1, 1, 2]))
            return quantifier(" ".join(names), formula(depth - 1, positions, [*counts, *names]))
        if kind < 0.5:
            p = rng.choice("pq")
            return quantifier(p, formula(depth - 1, [*positions, p], counts))
        left, right = (formula(depth - 1, positions, counts) for _ in range(2))
        return rng.choice(
            [left & right, left | right, left & ~right, left.implies(right), left.iff(right)]
        )

    return formula(depth, [], [])
