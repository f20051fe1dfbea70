"""T′ around any NLI model: delete the run of prefixes, ask the model, and flip its label."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from fologic.data.files import PathLike
from fologic.errors import FologicError
from fologic.logic.classifier import LABELS, flipped
from fologic.nli.prefixes import DEFAULT_PREFIXES, PrefixMatcher, checked_texts

Pair = tuple[str, str]
Predictor = Callable[[list[Pair]], Iterable[Any]]

_LABEL_INDEX = {spelling: n for n, name in enumerate(LABELS) for spelling in (name, str(n))}


class NegationProof:
    """An NLI model that cancels negation prefixes, however many and in whatever order.

    `model` is a Hugging Face model's name or folder, which is loaded with `options` (see
    `load_model`), or a function from a list of (premise, hypothesis) to their labels.
    """

    def __init__(
        self,
        model: PathLike | Predictor,
        *,
        prefixes: Sequence[str] = DEFAULT_PREFIXES,
        **options: Any,
    ) -> None:
        self._matcher = PrefixMatcher(checked_texts(prefixes))
        if isinstance(model, str | os.PathLike):
            from fologic.probes.loading import load_model

            model = load_model(model, LABELS, **options).predict
        elif options:
            raise TypeError(f"{', '.join(options)} can only be given with a model's name")
        self._model: Predictor = model

    def predict(self, pairs: Iterable[Pair]) -> list[str]:
        """The label of each (premise, hypothesis)."""
        pairs = [_checked(pair) for pair in pairs]
        cancelled = self.cancel([hypothesis for _, hypothesis in pairs])
        plain = [(premise, text) for (premise, _), (text, _) in zip(pairs, cancelled, strict=True)]
        labels = [_index(label) for label in self._model(plain)]
        if len(labels) != len(pairs):
            raise FologicError(f"the model gave {len(labels):,} labels for {len(pairs):,} pairs")
        return [LABELS[flipped(label, n)] for label, (_, n) in zip(labels, cancelled, strict=True)]

    def cancel(self, hypotheses: Sequence[str]) -> list[tuple[str, int]]:
        """Each hypothesis without the prefixes that it starts with, and their number."""
        return [self._matcher.cancel(text) for text in hypotheses]


def _checked(pair: Any) -> Pair:
    match pair:
        case (str(premise), str(hypothesis)):
            return premise, hypothesis
    raise FologicError(f"expected a list of (premise, hypothesis), and it holds {pair!r:.60}")


def _index(label: Any) -> int:
    if (index := _LABEL_INDEX.get(str(label).lower())) is None:
        raise FologicError(
            f"the model gave the label {label!r:.60}; it should give one of {', '.join(LABELS)}, "
            "or 0, 1 or 2 in that order"
        )
    return index
