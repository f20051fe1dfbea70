"""Slow, obvious versions of the solver and the parser, which share nothing with the package."""

import re
from itertools import product


def models(clauses, variables):
    for signs in product((1, -1), repeat=variables):
        literals = {sign * v for v, sign in enumerate(signs, 1)}
        if all(literals.intersection(clause) for clause in clauses):
            yield literals


def answer(clauses, variables, query=None):
    if query is None:
        return "yes" if any(True for _ in models(clauses, variables)) else "no"
    values = {query in model for model in models(clauses, variables)}
    return {(True,): "true", (False,): "false", (False, True): "unknown"}[tuple(sorted(values))]


def answer_about_one(meta):
    """No clause links two people, so only the asked person's copy of the variables matters."""
    size = meta["variables"]
    start = (abs(meta["query"]) - 1) // size * size

    def own(v):
        return v - start if v > 0 else v + start

    clauses = [[*map(own, c)] for c in meta["clauses"] if start < abs(c[0]) <= start + size]
    return answer(clauses, size, own(meta["query"]))


def read(text, atoms):
    """The clauses of generated English, as sets, numbered by `atoms`."""
    names = list(dict.fromkeys(atom.split()[0] for atom in atoms))

    def literal(phrase):
        atom = re.sub(r"\bnot? ", "", phrase)
        return (atoms.index(atom) + 1) * (1 if atom == phrase else -1)

    for sentence in text.lower().removesuffix(".").split(". "):
        first = sentence.split()[0]
        if sentence.startswith("if someone") or " people are " in sentence:
            words = re.sub("^(if someone is|all) ", "", sentence)
            *conditions, conclusion = re.split(" and |, | then they are | people are ", words)
            for name in names:
                denied = {-literal(f"{name} is {phrase}") for phrase in conditions}
                yield denied | {literal(f"{name} is {conclusion}")}
        elif first == "if":
            *conditions, conclusion = re.split(" and | then ", sentence[3:])
            yield {*(-literal(phrase) for phrase in conditions), literal(conclusion)}
        elif first == "there":
            yield {literal(sentence.removeprefix("there is "))}
        elif first in names:
            options = sentence.split(" is ")[1].removeprefix("either ").split(" or ")
            yield {literal(f"{first} is {option}") for option in options}
        else:
            *conditions, conclusion = re.split(" who is | and | is ", sentence)[1:]
            if first in ("every", "no"):
                noun = sentence.split()[1]
                conditions.append(f"an {noun}" if noun[0] in "aeiou" else f"a {noun}")
            sign = -1 if first in ("no", "nobody") else 1
            for name in names:
                denied = {-literal(f"{name} is {phrase}") for phrase in conditions}
                yield denied | {sign * literal(f"{name} is {conclusion}")}
