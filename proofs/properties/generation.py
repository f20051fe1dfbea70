"""Random alphabets, prefix sets, classifiers and data sets.

A trial has up to 6 words, in an open or a closed alphabet that now and then has over 300 symbols;
up to 4 prefixes of up to 4 words; two random sentences that split the strings three ways; and a
width up to 18. Its data are rows at several depths, and jumbles of broken prefixes and separators.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from fologic.compiler.negation import Construction
from fologic.errors import FologicError
from fologic.logic.builders import count, mod, symbol_at
from fologic.logic.classifier import Classifier
from fologic.logic.syntax import Formula
from fologic.nli.prefixes import check_prefixes
from fologic.nli.tokens import SEPARATOR, tokenize
from fologic.proofs.properties.case import Case
from fologic.proofs.properties.random_sentence import random_sentence
from fologic.proofs.properties.specification import String

_WORDS = [*"abcdxyz7é'\"?$@-", "not", "is", "dog", "false"]
_FILLER = [f"w{number}" for number in range(300)]  # more symbols than a byte holds
_ROWS, _DEPTHS, _LOOSE_STRINGS = 12, 8, 16


@dataclass(frozen=True)
class Generator:
    """What is None here is drawn anew for each trial."""

    classifier: Classifier | None
    prefixes: Sequence[String] | None
    alphabet: String | None
    vocabulary: String  # the words to draw from, which may be none
    width: int | None
    padded: bool | None
    separated: bool | None
    engines: Sequence[str]
    fault: str | None
    seed: int

    def cases(self, trial: int) -> list[Case]:
        """A trial, once for each engine. It depends on nothing but the seed and its number."""
        rng = Random(f"{self.seed} {trial}")
        words = _some(rng, self.vocabulary or _WORDS, 6)
        prefixes = self.prefixes or _prefixes(rng, words)
        padded, separated = (
            rng.random() < 0.5 if given is None else given
            for given in (self.padded, self.separated)
        )
        width = self.width or rng.randint(1, 4) + rng.randint(0, 6 + 2 * max(map(len, prefixes)))
        construction = Construction(prefixes, width, SEPARATOR if separated else None, padded)
        symbols = list(dict.fromkeys(words + construction.symbols))
        strings = _strings(rng, construction, words, symbols)
        classifier = self.classifier or _classifier(rng, symbols, strings)
        alphabet = self.alphabet or _alphabet(rng, symbols)
        return [
            Case(classifier, construction, alphabet, engine, self.fault, strings)
            for engine in self.engines
        ]


def _some(rng: Random, items: Sequence[str], most: int) -> list[str]:
    return rng.sample(items, rng.randint(1, min(most, len(items))))


def _alphabet(rng: Random, symbols: list[str]) -> String | None:
    if rng.random() < 0.4:
        return None
    shuffled = rng.sample(symbols, len(symbols))
    return tuple(dict.fromkeys(_FILLER * (rng.random() < 0.1) + shuffled))


def _prefixes(rng: Random, words: list[str]) -> list[String]:
    """Up to four prefixes that meet condition (N)."""
    words = [word for word in words if tokenize(word) == [word]] or ["not"]
    prefixes: list[String] = []
    tries = rng.randint(1, 4)
    while tries > 0 or not prefixes:
        tries -= 1
        prefix = tuple(rng.choices(words, k=rng.randint(1, 4)))
        with suppress(FologicError):
            check_prefixes([*prefixes, prefix])
            prefixes.append(prefix)
    return prefixes


def _strings(
    rng: Random, construction: Construction, words: list[str], symbols: list[str]
) -> list[String]:
    """Rows PηH from depth 0 to the deepest that fits; then jumbles of prefixes and their parts."""
    width, prefixes = construction.width, construction.prefixes
    joint = [] if construction.separator is None else [construction.separator]
    strings = []
    for _ in range(_ROWS):
        premise, hypothesis = (rng.choices(words, k=rng.randint(0, width // 3)) for _ in range(2))
        run: list[str] = []
        ends = []
        while len(premise) + len(joint) + len(run) + len(hypothesis) <= width:
            ends.append(len(run))
            run += rng.choice(prefixes)
        if len(ends) > _DEPTHS:
            ends = [0, *rng.sample(ends, _DEPTHS - 2), ends[-1]]
        strings += [(*premise, *joint, *run[:end], *hypothesis) for end in ends]
    broken = [part for prefix in prefixes for part in (prefix[1:], prefix[:-1])]
    pieces = [*prefixes, *prefixes, *broken, joint, *([symbol] for symbol in symbols)]
    for _ in range(_LOOSE_STRINGS):
        jumble = [
            token for piece in rng.choices(pieces, k=rng.randint(0, width)) for token in piece
        ]
        strings.append(tuple(jumble[:width]))
    return list(dict.fromkeys(strings))


def _classifier(rng: Random, symbols: list[str], strings: list[String]) -> Classifier:
    """Exactly one label for every string, split by two sentences."""
    first, second = (_telling_sentence(rng, symbols, strings) for _ in range(2))
    return Classifier(*rng.sample([first, ~first & second, ~first & ~second], 3))


def _telling_sentence(rng: Random, symbols: list[str], strings: list[String]) -> Formula:
    """A sentence that tells some of the strings apart, if a few draws find one."""
    for _ in range(8):
        sentence = random_sentence(rng, 2, symbols, moduli=(2, 3, 4, 5))
        if rng.random() < 0.5:
            # Deleting the run moves what follows it, which only MOD can see.
            atoms = symbol_at(rng.choice(symbols)), mod(rng.randrange(5), rng.randint(2, 5))
            left, right = (rng.choice([atom, ~atom]) for atom in atoms)
            sentence = sentence.iff(count(left & right) > rng.randrange(2))
        if len(set(map(sentence.decide, strings))) > 1:
            break
    return sentence
