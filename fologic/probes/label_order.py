"""Matching a model's outputs to the labels of a task."""

from collections.abc import Iterable, Sequence

from fologic.errors import FologicError


def meaning(word: str, labels: Sequence[str]) -> str:
    """The label that `word` is, or starts like: "ENTAILS" and "e" are both entailment."""
    word = word.strip().lower()
    alike = [label for label in labels if word and label.startswith(word[:6])]
    return alike[0] if len(alike) == 1 and word not in labels else word


def ordered_labels(order: Iterable[str], labels: Sequence[str]) -> list[str]:
    """The labels in the order in which a user names them."""
    words = order.split(",") if isinstance(order, str) and "," in order else order
    named = [meaning(str(word), labels) for word in words] if isinstance(words, Iterable) else []
    if sorted(named) != sorted(labels) or isinstance(order, set | frozenset | dict):
        raise FologicError(
            f"the label order must be a list that names each of {', '.join(labels)} once, "
            f"and is {order!r:.80}"
        )
    return named
