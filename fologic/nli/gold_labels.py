"""What the labels in a file of NLI rows mean."""

import re
from collections.abc import Sequence
from typing import Any

from fologic.data.columns import Chunk, plain, row_error
from fologic.data.files import PathLike
from fologic.errors import FologicError
from fologic.logic.classifier import LABELS

NOT_ENTAILED, NO_GOLD = "not_entailment", "no label"

_SPELLINGS = {
    "entailment": ("entailment", "e", "entails", "entailed"),
    "neutral": ("neutral", "n"),
    "contradiction": ("contradiction", "c", "contradictory", "contradicts"),
    NOT_ENTAILED: ("notentailment", "nonentailment", "noentailment", "notentailed"),
    NO_GOLD: ("", "none", "nan", "null", "hidden", "unlabeled", "unlabelled"),  # "-" is plain ""
}
_MEANINGS = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings}
_INTEGER = re.compile(r"\s*([-+]?\d{1,9})([.,]0*)?\s*")
_PLACEHOLDER = re.compile(r"(label|class)?\d+(\.0*)?")
_KNOWN = "entailment, neutral, contradiction or not_entailment"


class UnnamedLabelsError(FologicError):
    """The labels are 0 and 1, and nothing says what they mean."""


class GoldLabels:
    """Gives each label of one file its meaning: one of LABELS, NOT_ENTAILED or NO_GOLD."""

    def __init__(self, path: PathLike, label_names: Sequence[str] | None) -> None:
        self._path = path
        self._given = _checked(label_names)
        self._named: dict[int, str] = {}  # the integers so far that had a name
        self._unnamed: set[int] = set()  # and those that had none

    @property
    def in_doubt(self) -> bool:
        """Corpora of two classes differ on what 0 means, and only a 2 shows a third class."""
        return bool(self._unnamed) and 2 not in self._unnamed

    def check_settled(self) -> None:
        if self.in_doubt:
            raise UnnamedLabelsError(
                f"{self._path}: its labels are only {' and '.join(map(str, sorted(self._unnamed)))}"
                ", with no names, and corpora of two classes differ on which is entailment. Say "
                "what they mean: --label-names not_entailment,entailment for WNLI, "
                "--label-names entailment,not_entailment for RTE, or "
                f"--label-names {','.join(LABELS)} for rows of SNLI or MultiNLI "
                "(label_names= in Python)"
            )

    def meanings(self, chunk: Chunk) -> list[str]:
        spellings: list[Any] = list(map(str, chunk["label"]))
        if has_names := "label name" in chunk.values:
            spellings = list(zip(spellings, map(str, chunk["label name"]), strict=True))
        known = {}
        for spelling in dict.fromkeys(spellings):
            label, name = spelling if has_names else (spelling, "")
            try:
                known[spelling] = self._meaning(label, name, chunk.classes.get("label", ()))
            except FologicError as error:
                number = chunk.numbers[spellings.index(spelling)]
                raise row_error(self._path, number, str(error)) from None
        return list(map(known.__getitem__, spellings))

    def _meaning(self, label: str, name: str, classes: Sequence[str]) -> str:
        if integer := _INTEGER.fullmatch(label):
            return self._of_integer(int(integer[1]), name, classes)
        if (meaning := _MEANINGS.get(plain(label))) is None:
            raise _unknown(label)
        beside = _MEANINGS.get(plain(name), NO_GOLD)
        finer = {meaning, beside} in ({NOT_ENTAILED, LABELS[1]}, {NOT_ENTAILED, LABELS[2]})
        if beside not in (meaning, NO_GOLD) and not finer:
            raise FologicError(f"its label is {label!r}, but the name beside it is {name!r}")
        return meaning

    def _of_integer(self, label: int, name: str, classes: Sequence[str]) -> str:
        claims = {
            "in an earlier row": self._named.get(label),
            "by the name beside it": None
            if _MEANINGS.get(plain(name)) == NO_GOLD
            else self._own(name),
            "by the file's names": self._own(classes[label]) if 0 <= label < len(classes) else None,
            "by --label-names": self._given[label] if 0 <= label < len(self._given) else None,
        }
        said = {meaning: source for source, meaning in claims.items() if meaning}
        if len(said) > 1:
            conflict = ", but ".join(map(" ".join, said.items()))
            raise FologicError(f"the label {label} is {conflict}")
        if said:
            meaning = self._named[label] = next(iter(said))
        elif label == -1:
            return NO_GOLD
        elif self._given or not 0 <= label < len(classes or LABELS) or label >= len(LABELS):
            raise _unknown(str(label))
        else:
            self._unnamed.add(label)
            meaning = LABELS[label]
        if self._unnamed and not self._named.items() <= dict(enumerate(LABELS)).items():
            raise FologicError(
                f"the label {min(self._unnamed)} has no name in some row, and the file has its "
                "own order; name it, or give --label-names"
            )
        return meaning

    def _own(self, name: str) -> str | None:
        """What a file's own name for a label means, if it says anything."""
        meaning = _MEANINGS.get(plain(name))
        if meaning is None and not self._given and not _PLACEHOLDER.fullmatch(plain(name)):
            raise FologicError(
                f"the file names a label {name[:60]!r}, which is not {_KNOWN}; "
                "say what 0, 1, ... mean with --label-names"
            )
        return meaning


def is_label_word(text: str) -> bool:
    """A letter or a number could also be a column's name."""
    return len(word := plain(text)) > 1 and _MEANINGS.get(word, NO_GOLD) != NO_GOLD


def _unknown(label: str) -> FologicError:
    return FologicError(
        f"unknown label {label[:60]!r}; use {_KNOWN} (or e, n, c, or 0, 1, 2), and - or -1 for "
        "none. --label-names says what other integers mean"
    )


def _checked(names: Sequence[str] | None) -> list[str]:
    if names is None:
        return []
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise FologicError(f"label_names is a list such as {[*LABELS]}, not {names!r:.60}")
    for name in names:
        if not name.strip() or plain(name) not in _MEANINGS:
            raise FologicError(f"a label's name is {_KNOWN}, or - for none, but not {name!r:.60}")
    return [_MEANINGS[plain(name)] for name in names]
