"""The torch module that runs a sentence."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from fologic.batch.costed import BadInput, Plan
from fologic.batch.plan import plan_of
from fologic.batch.rows import Rows
from fologic.batch.strings import Strings
from fologic.compiler.program.runner import Runner
from fologic.compiler.runtime.devices import Device, pick_device
from fologic.compiler.runtime.tokens import TensorAlphabet
from fologic.logic.alphabet import AlphabetLike
from fologic.logic.classifier import Classifier, SentencesLike, as_sentences, sentence_or_classifier
from fologic.logic.syntax import Formula


def compile_formula(
    sentence: SentencesLike,
    alphabet: AlphabetLike = None,
    *,
    device: Device = None,
    fused: bool = False,
) -> "Program":
    """An exact tensor program for a sentence, or for the three sentences of a classifier.

    With no alphabet it is open: the named symbols, sorted, and then one index for any other.
    With `fused`, a GPU counts a few symbols with one Triton kernel, which needs a C compiler.
    """
    return Program(sentence_or_classifier(sentence), alphabet, device, fused)


class Program(nn.Module):
    """Verdicts are bool [batch], or [batch, 3] for a classifier, on the program's device.

    It holds no floats, so `.half()` and the like change nothing.
    """

    def __init__(
        self, sentence: Formula | Classifier, alphabet: AlphabetLike, device: Device, fused: bool
    ) -> None:
        super().__init__()
        sentences = as_sentences(sentence)
        self.sentence, self.fused = sentence, fused
        self.alphabet = TensorAlphabet.of(alphabet, *sentences)
        self.plan = Plan(sentences, self.alphabet)
        self._columns = slice(None) if isinstance(sentence, Classifier) else 0
        self._runners: dict[torch.device, Runner] = {}
        anchor = torch.empty(0, dtype=torch.bool, device=pick_device(device))
        self.register_buffer("_anchor", anchor, persistent=False)

    @property
    def device(self) -> torch.device:
        return self._buffers["_anchor"].device  # type: ignore[union-attr]

    def forward(self, tokens: Any, lengths: Any = None, *, check: bool = True) -> Tensor:
        """`tokens` are indices [batch, length]; past a row's length they may be anything.

        With `check=False` no token or length is validated or read back from a GPU. A bad one
        then gives its row an arbitrary verdict.
        """
        tokens, lengths = self.alphabet.batch(tokens, lengths)
        device = self.device
        if device.type == "cpu":
            return self._on_cpu(tokens, lengths, check)
        if device not in self._runners:
            plan = plan_of(as_sentences(self.sentence), self.alphabet)
            self._runners = {device: Runner(plan, device, fused=self.fused)}
        verdicts = self._runners[device](tokens, lengths, self.alphabet.check if check else None)
        return verdicts[:, self._columns]

    def _on_cpu(self, tokens: Tensor, lengths: Tensor | None, check: bool) -> Tensor:
        rows = Rows(tokens.cpu().numpy(), None if lengths is None else lengths.cpu().numpy())
        try:
            verdicts = self.plan.run(rows, check=check)
        except BadInput:
            self.alphabet.check(tokens, lengths)  # names the row
            raise
        return torch.from_numpy(verdicts[:, self._columns])

    def accepts(self, strings: Strings) -> Tensor:
        """The verdicts on strs of characters or lists of tokens.

        They are counted on the host, since that takes less time than turning them into indices.
        """
        verdicts = self.plan.run_strings(strings)[:, self._columns]
        return torch.from_numpy(np.ascontiguousarray(verdicts)).to(self.device)

    def extra_repr(self) -> str:
        return f"{self.alphabet}, tallies={len(self.plan.tallies)}, gates={len(self.plan.gates)}"

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (self.sentence, self.alphabet, self.device, self.fused)
