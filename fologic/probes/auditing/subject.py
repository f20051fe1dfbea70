"""What a loader of models is told, and what it gives."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from fologic.errors import FologicError
from fologic.logic.alphabet import AlphabetLike
from fologic.logic.classifier import SentencesLike
from fologic.sampling.audit.queries import Model
from fologic.sampling.audit.target import TargetLanguage


class Request(NamedTuple):
    language: SentencesLike
    alphabet: AlphabetLike
    words: bool
    label_order: Sequence[str] | None
    device: Any

    def target(self, own_alphabet: AlphabetLike = None, *, words: bool = False) -> TargetLanguage:
        """Over the user's alphabet, or else the model's."""
        alphabet = own_alphabet if self.alphabet is None else self.alphabet
        return TargetLanguage(self.language, alphabet, words=self.words or words)

    def refuse_label_order(self) -> None:
        if self.label_order is not None:
            raise FologicError("a label order is for a model with one output for each class")


class Subject(NamedTuple):
    model: Model
    target: TargetLanguage
    longest: int | None = None  # that the model says it reads
    threshold: float | None = None  # if its scores are known to be logits


def check_kind(is_classifier: bool, target: TargetLanguage) -> None:
    kinds = "two classes", "three classes"
    if is_classifier != (len(target.classes) > 2):
        raise FologicError(
            f"the model has {kinds[is_classifier]}, but the language has {kinds[not is_classifier]}"
        )


def check_known(unknown: int | None, ids: Sequence[int], string: str) -> None:
    """A model cannot be blamed for a string that its tokenizer has hidden from it."""
    if unknown in ids:
        raise FologicError(
            f"the model's tokenizer makes an unknown token of {string!r:.60}; give an alphabet "
            "that it knows, and if it needs spaces between the symbols, add --words"
        )
