"""Sentences that have patterns in them."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache

from fologic.errors import FologicError
from fologic.logic.alphabet import Alphabet
from fologic.logic.dag import replaced
from fologic.logic.pattern import Pattern, patterns_in
from fologic.logic.syntax import Formula, Truth
from fologic.regular.automaton import Automaton
from fologic.regular.threads import automaton_of


def automata_of(sentences: Iterable[Formula], alphabet: Alphabet) -> dict[Pattern, Automaton]:
    return {
        pattern: automaton_of(pattern, alphabet.symbols, open=alphabet.open)
        for pattern in patterns_in(sentences)
    }


def given_verdicts(sentence: Formula, verdicts: Iterable[tuple[Pattern, bool]]) -> Formula:
    """What is left of a sentence on the strings to which its patterns give these verdicts."""
    truths = {pattern: Truth(bool(holds)) for pattern, holds in verdicts}
    return replaced([sentence], truths)[0]


def decider(sentence: Formula) -> Callable[[Sequence[str]], bool]:
    automata, left = _split(sentence)
    return lambda string: left(*(a.accepts(string) for a in automata)).decide(string)


def left_at_prefixes(sentence: Formula, string: Sequence[str]) -> list[Formula]:
    """What is left of the sentence on each prefix of the string."""
    automata, left = _split(sentence)
    return [*map(left, *(automaton.verdicts(string) for automaton in automata))]


@lru_cache(maxsize=64)
def _split(sentence: Formula) -> tuple[list[Automaton], Callable[..., Formula]]:
    automata = automata_of([sentence], Alphabet.of(None, sentence))
    left = cache(lambda *verdicts: given_verdicts(sentence, zip(automata, verdicts, strict=True)))
    return list(automata.values()), left


def without_patterns(sentences: Sequence[Formula], alphabet: Alphabet) -> list[Formula]:
    """With a sentence in place of each pattern, for the back ends that only count."""
    if not (automata := automata_of(sentences, alphabet)):
        return list(sentences)
    from fologic.regular.expressibility import Expressibility

    parts = {}
    for pattern, automaton in automata.items():
        if (sentence := Expressibility(automaton).any_sentence) is None:
            raise FologicError(
                f"the pattern {pattern.text!r:.80} is in neither FOC[+;MOD] nor C-RASP, and no "
                "sentence with offsets or MOD was found for it; `fologic expressible` shows why"
            )
        parts[pattern] = sentence
    return replaced(sentences, parts)
