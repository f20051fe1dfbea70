"""What each lemma claims, as the cases that it covers at one w.

The expected side of a case comes from the string itself, or from the reference evaluator.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import torch

from fologic import reference
from fologic.compiler.negation import OMEGA, pad
from fologic.logic.builders import count, exists, mod, symbol_at
from fologic.logic.classifier import Classifier, flipped
from fologic.logic.parser import parse
from fologic.logic.syntax import FALSE, TRUE, Formula, Variable, term
from fologic.proofs.lemmas.readings import LABEL_SYMBOLS, Repaired, Setting

ALPHABET = "abc"
PREDICATES = (symbol_at("a"), ~symbol_at("a"), mod(0, 2), mod(4, 2), TRUE)


def _one_of(predicate: str) -> Classifier:
    """In the form of Equation 4: E if exactly one position satisfies it, N if none, and else C."""
    counted = f"∃z. ∃^{{=z}}p.({predicate}) ∧ "
    return Classifier(*(parse(counted + chi) for chi in ("z = 1", "z = 0", "z > 1")))


CONSTANT = "T = E"
CLASSIFIERS = {
    CONSTANT: Classifier(TRUE, FALSE, FALSE),
    "T counts ¬Q_b": _one_of("¬Q_b(p)"),
    "T counts Q_b ∧ MOD^4_2": _one_of("Q_b(p) ∧ MOD^4_2(p)"),
}


class Instance(NamedTuple):
    size: tuple[int, int]  # the place of T in CLASSIFIERS, and |σ|
    text: str
    sentences: tuple[Formula, ...]  # one, or one for each label
    string: str  # what they read
    expected: tuple[bool, ...]


Claim = Callable[[type[Repaired], int], Iterator[Instance]]


@cache
def f(string: str, w: int) -> str:
    """Equation 2, by the kernel."""
    tokens, _ = pad(
        torch.tensor([[*map(ord, string)]], dtype=torch.int32), width=w, omega=ord(OMEGA)
    )
    return "".join(map(chr, tokens[0].tolist()))


@cache
def holds(sentence: Formula, string: str) -> bool:
    return reference.evaluate(sentence, string)


def says(classifier: Classifier, string: str, times: int = 0) -> tuple[bool, ...]:
    """The verdicts of T, flipped so many times."""
    return tuple(holds(classifier[flipped(x, times)], string) for x in range(3))


def strings(longest: int, alphabet: Sequence[str] = ALPHABET) -> Iterator[tuple[str, ...]]:
    """The paper's Σ*, which has no empty string."""
    for length in range(1, longest + 1):
        yield from product(alphabet, repeat=length)


def _texts(longest: int) -> Iterator[str]:
    return map("".join, strings(longest))


def _equations(reading: type[Repaired], w: int, prefixes: Sequence[str] = ()) -> Repaired:
    return reading(Setting(prefixes, w, separator=None))


def _settings(reading: type[Repaired], w: int) -> Iterator[tuple[str, Repaired, Classifier]]:
    """The constant classifier with each set of prefixes, and the others with the first."""
    pairs = [(prefixes, CONSTANT) for prefixes in reading.prefix_sets]
    pairs += [(reading.prefix_sets[0], name) for name in CLASSIFIERS if name != CONSTANT]
    for prefixes, name in pairs:
        yield f"{_set(prefixes)}; {name}", _equations(reading, w, prefixes), CLASSIFIERS[name]


def _set(prefixes: Sequence[Sequence[str]]) -> str:
    return f"N = {{{', '.join(map(''.join, prefixes))}}}"


class Decomposition(NamedTuple):
    premise: str
    run: tuple[str, ...]
    hypothesis: str

    @property
    def plain(self) -> str:
        return self.premise + self.hypothesis

    @property
    def negated(self) -> str:
        return self.premise + "".join(self.run) + self.hypothesis

    def __str__(self) -> str:
        return f"P, η, H = {self.premise}, {''.join(self.run) or 'ε'}, {self.hypothesis}"


def _rows(equations: Repaired, *, plain: bool = False) -> Iterator[Decomposition]:
    """Each row with |PH| < w, under each run that fits; and if `plain`, under none."""
    w = equations.w
    runs = [*[()] * plain, *strings(w - 2, [*map("".join, equations.prefixes)])]
    for text in _texts(w - 1):
        for cut, run in product(range(1, len(text)), runs):
            row = Decomposition(text[:cut] + (equations.separator or ""), run, text[cut:])
            fits = len(row.plain) < w and len(row.negated) <= w
            if fits and equations.admits(row.premise, row.hypothesis):
                yield row


def _size(string: str, phi: Classifier = CLASSIFIERS[CONSTANT]) -> tuple[int, int]:
    return [*CLASSIFIERS.values()].index(phi), len(string)


def lemma_1(reading: type[Repaired], w: int) -> Iterator[Instance]:
    for p in range(1, w + 1):
        sentence = _equations(reading, w).q(symbol_at("a", "p'"), term(p))
        for s in _texts(w):
            yield Instance(
                _size(s), f"Q′_a({p}); σ = {s}", (sentence,), f(s, w), (s[p - 1 : p] == "a",)
            )


def _counted(equations: Repaired, predicate: Formula, z: Variable | int) -> Formula:
    return equations.a(count(predicate).equals(z), equations.q)


def lemma_2(reading: type[Repaired], w: int) -> Iterator[Instance]:
    """As it is stated, z is bound on each side, and a count always exists."""
    for predicate in PREDICATES:
        sentence = exists("z", _counted(_equations(reading, w), predicate, Variable("z")))
        for s in _texts(w):
            yield Instance(_size(s), f"∃z.A({predicate}); σ = {s}", (sentence,), f(s, w), (True,))


def lemma_2_free(reading: type[Repaired], w: int) -> Iterator[Instance]:
    """As Lemma 3 uses it, with the same z on both sides."""
    for predicate, z in product(PREDICATES, range(w + 1)):
        sentence = _counted(_equations(reading, w), predicate, z)
        for s in _texts(w):
            expected = holds(count(predicate).equals(z), s)
            yield Instance(
                _size(s), f"A({predicate}), z = {z}; σ = {s}", (sentence,), f(s, w), (expected,)
            )


def lemma_3(reading: type[Repaired], w: int) -> Iterator[Instance]:
    equations = _equations(reading, w)
    for name, phi in CLASSIFIERS.items():
        sentences = tuple(equations.a(sentence, equations.q) for sentence in phi)
        for s in _texts(w):
            yield Instance(_size(s, phi), f"{name}; σ = {s}", sentences, f(s, w), says(phi, s))


def lemma_4(reading: type[Repaired], w: int) -> Iterator[Instance]:
    for prefixes, i, j in product(reading.prefix_sets, range(1, w + 1), range(1, w + 1)):
        if i < j:
            rho = _equations(reading, w, prefixes).rho(term(i), term(j))
            for s in _texts(w):
                if j <= len(s):
                    run = re.fullmatch(f"({'|'.join(prefixes)})+", s[i - 1 : j])
                    text = f"{_set(prefixes)}; ρ({i}, {j}); σ = {s}"
                    yield Instance(_size(s), text, (rho,), f(s, w), (bool(run),))


def lemma_5(reading: type[Repaired], w: int) -> Iterator[Instance]:
    for name, equations, phi in _settings(reading, w):
        sentences = tuple(equations.f1(phi, x) for x in range(3))
        for s in _texts(w):
            if Repaired.admits(equations, s, ""):
                yield Instance(_size(s, phi), f"{name}; σ = {s}", sentences, f(s, w), says(phi, s))


def lemma_6(reading: type[Repaired], w: int) -> Iterator[Instance]:
    for name, equations, phi in _settings(reading, w):
        shifted: dict[tuple[int, int], tuple[Formula, ...]] = {}
        for row in _rows(equations):
            s = row.negated
            i, j = len(row.premise) + 1, len(s) - len(row.hypothesis)
            if (i, j) not in shifted:
                shifted[i, j] = tuple(equations.a(x, equations.beta(term(i), term(j))) for x in phi)
            yield Instance(
                _size(s, phi), f"{name}; {row}", shifted[i, j], f(s, w), says(phi, row.plain)
            )


def lemma_7(reading: type[Repaired], w: int) -> Iterator[Instance]:
    for name, equations, phi in _settings(reading, w):
        sentences = tuple(equations.f2(phi, x) for x in range(3))
        for row in _rows(equations):
            s, expected = row.negated, says(phi, row.plain, len(row.run))
            yield Instance(_size(s, phi), f"{name}; {row}", sentences, f(s, w), expected)


def lemma_8(reading: type[Repaired], w: int) -> Iterator[Instance]:
    for name, equations, phi in _settings(reading, w):
        old, new = equations.s(phi), equations.s_prime(phi)
        for row, x in product(_rows(equations, plain=True), range(3)):
            s, label = row.negated, LABEL_SYMBOLS[x]
            string = f(s, w) + LABEL_SYMBOLS[flipped(x, len(row.run))]
            expected = holds(old, row.plain + label)
            yield Instance(
                _size(s, phi), f"{name}; {row}; L = {label}", (new,), string, (expected,)
            )


def theorem(reading: type[Repaired], w: int) -> Iterator[Instance]:
    """T′(f(PηH)) = Gⁿ(T(PH)), with and without a separator, and with and without f."""
    for separator, padded, (name, phi) in product([None, "|"], [True, False], CLASSIFIERS.items()):
        equations = reading(Setting(reading.prefix_sets[0], w, separator, padded))
        sentences = tuple(equations.f(phi, x) for x in range(3))
        for row in _rows(equations, plain=True):
            s, expected = row.negated, says(phi, row.plain, len(row.run))
            text = f"{_set(equations.prefixes)}; {name}; {row}{'' if padded else '; without f'}"
            yield Instance(_size(s, phi), text, sentences, f(s, w) if padded else s, expected)


THEOREM = "Theorem 1"
CLAIMS: dict[str, Claim] = {
    "Lemma 1": lemma_1,
    "Lemma 2": lemma_2,
    "Lemma 2, z free": lemma_2_free,
    "Lemma 3": lemma_3,
    "Lemma 4": lemma_4,
    "Lemma 5": lemma_5,
    "Lemma 6": lemma_6,
    "Lemma 7": lemma_7,
    "Lemma 8": lemma_8,
    THEOREM: theorem,
}
