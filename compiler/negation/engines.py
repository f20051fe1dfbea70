"""T′ as a torch module, in three forms that must agree."""

from collections.abc import Callable
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from fologic.batch.strings import Strings
from fologic.compiler.negation import padding, runs
from fologic.compiler.negation.construction import OMEGA, Construction
from fologic.compiler.negation.sentence import ScalingSentence
from fologic.compiler.negation.stages import Stages
from fologic.compiler.program import Program, compile_formula
from fologic.compiler.program.memory import upload
from fologic.compiler.runtime.devices import Device, pick_device
from fologic.compiler.runtime.tokens import TensorAlphabet
from fologic.compiler.transformer import to_transformer
from fologic.errors import FologicError, LimitError, require
from fologic.logic.alphabet import Alphabet, AlphabetLike
from fologic.logic.classifier import Classifier, ClassifierLike, as_classifier, describe_labels

# f makes w² tokens of a row, so it is applied to this many tokens at a time.
_CPU_BLOCK = 1 << 25
_GPU_BLOCK = 1 << 26
_PATIENCE = 1 << 28  # cells or operations, which take about as long as compiling does
_WHOLE_ROWS = 2  # of each f(σ) that the kernels keep: the first, and the totals
_WORK_A_TOKEN = 32  # of finding and deleting the run, in cells
_STOCK_PRODUCTS_A_BATCH = 1 << 34  # about a second of one CPU core


class NegationAware(nn.Module):
    """T′, built from T. Its verdicts are bool [batch, 3], one column for each label.

    Tokens index `alphabet`, which is open if none is given, and Ω is the index `omega`.
    With `fused`, CUDA runs Triton kernels, as in `compile_formula`.
    """

    only_integers: ClassVar[bool] = True

    def __init__(
        self,
        classifier: ClassifierLike,
        construction: Construction,
        alphabet: AlphabetLike = None,
        *,
        device: Device = None,
        fused: bool = False,
    ) -> None:
        super().__init__()
        classifier = as_classifier(classifier)
        given = Alphabet.of(alphabet, *classifier)
        symbols = [*given.symbols, *(s for s in construction.symbols if s not in given.indices)]
        construction.check_symbols(symbols)
        self.construction, self.fused = construction, fused
        self.alphabet = TensorAlphabet(symbols, open=given.open)
        self.omega = len(self.alphabet)
        self.register_buffer("_anchor", torch.empty(0), persistent=False)
        self.build(classifier)
        self.to(pick_device(device, only_integers=self.only_integers))

    def build(self, classifier: Classifier) -> None:
        raise NotImplementedError

    def decide(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """T′ on its own input, which is f(σ) or σ, unchecked."""
        raise NotImplementedError

    @property
    def device(self) -> torch.device:
        return self.get_buffer("_anchor").device

    @property
    def details(self) -> dict[str, Any]:
        """Facts about this form of T′, for a report."""
        return {}

    def forward(self, tokens: Any, lengths: Any = None, *, check: bool = True) -> Tensor:
        """T′(f(σ)) for each row σ, or T′(σ) if the construction has no f.

        With `check=False` the batch must be valid, with its lengths, and nothing waits for a GPU.
        """
        if check:
            tokens, lengths = self.alphabet.check(tokens, lengths)
            lengths = padding.checked_lengths(tokens, lengths, self.construction.width)
            tokens, lengths = upload(tokens, self.device), upload(lengths, self.device)
        tokens, lengths = tokens[:, : self.construction.width], lengths.long()
        if not self.construction.padded:
            return self.decide(tokens, lengths)
        return self.through_f(tokens, lengths)

    def through_f(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        cells = (tokens.shape[1] + 1) * self.construction.width
        return _in_blocks(lambda *block: self.decide(*self.pad(*block)), tokens, lengths, cells)

    def pad(self, tokens: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """f(σ), with its lengths."""
        return padding.padded(tokens, lengths, self.floor(tokens), omega=self.omega)

    def floor(self, tokens: Tensor) -> Tensor:
        """Where f writes Ω, whatever σ is."""
        return padding.triangle(tokens, width=self.construction.width, omega=self.omega)

    def labels(self, strings: Strings) -> Tensor:
        """The label of each list of tokens, as an index into `LABELS`."""
        verdicts = self(*self.alphabet.encode(strings))
        for row in (verdicts.sum(1) != 1).nonzero()[:1, 0].tolist():
            raise FologicError(f"T′ gives row {row} {describe_labels(verdicts[row].tolist())}")
        return verdicts.byte().argmax(1)


def _in_blocks(
    decide: Callable[[Tensor, Tensor], Tensor], tokens: Tensor, lengths: Tensor, cells_a_row: int
) -> Tensor:
    rows = max(1, (_CPU_BLOCK if tokens.is_cpu else _GPU_BLOCK) // cells_a_row)
    if len(tokens) <= rows:
        return decide(tokens, lengths)
    return torch.cat([*map(decide, tokens.split(rows), lengths.split(rows))])


class KernelEngine(NegationAware):
    """Read f(σ) by its column counts, find the run, delete it, apply T, and flip the label."""

    def build(self, classifier: Classifier) -> None:
        self.classifier = Program(classifier, self.alphabet, "cpu", self.fused, _PATIENCE)
        index, separator = self.alphabet.index, self.construction.separator
        self.prefixes = [[*map(index, prefix)] for prefix in self.construction.prefixes]
        self.separator = None if separator is None else index(separator)
        self.work = 0  # so far, in cells of f(σ) or what takes as long

    @property
    def stages(self) -> Stages:
        return self.target()(tuple(map(tuple, self.prefixes)), self.separator, self.omega)

    def target(self) -> type[Stages]:
        if self.fused and self.device.type == "cuda":
            require("triton", extra="fused")
            from fologic.compiler.negation.fused import FusedStages

            return FusedStages
        # torch takes short rows side by side, which is quicker than one after another.
        is_long = self.construction.width > runs.SHORT
        if is_long and self.work > _PATIENCE and self.device.type == "cpu":
            from fologic.compiler.negation.native import NativeStages

            return NativeStages
        return Stages

    def decide(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        if self.construction.padded:
            width = self.construction.width
            lengths, grid = lengths // width - 1, tokens.unflatten(1, (-1, width))
            totals = padding.column_totals(grid)[:, : grid.shape[1] - 1]
            tokens = padding.read_columns(totals, grid.shape[1], omega=self.omega)
        return self.cancel(tokens, lengths)

    def through_f(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        self.work += tokens.numel() * self.construction.width

        def decide(tokens: Tensor, lengths: Tensor) -> Tensor:
            return self.cancel(self.read(tokens, lengths), lengths)

        return _in_blocks(decide, tokens, lengths, _WHOLE_ROWS * self.construction.width)

    def read(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """σ, as it is read from the columns of f(σ)."""
        return self.stages.read(tokens, lengths, self.floor(tokens))

    def cancel(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        self.work += tokens.numel() * _WORK_A_TOKEN
        run = self.find(tokens, lengths)
        verdicts = self.classifier(*self.delete(tokens, lengths, run), check=False)
        return self.flip(verdicts, run)

    def find(self, tokens: Tensor, lengths: Tensor) -> runs.PrefixRun:
        return self.stages.find(tokens, lengths)

    def delete(self, tokens: Tensor, lengths: Tensor, run: runs.PrefixRun) -> tuple[Tensor, Tensor]:
        return self.stages.delete(tokens, lengths, run)

    def flip(self, verdicts: Tensor, run: runs.PrefixRun) -> Tensor:
        return self.stages.flip(verdicts, run)


class SentenceEngine(NegationAware):
    """The sentence of T′, as a tensor program."""

    encoding: ClassVar[type[ScalingSentence]] = ScalingSentence

    def build(self, classifier: Classifier) -> None:
        self.sentence = self.encoding(self.construction).build(classifier)
        symbols = self.alphabet.closed(*self.sentence).symbols
        self.compile([*symbols, *[OMEGA] * self.construction.padded])

    def compile(self, symbols: list[str]) -> None:
        self.program = compile_formula(self.sentence, symbols, device="cpu", fused=self.fused)

    def decide(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        return self.program(tokens, lengths, check=False)


class TransformerEngine(SentenceEngine):
    """The sentence of T′, as the weights of a stock encoder.

    The stock forward pass runs every layer at every position, and not at CLS alone, so it
    decides only an evenly spaced share of each batch. Both paths check their input.
    """

    only_integers = False

    def compile(self, symbols: list[str]) -> None:
        longest = self.construction.input_length
        try:
            self.model = to_transformer(self.sentence, symbols, max_length=longest, device="cpu")
        except LimitError as error:
            if not self.construction.padded:
                raise
            raise LimitError(
                f"{error}. With f, T′ reads up to {longest:,} tokens; try --transform none, "
                "which gives the same labels without f"
            ) from None
        self.strings = self.stock_strings = self._credit = 0

    @property
    def details(self) -> dict[str, Any]:
        shares = {"strings": self.strings, "stock_strings": self.stock_strings}
        return self.model.summary() | shares

    def decide(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        logits = self.model.linear_time(tokens, lengths)
        cost = (tokens.shape[1] + 1) * self.model.parameter_count
        self._credit += _STOCK_PRODUCTS_A_BATCH
        share = min(len(tokens), max(self._credit // cost, int(not self.stock_strings)))
        if share:
            rows = torch.arange(share, device=tokens.device) * len(tokens) // share
            logits[rows] = self.model(tokens[rows], lengths[rows])
            self._credit %= cost
        self.strings += len(tokens)
        self.stock_strings += share
        return logits > 0


ENGINES: dict[str, type[NegationAware]] = {
    "kernels": KernelEngine,
    "sentence": SentenceEngine,
    "transformer": TransformerEngine,
}
