"""How a task is put to a model that answers in words."""

from collections.abc import Sequence
from typing import NamedTuple

from fologic.errors import FologicError

Text = str | tuple[str, ...]  # a tuple has a text for each of a task's fields
LabelledText = tuple[Text, int]


class Prompt(NamedTuple):
    template: str
    answers: tuple[str, ...]  # for each label


class Task(NamedTuple):
    fields: tuple[str, ...]
    joined: str | None  # the template for a classifier; with none, it reads a pair
    text_to_text: Prompt
    decoder: Prompt  # one token an answer, so that none loses by its length


NLI = Task(
    fields=("premise", "hypothesis"),
    joined=None,
    text_to_text=Prompt(
        "Premise: {premise}\nHypothesis: {hypothesis}\nDoes the premise entail the hypothesis?",
        ("yes", "it is not possible to tell", "no"),
    ),
    decoder=Prompt(
        "Premise: {premise}\nHypothesis: {hypothesis}\n"
        "Given the premise, is the hypothesis true? Answer Yes, No or Maybe.",
        ("Yes", "Maybe", "No"),
    ),
)


def checked_template(template: object, fields: Sequence[str]) -> str:
    """Only the last field is needed: a model may be shown the hypothesis alone."""
    slots, rest = [f"{{{field}}}" for field in fields], str(template)
    for slot in slots:
        rest = rest.replace(slot, "", 1)
    if not isinstance(template, str) or slots[-1] not in template or {*"{}"} & {*rest}:
        raise FologicError(
            f"the template {template!r} should have {' and '.join(slots)}, "
            "once each, and no other braces"
        )
    return template


def checked_answers(answers: object, labels: Sequence[str]) -> tuple[str, ...]:
    words = answers if isinstance(answers, list | tuple) else []
    words = [word.strip() for word in words if isinstance(word, str) and word.strip()]
    if not len(words) == len({*words}) == len(labels):
        raise FologicError(
            f"the answers should be {len(labels)} different texts, for {', '.join(labels)} in "
            f"that order, and are {answers!r:.80}"
        )
    return tuple(words)
