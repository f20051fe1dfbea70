"""Runs of prefixes in running text: which wordings deny, and when a run denies all that follows."""

import re
from collections.abc import Iterable
from functools import lru_cache

from fologic.nli.prefixes import PrefixMatcher, spellings
from fologic.nli.tokens import tokenize
from fologic.probes.negation.statements import beyond_a_prefix

_AFFIRMING = re.compile(
    r"\s*it(( is|['’]s)( (also|indeed|really|certainly))? (true|the case|correct|a fact)"
    r"|( is not|['’]s not| isn['’]t) (false|untrue|incorrect)),? that,?\s*",
    re.IGNORECASE,
)
# A prefix after these words is denied with the rest: "he says it is false that ...".
_ENDS_IN_A_LINK = re.compile(r"(\b(and|or|nor|but|yet|so|while|because|also)|[^\w\s])\s*$", re.I)


class Control(str):
    """A prefix that the user says keeps the label."""

    __slots__ = ()


@lru_cache(256, typed=True)
def keeps_label(prefix: str) -> bool:
    """True of a control, and of "it is true that" and its like however they were given."""
    return isinstance(prefix, Control) or bool(_AFFIRMING.fullmatch(" ".join(prefix.split())))


class Wordings:
    """Finds runs of some wordings, with either apostrophe and with or without commas."""

    def __init__(self, wordings: Iterable[str]) -> None:
        spelled = spellings(map(without_comma, wordings))
        self._matcher = PrefixMatcher(spelled, comma=True)
        self._last_words = {tokenize(wording)[-1] for wording in spelled}
        self.starts = self._matcher.starts

    def cancel(self, text: str) -> tuple[str, int]:
        """The text after its run, and the run's length. A run that may cover less is left."""
        rest, count = self._matcher.cancel(text)
        if count and (beyond_a_prefix(rest) or self.has_another(rest)):
            return text, 0
        return rest, count

    def has_another(self, text: str) -> bool:
        """Whether a later clause has a prefix of its own, as in "a and it is false that b"."""
        if text.isascii() and not any(map(text.lower().__contains__, self._last_words)):
            return False  # nearly every row, and several times as quick as the search
        places = self._matcher.places(text)
        return any(_ENDS_IN_A_LINK.search(text, max(0, place - 16), place) for place in places)


def without_comma(wording: str) -> str:
    """A comma after "that" is optional in any case. After another word it may matter."""
    return re.sub(r"(?i)\b(that)\s*,\s*$", r"\1", wording)
