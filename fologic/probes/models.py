"""A pretrained model as a function from texts to labels, whatever the task."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from safetensors import SafetensorError
from torch import Tensor
from torch.overrides import TorchFunctionMode

from fologic.data.files import PathLike
from fologic.errors import FologicError
from fologic.probes.model_folder import FORMAT
from fologic.probes.questions import NLI, LabelledText, Text

Batch = dict[str, Tensor]

_BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}
_MOST_PADDING = {"cpu": 1.1, "cuda": 2.0}  # a batch's longest text over its shortest


@dataclass(frozen=True, eq=False)
class LoadedModel:
    """A network with a classification head. A label is an index into `labels`."""

    network: Any
    tokenizer: Any
    labels: tuple[str, ...]
    max_tokens: int
    template: str | None = None  # makes one text of a tuple, whose parts `fields` names
    bfloat16: bool = False
    fields: tuple[str, ...] = NLI.fields
    answers: tuple[str, ...] = ()  # the words for each label, if the network writes them
    examples: tuple[LabelledText, ...] = ()  # shown with their answers before each question

    @property
    def device(self) -> torch.device:
        return self.network.device

    def lengths(self, texts: Sequence[Text]) -> list[int]:
        """Each text's number of tokens. The model reads those with at most `max_tokens`."""
        return [len(row["input_ids"]) for row in self._tokenize(texts)]

    def encode(self, texts: Sequence[Text]) -> list[dict[str, Any]]:
        """The network's inputs for each text. Nothing is ever cut short."""
        rows = list(self._tokenize(texts))
        for text, row in zip(texts, rows, strict=True):
            if len(row["input_ids"]) > self.max_tokens:
                raise FologicError(
                    f"the model reads at most {self.max_tokens:,} tokens, and "
                    f"{text!r:.80}... has {len(row['input_ids']):,}"
                )
        return rows

    def predict(self, texts: Sequence[Text]) -> list[int]:
        return self.scores(texts).argmax(1).tolist()

    def scores(self, texts: Sequence[Text]) -> Tensor:
        """Logits, `[text, label]`."""
        return self._map(self.batch_scores, texts, len(self.labels))

    def embed(self, texts: Sequence[Text]) -> Tensor:
        """The mean of the last layer over each text's tokens, `[text, width]`."""
        width = self.network.config.get_text_config().hidden_size
        return self._map(self._batch_embeddings, texts, width)

    def batch_scores(self, batch: Batch) -> Tensor:
        logits = self.network(**batch).logits
        return torch.stack([logits[:, self.target(n)] for n in range(len(self.labels))], 1)

    def target(self, label: int) -> Any:
        """What the network is trained to give for a label."""
        return self.network.config.label2id[self.labels[label]]

    def training_row(self, row: dict[str, Any], label: int) -> dict[str, Any]:
        return row | {"labels": self.target(label)}

    def fingerprint(self) -> str:
        """Tells apart models that might predict differently."""
        # Sums of the weights' bits are exact, and so the same on any device and thread count.
        weights = self.network.parameters()
        sums = torch.stack([w.detach().view(torch.int32).sum(dtype=torch.int32) for w in weights])
        targets = [self.target(label) for label in range(len(self.labels))]
        facts = sums.tolist(), targets, self.template, self.bfloat16
        asked = [facts, self.prompt()] if self.answers else facts
        return hashlib.sha256(ascii(asked).encode()).hexdigest()

    def save(self, folder: PathLike) -> None:
        """Write into a folder that is new, such as the one that `replacing` gives."""
        self.network.config.fologic = {
            "format": FORMAT,
            "template": self.template,
            "labels": self.labels,
            "answers": self.answers,
        }
        try:
            self.network.save_pretrained(folder)
        except SafetensorError as error:  # such as a full disk
            raise FologicError(f"cannot write the model's weights: {error}") from None
        self.tokenizer.save_pretrained(folder)

    def filled(self, text: Text) -> Any:
        if self.template is None or isinstance(text, str):
            return text
        return self.template.format_map(dict(zip(self.fields, text, strict=True)))

    def shown(self, text: Text) -> Text:
        """All that the network reads for a text."""
        if not self.examples or isinstance(text, str):
            return self.filled(text)
        shots = [f"{self.filled(shot).rstrip()} {self.answers[n]}" for shot, n in self.examples]
        return "\n\n".join([*shots, self.filled(text)])

    def prompt(self) -> dict[str, Any] | None:
        """What a model that answers in words is asked, for a report."""
        if not self.answers:
            return None
        return {
            "text": self.shown(tuple(f"{{{field}}}" for field in self.fields)),
            "answers": dict(zip(self.labels, self.answers, strict=True)),
            "examples": len(self.examples),
        }

    def _tokenize(self, texts: Sequence[Text]) -> Iterator[dict[str, Any]]:
        for start in range(0, len(texts), 1024):
            columns = self._columns([self.shown(text) for text in texts[start : start + 1024]])
            yield from (
                dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
            )

    def _columns(self, shown: list[Text]) -> Any:
        # A user's "</s>" is text, and does not end the sequence.
        return self.tokenizer(shown, split_special_tokens=True, verbose=False)

    def _batch_embeddings(self, batch: Batch) -> Tensor:
        network = self.network
        encoder = network.get_encoder() if network.config.is_encoder_decoder else network.base_model
        mask = batch.get("attention_mask", torch.ones_like(batch["input_ids"])).unsqueeze(2)
        return (encoder(**batch).last_hidden_state.float() * mask).sum(1) / mask.sum(1)

    def _map(self, forward: Callable[[Batch], Tensor], texts: Sequence[Text], width: int) -> Tensor:
        """Run each distinct text once, beside texts of its length.

        The batches depend only on the set of texts, so neither does the result, to the last bit.
        """
        distinct = sorted(set(texts))
        encoded = sorted(
            zip(distinct, self.encode(distinct), strict=True),
            key=lambda pair: len(pair[1]["input_ids"]),
        )
        most_padding = _MOST_PADDING[self.device.type] if self._ignores_padding else 1
        tokens = _BATCH_TOKENS[self.device.type]
        batches = [
            self.tokenizer.pad(rows, return_tensors="pt").to(self.device)
            for rows in _batched([row for _, row in encoded], tokens, most_padding)
        ]
        self.network.eval()
        with torch.no_grad(), self._arithmetic():
            results = [forward(batch).float() for batch in batches]
        place = {text: index for index, (text, _) in enumerate(encoded)}
        stacked = torch.cat(results).cpu() if results else torch.empty(0, width)
        return stacked[[place[text] for text in texts]]

    @cached_property
    def _ignores_padding(self) -> bool:
        """Some networks mix pads into a text, as FNet's transform and ConvBERT's convolution do."""
        [row] = self._tokenize(["It is."])
        longer = {"padding": "max_length", "max_length": len(row["input_ids"]) + 4}
        self.network.eval()
        with torch.no_grad():
            alone, padded = (
                self.batch_scores(
                    self.tokenizer.pad([row], return_tensors="pt", **options).to(self.device)
                )
                for options in ({}, longer)
            )
        return torch.allclose(alone, padded, rtol=1e-5, atol=1e-4)

    def _arithmetic(self) -> AbstractContextManager[Any]:
        if self.bfloat16:
            return torch.autocast(self.device.type, torch.bfloat16)
        if self.device.type == "cpu" and torch.backends.mkldnn.is_available():
            return _OneDnnLinear()
        return nullcontext()


def _batched(
    rows: list[dict[str, Any]], tokens: int, most_padding: float
) -> Iterator[list[dict[str, Any]]]:
    """Split rows that are sorted by length."""
    start = 0
    for end, row in enumerate(rows):
        longest, shortest = len(row["input_ids"]), len(rows[start]["input_ids"])
        full = (end - start + 1) * longest > tokens
        if end > start and (full or longest > most_padding * shortest):
            yield rows[start:end]
            start = end
    if rows:
        yield rows[start:]


class _OneDnnLinear(TorchFunctionMode):
    """Sends linear layers to oneDNN, still in float32.

    torch's default is MKL, which leaves half of an AMD processor's vector width unused.
    """

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.nn.functional.linear and not kwargs:
            return func(args[0].to_mkldnn(), *args[1:]).to_dense()
        return func(*args, **(kwargs or {}))
