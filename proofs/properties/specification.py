"""What Theorem 1 says of one string. Nothing here is shared with T′, not even the normal form."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from fologic import reference
from fologic.compiler.negation import Construction
from fologic.logic.classifier import Classifier

String = tuple[str, ...]


class Expected(NamedTuple):
    prefixes: int  # in the run
    verdicts: list[bool]  # one for each label


def cancel(string: String, construction: Construction) -> tuple[String, int]:
    """Read the string as PηH, where η is a run of n prefixes, and give PH and n."""

    def prefix_at(index: int) -> Sequence[str]:
        return next((p for p in construction.prefixes if string[index : index + len(p)] == p), ())

    def ends_premise(index: int) -> bool:
        separator = construction.separator
        return bool(prefix_at(index)) if separator is None else string[index - 1] == separator

    start = stop = next(filter(ends_premise, range(1, len(string))), len(string))
    prefixes = 0
    while prefix := prefix_at(stop):
        stop, prefixes = stop + len(prefix), prefixes + 1
    return string[:start] + string[stop:], prefixes


def expect(string: String, classifier: Classifier, construction: Construction) -> Expected:
    """T′(f(PηH)) should be Gⁿ(T(PH))."""
    plain, prefixes = cancel(string, construction)
    return Expected(prefixes, _verdicts(classifier, plain)[:: (-1) ** prefixes])


@lru_cache(maxsize=1024)  # a row comes back at each depth, and for each engine
def _verdicts(classifier: Classifier, string: String) -> list[bool]:
    return [reference.evaluate(sentence, string) for sentence in classifier]
