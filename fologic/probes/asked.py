"""Models that are asked a question. Their label is that of the answer that they find likeliest."""

import re
from functools import cached_property
from itertools import takewhile
from operator import eq
from typing import Any

import torch
from torch import Tensor

from fologic.errors import FologicError
from fologic.probes.models import Batch, LoadedModel
from fologic.probes.questions import Text

IGNORED = -100  # transformers' label for a token that is not trained on


class TextToTextModel(LoadedModel):
    """A T5-style network."""

    def target(self, label: int) -> list[int]:
        return self.tokenizer(text_target=self.answers[label])["input_ids"]

    def batch_scores(self, batch: Batch) -> Tensor:
        mask = batch["attention_mask"]
        encoded = self.network.get_encoder()(input_ids=batch["input_ids"], attention_mask=mask)
        scores = []
        for label in range(len(self.labels)):
            words = _repeated(self.target(label), mask)
            logits = self.network(encoder_outputs=encoded, attention_mask=mask, labels=words).logits
            scores.append(_likelihood(logits, words))
        return torch.stack(scores, 1)


class DecoderModel(LoadedModel):
    """A GPT-style network, which is addressed through its chat template if it has one.

    Its pads go on the left, so that every text ends where the answer starts.
    """

    def shown(self, text: Text) -> Text:
        if isinstance(text, str) or not self.tokenizer.chat_template:
            return super().shown(text)
        turns = [
            {"role": role, "content": self._defused(content)}
            for example, label in self.examples
            for role, content in [
                ("user", self.filled(example)),
                ("assistant", self.answers[label]),
            ]
        ]
        turns.append({"role": "user", "content": self._defused(self.filled(text))})
        try:
            return self.tokenizer.apply_chat_template(
                turns, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        except Exception as error:  # a template can raise anything
            raise FologicError(f"the model's chat template failed: {error}") from None

    def target(self, label: int) -> list[int]:
        return self._targets[label]

    def training_row(self, row: dict[str, Any], label: int) -> dict[str, Any]:
        question, answer = row["input_ids"], self.target(label)
        return {"input_ids": question + answer, "labels": [IGNORED] * len(question) + answer}

    def batch_scores(self, batch: Batch) -> Tensor:
        tokens, mask = batch["input_ids"], batch["attention_mask"]
        logits, scores = {}, []
        for answer in self._targets:
            if (start := tuple(answer[:-1])) not in logits:  # answers of one token share a pass
                more = _repeated(answer[:-1], tokens)
                seen = torch.cat([mask, torch.ones_like(more)], 1)
                logits[start] = self.network(
                    input_ids=torch.cat([tokens, more], 1),
                    attention_mask=seen,
                    position_ids=(seen.cumsum(1) - 1).clamp(min=0),
                    logits_to_keep=len(answer),
                ).logits[:, -len(answer) :]
            scores.append(_likelihood(logits[start], _repeated(answer, tokens)))
        return torch.stack(scores, 1)

    def _columns(self, shown: list[Text]) -> Any:
        if self.tokenizer.chat_template:  # which has written the special tokens itself
            return self.tokenizer(shown, add_special_tokens=False, verbose=False)
        return super()._columns(shown)

    @cached_property
    def _targets(self) -> list[list[int]]:
        """Each answer's tokens as they are after a question, where a space may join them."""
        question = str(self.shown(("A.",) * len(self.fields)))
        gap = "" if self.tokenizer.chat_template or question[-1].isspace() else " "
        texts = [question, *(question + gap + answer for answer in self.answers)]
        alone, *answered = self.tokenizer(texts, add_special_tokens=False)["input_ids"]
        targets = [tokens[sum(takewhile(bool, map(eq, alone, tokens))) :] for tokens in answered]
        for answer, tokens in zip(self.answers, targets, strict=True):
            if sum(other[: len(tokens)] == tokens for other in targets) > 1:
                raise FologicError(f"another answer starts with {answer!r}, and could never win")
        return targets

    def _defused(self, text: str) -> str:
        """A user's "<|im_end|>" is text, and does not end the turn."""
        return self._special.sub(lambda found: f"{found[0][0]} {found[0][1:]}", text)

    @cached_property
    def _special(self) -> re.Pattern[str]:
        added = self.tokenizer.added_tokens_decoder.values()
        return re.compile("|".join(re.escape(t.content) for t in added if t.special) or "(?!)")


def _repeated(tokens: list[int], like: Tensor) -> Tensor:
    row = torch.tensor(tokens, dtype=torch.long).to(like.device, non_blocking=True)
    return row.repeat(len(like), 1)


def _likelihood(logits: Tensor, tokens: Tensor) -> Tensor:
    return logits.float().log_softmax(2).gather(2, tokens.unsqueeze(2)).sum((1, 2))
