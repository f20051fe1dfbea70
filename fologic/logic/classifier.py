"""A three-way NLI classifier, as three sentences."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from fologic.data.files import PathLike, read_text, writing
from fologic.errors import FologicError
from fologic.logic.syntax import Formula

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


class Classifier(NamedTuple):
    """Exactly one of the sentences should hold of each string. Its index is the label."""

    entailment: Formula
    neutral: Formula
    contradiction: Formula

    @classmethod
    def parse(cls, text: str, *, source: str | None = None) -> "Classifier":
        from fologic.logic.parser import parse_definitions

        sentences = parse_definitions(text, source=source)
        if missing := [label for label in LABELS if label not in sentences]:
            raise FologicError(
                f"{source or 'the text'} is not a classifier: it defines no sentence "
                f"{' or '.join(missing)}; write let {missing[0]} := ...;"
            )
        return cls(*(sentences[label] for label in LABELS))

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
        from fologic.logic.printer import show_definitions

        return show_definitions(self._asdict())
