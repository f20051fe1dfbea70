"""T′ around any NLI model: delete the run of prefixes, ask the model, and flip its label."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from fologic.data.files import PathLike
from fologic.errors import FologicError
from fologic.logic.classifier import LABELS, flipped
from fologic.nli.prefixes import COMMON_WORDINGS, checked_texts
from fologic.probes.label_order import label_of, ordered_labels
from fologic.probes.negation.pairs import Pair
from fologic.probes.negation.wordings import Wordings, keeps_label, without_comma

if TYPE_CHECKING:
    from fologic.compiler.runtime.devices import Device

Predictor = Callable[[list[Pair]], Iterable[Any]]


class NegationProof:
    """An NLI model that cancels negation prefixes, however many and in whatever order.

    `model` is a Hugging Face model's name or folder, a text-classification pipeline, or a function
    from a list of (premise, hypothesis) to their labels. `label_order` says what its outputs 0, 1
    and 2 mean. The options after that are those of `load_model`, for a name or folder.
    """

    def __init__(
        self,
        model: PathLike | Predictor,
        *,
        prefixes: Sequence[str] = COMMON_WORDINGS,
        label_order: Sequence[str] | None = None,
        template: str | None = None,
        answers: Sequence[str] | None = None,
        examples: PathLike | None = None,
        bfloat16: bool = False,
        device: "Device" = None,
    ) -> None:
        self._runs = Wordings(_denials(prefixes))
        self._order = None if label_order is None else ordered_labels(label_order, LABELS)
        self._model: Predictor
        options: dict[str, Any] = {"template": template, "answers": answers, "examples": examples}
        options |= {"bfloat16": bfloat16, "device": device}
        if isinstance(model, str | os.PathLike):
            from fologic.probes.loading import load_nli_model

            loaded = load_nli_model(model, label_order=self._order, **options)
            self._model, self._order = loaded.predict, list(LABELS)
        elif not callable(model) or (hasattr(model, "save_pretrained") and not _is_pipeline(model)):
            raise FologicError(
                "expected a model's name or folder, a pipeline, or a function from a list of "
                f"(premise, hypothesis) to their labels, and got {type(model).__name__}"
            )
        elif given := [name for name, value in options.items() if value not in (None, False)]:
            raise FologicError(f"{given[0]} goes only with a model's name or folder")
        else:
            self._model = _from_pipeline(model, self._order) if _is_pipeline(model) else model

    def predict(self, pairs: Iterable[Pair]) -> list[str]:
        """The label of each (premise, hypothesis)."""
        pairs = [*map(_checked_pair, _listed(pairs, "a list of (premise, hypothesis)"))]
        if not pairs:
            return []
        cancelled = self.cancel([hypothesis for _, hypothesis in pairs])
        plain = [(premise, text) for (premise, _), (text, _) in zip(pairs, cancelled, strict=True)]
        labels = [*map(self._index, _listed(self._model(plain), "a list of labels from the model"))]
        if len(labels) != len(pairs):
            raise FologicError(f"the model gave {len(labels):,} labels for {len(pairs):,} pairs")
        return [LABELS[flipped(label, n)] for label, (_, n) in zip(labels, cancelled, strict=True)]

    def cancel(self, hypotheses: Iterable[str]) -> list[tuple[str, int]]:
        """Each hypothesis without the prefixes that it starts with, and their number.

        One whose prefixes may cover only a part of it stays as it is, with the number 0.
        """
        texts = _listed(hypotheses, "a list of hypotheses")
        for text in texts:
            if not isinstance(text, str):
                raise FologicError(f"expected each hypothesis as text, and got {text!r:.60}")
        return [*map(self._runs.cancel, texts)]

    def _index(self, answer: object) -> int:
        """The place in LABELS of what the model said."""
        option = f"label_order={list(LABELS)}"
        return label_of(_top_label(answer), LABELS, self._order, option=option)


def _denials(prefixes: Sequence[str]) -> tuple[str, ...]:
    if isinstance(prefixes, list | tuple) and all(type(text) is str for text in prefixes):
        prefixes = [*dict.fromkeys(map(without_comma, prefixes))]
    texts = checked_texts(prefixes)
    for text in filter(keeps_label, texts):
        raise FologicError(f"{text!r} denies nothing, so cancelling it would flip a right label")
    return texts


def _is_pipeline(model: object) -> bool:
    # By its attributes, since importing transformers takes seconds.
    return hasattr(model, "task") and hasattr(model, "postprocess")


def _from_pipeline(pipeline: Any, order: Sequence[str] | None) -> Predictor:
    if pipeline.task not in ("text-classification", "sentiment-analysis", ""):
        raise FologicError(f"expected a text-classification pipeline, and got {pipeline.task}")
    numbers = {name: number for number, name in pipeline.model.config.id2label.items()}
    if len(numbers) != len(LABELS):
        raise FologicError(
            f"expected a 3-way classifier, and the pipeline has {len(numbers)} labels"
        )

    def predict(pairs: list[Pair]) -> list[object]:
        answers = pipeline([{"text": premise, "text_pair": text} for premise, text in pairs])
        return [numbers[_top_label(answer)] if order else answer for answer in answers]

    return predict


def _top_label(answer: Any) -> object:
    """The label in an answer as pipelines, arrays and tensors give them."""
    match answer:
        case {"label": label}:
            return label
        case [{"score": _}, *_]:
            return max(answer, key=lambda entry: entry["score"]).get("label")
    return answer.tolist() if hasattr(answer, "tolist") else answer


def _listed(values: Any, expected: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise FologicError(f"expected {expected}, and got {values!r:.60}")
    return list(values)


def _checked_pair(pair: Any) -> Pair:
    match pair.tolist() if hasattr(pair, "tolist") else pair:
        case (str(premise), str(hypothesis)):
            return premise, hypothesis
    raise FologicError(f"expected a list of (premise, hypothesis), and it holds {pair!r:.60}")
