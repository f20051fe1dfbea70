"""The torch module that runs a sentence."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from fologic.batch.engine import Engine
from fologic.batch.plan import Plan
from fologic.batch.rows import Array, BadInput, Rows
from fologic.batch.strings import Strings
from fologic.compiler.program.runner import Runner
from fologic.compiler.runtime.devices import Device, pick_device
from fologic.compiler.runtime.tokens import TensorAlphabet
from fologic.logic.alphabet import AlphabetLike
from fologic.logic.classifier import Classifier, SentencesLike, as_sentences, sentence_or_classifier
from fologic.logic.syntax import Formula
from fologic.regular.sentences import without_patterns

_PATIENCE = 1 << 22  # whoever makes a program means to run it often, so it compiles early


def compile_formula(
    sentence: SentencesLike,
    alphabet: AlphabetLike = None,
    *,
    device: Device = None,
    fused: bool = False,
) -> "Program":
    """An exact tensor program for a sentence, or for the three sentences of a classifier.

    With no alphabet it is open: the named symbols, sorted, and then one index for any other.
    With `fused`, CUDA runs one generated Triton kernel, which needs a C compiler.
    """
    return Program(sentence_or_classifier(sentence), alphabet, device, fused)


class Program(nn.Module):
    """Verdicts are bool [batch], or [batch, 3] for a classifier, on the program's device.

    It holds no floats, so `.half()` and the like change nothing.
    """

    def __init__(
        self,
        sentence: Formula | Classifier,
        alphabet: AlphabetLike,
        device: Device,
        fused: bool,
        patience: int = _PATIENCE,
    ) -> None:
        super().__init__()
        sentences = as_sentences(sentence)
        self.sentence, self.fused = sentence, fused
        self.alphabet = TensorAlphabet.of(alphabet, *sentences)
        self.engine = Engine(without_patterns(sentences, self.alphabet), self.alphabet, patience)
        self.plan = self.engine.plan
        self._columns = slice(None) if isinstance(sentence, Classifier) else 0
        self._runners: dict[Plan, Runner] = {}
        anchor = torch.empty(0, dtype=torch.bool, device=pick_device(device, only_integers=True))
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
        if self._buffers["_anchor"].is_cpu:  # type: ignore[union-attr]
            return self._on_cpu(self.engine.run, tokens, lengths, check)
        return self._on_device(self.plan, tokens, lengths, check)

    def prefixes(self, tokens: Any, lengths: Any = None, *, check: bool = True) -> Tensor:
        """The verdict on each prefix, by its length: [batch, length + 1], False past a row's end.

        A causal sentence takes one pass. One that looks ahead is run on each prefix in turn.
        """
        tokens, lengths = self.alphabet.batch(tokens, lengths)
        device, (height, width) = self.device, tokens.shape
        if device.type == "cpu":
            return self._on_cpu(self.engine.prefixes, tokens, lengths, check)
        if check:
            self.alphabet.check(tokens, lengths)
        tokens = tokens.to(device)
        if self.engine.running:
            rest = [self._on_device(self.engine.running.plan, tokens, None, False)]
        else:
            rest = [self(tokens[:, : k + 1], check=False)[:, None] for k in range(width)]
        verdicts = torch.cat([self(tokens[:, :0], check=False)[:, None], *rest], 1)
        if lengths is not None:
            inside = torch.arange(width + 1, device=device) <= lengths.to(device)[:, None]
            verdicts &= inside.view(height, width + 1, *[1] * (verdicts.dim() - 2))
        return verdicts

    def _on_cpu(
        self, run: Callable[..., Array], tokens: Tensor, lengths: Tensor | None, check: bool
    ) -> Tensor:
        rows = Rows(tokens.cpu().numpy(), None if lengths is None else lengths.cpu().numpy())
        try:
            verdicts = run(rows, check=check, threads=torch.get_num_threads())
        except BadInput:
            self.alphabet.check(tokens, lengths)  # names the row
            raise
        return torch.from_numpy(verdicts[..., self._columns])

    def _on_device(self, plan: Plan, tokens: Tensor, lengths: Tensor | None, check: bool) -> Tensor:
        runner = self._runners.get(plan)
        if not runner or runner.device != self.device:
            runner = self._runners[plan] = Runner(plan, self.device, fused=self.fused)
        return runner(tokens, lengths, self.alphabet.check if check else None)[..., self._columns]

    def accepts(self, strings: Strings) -> Tensor:
        """The verdicts on strs of characters or lists of tokens.

        They are counted on the host, since that takes less time than turning them into indices.
        """
        verdicts = self.engine.run_strings(strings, threads=torch.get_num_threads())
        return torch.from_numpy(verdicts[:, self._columns]).to(self.device)

    def extra_repr(self) -> str:
        return f"{self.alphabet}, tallies={len(self.plan.outcomes)}, gates={len(self.plan.gates)}"

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (self.sentence, self.alphabet, self.device, self.fused)
