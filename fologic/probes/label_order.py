"""Matching a model's outputs to the labels of a task."""

import re
from collections.abc import Iterable, Sequence

from fologic.errors import FologicError

_OUTPUT_NUMBER = re.compile(r"(?:label_)?(\d)(?:\.0)?")


def meaning(word: str, labels: Sequence[str]) -> str:
    """The label that `word` is, or starts like: "ENTAILS" and "e" are both entailment."""
    word = re.sub(r"^no[nt][-_ ]?(?=entail)", "not_", word.strip().lower())
    alike = [label for label in labels if word and label.startswith(word[:6])]
    return alike[0] if word not in labels and (len(alike) == 1 or (alike and word == "n")) else word


def label_of(
    answer: object, labels: Sequence[str], order: Sequence[str] | None, *, option: str
) -> int:
    """The place in `labels` of what a model said. `option` shows how to give an `order`."""
    name = meaning(str(answer), labels)
    if number := _OUTPUT_NUMBER.fullmatch(name):
        if order is None:
            raise FologicError(
                f"the model gave the label {answer!r:.60}, and models number their classes in "
                f"different ways; say what the numbers mean, as in {option}"
            )
        name = dict(enumerate(order)).get(int(number[1]), name)
    if name not in labels:
        raise FologicError(
            f"the model gave the label {answer!r:.60}; it should give one of {', '.join(labels)}, "
            f"or a number from 0 with {option}"
        )
    return labels.index(name)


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
