"""How a hypothesis starts once a prefix stands before it: names and "I" keep their capital.

A name is a word that the file mostly capitalises in mid-sentence, one that a second capitalised
word follows, or one that the file never has in lower case and whose ending is not a common word's.
"""
# ruff: noqa: SIM905

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

from fologic.errors import FologicError, require
from fologic.probes.negation.pairs import GoldPair

_EVIDENCE_ROWS = 5000
_WORD = re.compile(r"\w+")
_MID_SENTENCE_WORD = re.compile(r"(?<=[a-z,] )\w+")
_COMMON_ENDINGS = ("ing", "tion", "ment", "ness", "ally", "arly", "tely", "ously")
_NAME_ENTITIES = frozenset("PERSON NORP FAC ORG GPE LOC PRODUCT EVENT WORK_OF_ART LANGUAGE".split())

_NEVER_NAMES = frozenset(
    """A An The This That These Those There Here He She It We They You His Her Its Our Their Your
    My Some Someone Somebody Something No None Nobody Nothing Not All Any Anyone Each Every Everyone
    Everybody Everything Both Many Most Much More Few Several Other Others Another One Two Three
    Four Five Six Seven Eight Nine Ten In On At By For From To With Without Of As After Before
    During If When While Because Since Although And But Or So What Who Only Even However Meanwhile
    Oh Yes People Men Women Children""".split()
)
_SELDOM_NAMES = frozenset(
    """adult animal baby bird boy car cat child dog family friend girl group guy horse human kid
    lady man old person player student team water woman worker young""".split()
)


class Capitals:
    """Tells names from other words by how the rows write them in the middle of a sentence.

    With `spacy`, the name of a spaCy pipeline, its entity recogniser decides instead.
    """

    def __init__(self, rows: Sequence[GoldPair], *, spacy: str | None = None) -> None:
        self._rows = rows
        self._spacy = _pipeline(spacy) if spacy else None
        self._is_name = cache(self._usually_a_name)

    def after_prefix(self, rows: Sequence[GoldPair]) -> list[str]:
        """Each hypothesis, with its first letter in lower case unless that is a name's."""
        texts = [row.hypothesis for row in rows]
        if self._spacy:
            # Numbers and dates are entities too, but "Two" is no name.
            names = [
                _always_kept(_first_word(parsed.text)) or parsed[0].ent_type_ in _NAME_ENTITIES
                for parsed in self._spacy.pipe(texts)
            ]
        else:
            names = [
                text.partition(" ")[0] not in _NEVER_NAMES and self._starts_with_name(row)
                for text, row in zip(texts, rows, strict=True)
            ]
        return [t if name else t[0].lower() + t[1:] for t, name in zip(texts, names, strict=True)]

    def _starts_with_name(self, row: GoldPair) -> bool:
        word = _first_word(row.hypothesis)
        if word in _NEVER_NAMES or _always_kept(word):
            return word not in _NEVER_NAMES
        rest = row.hypothesis[len(word) + 1 :]
        if rest[:1].isupper() and _first_word(rest) != "I":  # "New York"
            return True
        if word in row.premise and word in _MID_SENTENCE_WORD.findall(row.premise):
            return True
        return self._is_name(word)

    def _usually_a_name(self, word: str) -> bool:
        lower = word.lower()
        stem = lower.removesuffix("s")
        if lower in _SELDOM_NAMES or stem in _SELDOM_NAMES:
            return False
        if self._counts[word] or self._counts[lower]:
            return self._counts[word] > self._counts[lower]
        return not (
            self._counts[stem] or self._counts[f"{lower}s"] or stem.endswith(_COMMON_ENDINGS)
        )

    @cached_property
    def _counts(self) -> Counter[str]:
        sample = self._rows[:: len(self._rows) // _EVIDENCE_ROWS + 1]
        texts = {text for row in sample for text in (row.premise, row.hypothesis)}
        return Counter(_MID_SENTENCE_WORD.findall("\n".join(texts)))


def _pipeline(name: str) -> Any:
    require("spacy", extra="spacy")
    import spacy

    try:
        return spacy.load(name, exclude=["parser", "lemmatizer"])
    except OSError:
        raise FologicError(
            f"spaCy has no pipeline {name}; run python -m spacy download en_core_web_sm"
        ) from None


def _first_word(text: str) -> str:
    match = _WORD.match(text)
    return match[0] if match else ""


def _always_kept(word: str) -> bool:
    """True of "I", "NASA", "McCoy" and "X", and of capitals that lower case would lose, as "İ"."""
    first = word[:1]
    return first.lower().upper() != first or not (word == "A" or word[1:].islower())
