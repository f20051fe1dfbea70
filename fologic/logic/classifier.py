"""A three-way NLI classifier, as three sentences."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from fologic.data.files import PathLike, read_text, writing
from fologic.errors import FologicError
from fologic.logic.parser import as_formula, parse_definitions, parse_either
from fologic.logic.printer import show_definitions
from fologic.logic.syntax import Formula, FormulaLike, any_of

LABELS = ("entailment", "neutral", "contradiction")


def flipped(label: Any, times: Any = 1) -> Any:
    """The paper's G, `times` times: it swaps entailment and contradiction.

    Both arguments are ints, or arrays or tensors of them.
    """
    return label + (times % 2) * (2 - 2 * label)


def describe_labels(verdicts: Sequence[Any]) -> str:
    """What is wrong with three verdicts of which not exactly one is true."""
    names = [name for name, verdict in zip(LABELS, verdicts, strict=True) if verdict]
    return f"more than one label ({' and '.join(names)})" if names else "no label"


class _Sentences(NamedTuple):
    entailment: Formula
    neutral: Formula
    contradiction: Formula


class Classifier(_Sentences):
    """Exactly one of the sentences should hold of each string. Its index is the label."""

    def __new__(
        cls, entailment: FormulaLike, neutral: FormulaLike, contradiction: FormulaLike
    ) -> Self:
        return super().__new__(cls, *map(as_formula, (entailment, neutral, contradiction)))

    @classmethod
    def parse(cls, text: str, *, source: str | None = None) -> "Classifier":
        return _from_definitions(parse_definitions(text, source=source), source)

    @classmethod
    def load(cls, path: PathLike) -> "Classifier":
        return cls.parse(read_text(path), source=str(path))

    def save(self, path: PathLike) -> None:
        with writing(path) as file:
            file.write(f"{self}\n")

    def label(self, tokens: Sequence[str]) -> int:
        verdicts = [sentence.decide(tokens) for sentence in self]
        if sum(verdicts) != 1:
            text = tokens if isinstance(tokens, str) else " ".join(tokens)
            raise FologicError(f"the classifier gives {text!r} {describe_labels(verdicts)}")
        return verdicts.index(True)

    def __str__(self) -> str:
        return show_definitions(self._asdict())


ClassifierLike = Classifier | PathLike
SentencesLike = Formula | Classifier | str


def as_classifier(classifier: ClassifierLike) -> Classifier:
    """A classifier as it is, or from its text, or from the file at a path."""
    if isinstance(classifier, Classifier):
        return classifier
    if isinstance(classifier, str) and ":=" in classifier:
        return Classifier.parse(classifier)
    if isinstance(classifier, str | os.PathLike):
        return Classifier.load(classifier)
    raise FologicError(f"expected a Classifier, its text or its file, but found {classifier!r:.60}")


def sentence_or_classifier(
    given: SentencesLike, *, source: str | None = None
) -> Formula | Classifier:
    """Either as it is, or whichever a text holds."""
    if not isinstance(given, str):
        return given if isinstance(given, Classifier) else as_formula(given)
    found = parse_either(given, LABELS, source=source)
    return found if isinstance(found, Formula) else _from_definitions(found, source)


def as_sentences(given: SentencesLike) -> tuple[Formula, ...]:
    """The one sentence, or a classifier's three."""
    found = sentence_or_classifier(given)
    return found if isinstance(found, Classifier) else (found,)


def mislabelled(classifier: ClassifierLike) -> Formula:
    """A sentence that holds of the strings to which a classifier gives no label, or several."""
    a, b, c = as_classifier(classifier)
    return any_of([~any_of([a, b, c]), a & b, a & c, b & c])


def disagreement(first: SentencesLike, second: SentencesLike) -> Formula:
    """A sentence that holds of the strings on which two sentences, or two classifiers, differ."""
    left, right = as_sentences(first), as_sentences(second)
    if len(left) != len(right):
        raise FologicError("expected two sentences or two classifiers, but found one of each")
    return any_of(~one.iff(other) for one, other in zip(left, right, strict=True))


def _from_definitions(sentences: dict[str, Formula], source: str | None) -> Classifier:
    if missing := [label for label in LABELS if label not in sentences]:
        raise FologicError(
            f"{source or 'the text'} is not a classifier: it defines no sentence "
            f"{' or '.join(missing)}; write let {missing[0]} := ...;"
        )
    return Classifier(*(sentences[label] for label in LABELS))
