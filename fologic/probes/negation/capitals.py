"""How a hypothesis starts once a prefix stands before it: names and "I" keep their capital."""
# ruff: noqa: SIM905

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from fologic.errors import FologicError
from fologic.extras import require
from fologic.nli.records import Row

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

    def __init__(self, rows: Sequence[Row], *, spacy: str | None = None) -> None:
        self._rows = rows
        self._spacy = spacy

    def after_prefix(self, rows: Sequence[Row]) -> list[str]:
        """Each hypothesis, with its first letter in lower case unless that is a name's."""
        names = self._entities(rows) if self._spacy else map(self._starts_with_name, rows)
        return [
            text if name else text[0].lower() + text[1:]
            for (_, text, _, _, _), name in zip(rows, names, strict=True)
        ]

    def _starts_with_name(self, row: Row) -> bool:
        if row.hypothesis.partition(" ")[0] in _NEVER_NAMES:
            return False
        word = _first_word(row.hypothesis)
        if word in _NEVER_NAMES or _always_kept(word):
            return word not in _NEVER_NAMES
        following = _first_word(row.hypothesis[len(word) + 1 :])
        if following[:1].isupper() and following != "I":  # "New York"
            return True
        if word in row.premise and word in _MID_SENTENCE_WORD.findall(row.premise):
            return True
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

    def _entities(self, rows: Sequence[Row]) -> list[bool]:
        require("spacy", extra="spacy")
        import spacy

        try:
            pipeline = spacy.load(self._spacy, exclude=["parser", "lemmatizer"])
        except OSError:
            raise FologicError(
                f"spaCy has no pipeline {self._spacy}; run python -m spacy download en_core_web_sm"
            ) from None
        # Numbers and dates are entities too, but "Two" is no name.
        return [
            _always_kept(_first_word(text.text)) or text[0].ent_type_ in _NAME_ENTITIES
            for text in pipeline.pipe(row.hypothesis for row in rows)
        ]


def _first_word(text: str) -> str:
    match = _WORD.match(text)
    return match[0] if match else ""


def _always_kept(word: str) -> bool:
    """True of "I", "NASA", "McCoy" and "X", and of capitals that lower case would lose, as "İ"."""
    first = word[:1]
    return first.lower().upper() != first or not (word == "A" or word[1:].islower())
