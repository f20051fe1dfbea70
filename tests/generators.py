"""Seeded random sentences and strings, for property tests."""

from itertools import product

from fologic import parse
from fologic.proofs.properties.random_sentence import random_sentence

__all__ = ["all_strings", "random_ordered", "random_pattern", "random_sentence", "random_string"]


def all_strings(alphabet, longest):
    return ["".join(s) for n in range(longest + 1) for s in product(alphabet, repeat=n)]


def random_string(rng, alphabet="abc", longest=8):
    return "".join(rng.choices(alphabet, k=rng.randint(0, longest)))


def random_ordered(rng, depth=3, *, causal=False):
    """A sentence over a, b and c with every form of order. It looks ahead only if it may."""

    def span(p):
        return rng.choice([f"<={p}", f"<={p}", f"<{p}", f"={p}-{rng.choice([1, 1, 2, 3])}"])

    def number(depth, p):
        q, kind = rng.choice("pqr"), rng.random()
        if kind < 0.1 and not causal:
            return f"#{q}[{bit(depth - 1, q)}]"
        if kind < 0.2 and depth > 0:
            return f"if({bit(depth - 1, p)}, {number(depth - 1, p)}, {rng.randint(-1, 2)})"
        if kind < 0.35:
            table = ", ".join(f"{s}: {rng.randint(-2, 3)}" for s in rng.sample("abc*", 2))
            return f"#{q}{rng.choice(['<=', '<'])}{p}[{bit(depth - 1, q)} : {{{table}}}]"
        return f"#{q}{span(p)}[{bit(depth - 1, q)}]"

    def comparison(side):
        relation, factor = rng.choice(["=", "!=", "<", "<=", ">", ">="]), rng.choice([1, 1, 2, 1.5])
        return f"{factor}*{side()} {relation} {rng.choice([side(), 0])} + {rng.randint(0, 2)}"

    def joined(left, right):
        return f"({left}) {rng.choice(['and', 'or', 'and not', '->', '<->'])} ({right})"

    def bit(depth, p):
        q, kind = rng.choice("pqr"), rng.random()
        if depth <= 0 or kind < 0.2:
            place = p + rng.choice(["", "", "", "-1", "-2"])
            atom = rng.choice(["Q_a", "Q_b", "Q_a", "Q_b", "Q_c", "Q_{a, c}", "MOD^1_2", "MOD^0_3"])
            return f"{atom}({place})"
        if kind < 0.55:
            return comparison(lambda: number(depth, p))
        if kind < 0.7:
            return f"({rng.choice(['exists', 'forall'])} {q}{span(p)}. {bit(depth - 1, q)})"
        return joined(bit(depth - 1, p), bit(depth - 1, p))

    def sentence(depth):
        word, kind = rng.choice(["exists", "forall"]), rng.random()
        if kind < 0.35:
            return comparison(lambda: f"#p[{bit(depth, 'p')}]")
        if kind < 0.75 or depth <= 1:
            return f"{word} p{rng.choice(['', '', '=last'])}. {bit(depth, 'p')}"
        if kind < 0.85 and not causal:
            return f"{word} p. exists q. {joined(bit(depth - 1, 'p'), bit(depth - 1, 'q'))}"
        return joined(sentence(depth - 1), sentence(depth - 1))

    return parse(sentence(depth))


def random_pattern(rng, depth=3, *, fancy=False):
    """Over a and b. A fancy one has classes, anchors, counted repeats and look-aheads too."""
    if depth <= 0:
        return rng.choice(
            [*"aabb", "[ab]", *["C", ".", "[^a]", r"\w", "^", "$", r"\Z", ""] * fancy]
        )
    left, right = (random_pattern(rng, depth - rng.randint(1, 2), fancy=fancy) for _ in range(2))
    forms = ["{}{}", "{}{}", "({}|{})", "({})*", "({})*", "({})?"]
    forms += ["({})+?", "({}){{1,2}}", "({}){{2,}}", "(?={}){}", "(?!{}){}"] * fancy
    return rng.choice(forms).format(left, right)
