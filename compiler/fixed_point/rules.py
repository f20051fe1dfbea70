"""Shortening a one-layer encoder's sentence to a few rules.

Its truth depends only on the attention's comparisons, and few of those matter. So rules over them
are learnt from examples. The checker then proves the rules equal to the sentence at all lengths,
or gives one more example to learn from.
"""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from fologic.batch.rows import Array
from fologic.checker import witness
from fologic.circuit import normalize, to_circuits, to_formulas
from fologic.circuit.evaluator import compile_circuits
from fologic.circuit.nodes import Choice, Gate, Negation, Positive, Wire, Zero
from fologic.circuit.stages import gates_of
from fologic.deadline import Deadline, check_deadline
from fologic.errors import LimitError
from fologic.logic.syntax import Formula, all_of, any_of

_EXAMPLES = 2000
_MOST_ROUNDS = 30


def as_rules(
    sentences: Sequence[Formula], alphabet: Sequence[str], period: int, timeout: float
) -> list[Formula] | None:
    """Equivalent disjunctions of conjunctions, or None if there is no proof of any in time."""
    try:
        with Deadline(timeout).enforced() as deadline:
            rules = _learnt(sentences, alphabet, period, deadline)
    except LimitError:
        return None
    return rules and [normalize(rule) for rule in rules]


def _learnt(
    sentences: Sequence[Formula], alphabet: Sequence[str], period: int, deadline: Deadline
) -> list[Formula] | None:
    circuits = to_circuits(sentences)
    atoms = _comparisons_of_counts(circuits)
    if not atoms:
        return None
    wires = [*atoms, *map(Negation, atoms)]
    literals = to_formulas(wires)
    check_deadline()
    observe = compile_circuits([*wires, *circuits])
    seen = dict.fromkeys(map(observe, _examples(alphabet, period)))
    for _ in range(_MOST_ROUNDS):
        table, verdicts = np.split(np.array(list(seen), bool), [len(literals)], axis=1)
        guesses = [
            any_of(all_of(literals[i] for i in rule) for rule in _cover(table, wanted))
            for wanted in verdicts.T
        ]
        differ = any_of(
            ~guess.iff(true) for guess, true in zip(guesses, to_formulas(circuits), strict=True)
        )
        if (found := witness(differ, timeout=deadline.check())) is None:
            return guesses
        seen[observe(found.tokens())] = None
    return None


def _comparisons_of_counts(circuits: Sequence[Wire]) -> list[Gate]:
    """The comparisons that read no choice."""
    choosing: set[Wire] = set()
    for gate in (gates := gates_of(circuits)):
        if isinstance(gate, Choice) or not choosing.isdisjoint(gate.children):
            choosing.add(gate)
    return [gate for gate in gates if isinstance(gate, Positive | Zero) and gate not in choosing]


def _examples(alphabet: Sequence[str], period: int) -> Iterator[list[str]]:
    """Strings of many lengths, with their symbols in many proportions."""
    rng = random.Random(0)
    for _ in range(_EXAMPLES):
        check_deadline()
        string = [""] * int(200 ** rng.random() - 1)
        for offset in range(period):
            shares = [rng.random() ** 3 for _ in alphabet]
            string[offset::period] = rng.choices(alphabet, shares, k=len(string[offset::period]))
        yield string


def _cover(table: Array, wanted: Array) -> list[list[int]]:
    """Lists of columns, such that the rows where all of some list hold are the wanted ones."""
    rules: list[list[int]] = []

    def covered(rules: list[list[int]]) -> Array:
        return np.any([np.zeros_like(wanted), *(table[:, rule].all(1) for rule in rules)], 0)

    while (missing := wanted & ~covered(rules)).any():
        check_deadline()
        rules.append(_rule(table[missing], table[~wanted]))
    for rule in rules[::-1]:
        check_deadline()
        if (covered(others := [other for other in rules if other is not rule]) == wanted).all():
            rules = others
    return rules


def _rule(good: Array, bad: Array) -> list[int]:
    """Columns that hold together in many good rows and in no bad one, by Quinlan's FOIL gain."""
    rule: list[int] = []
    while len(left := bad[bad[:, rule].all(1)]):
        kept, admitted = good.sum(0), left.sum(0)
        purity = np.maximum(kept, 1) / np.maximum(kept + admitted, 1)
        gain = kept * np.log(purity * (len(good) + len(left)) / len(good))
        rule.append(int(np.where((kept > 0) & (admitted < len(left)), gain, -np.inf).argmax()))
        good = good[good[:, rule[-1]]]
    for column in rule[:]:
        if not bad[:, (others := [other for other in rule if other != column])].all(1).any():
            rule = others
    return rule
