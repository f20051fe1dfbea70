"""T′ as a torch module, in three forms that must agree."""

from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from fologic.batch.strings import Strings
from fologic.compiler.negation import padding, runs
from fologic.compiler.negation.construction import OMEGA, Construction
from fologic.compiler.negation.sentence import ScalingSentence
from fologic.compiler.program import compile_formula
from fologic.compiler.runtime.devices import Device, pick_device
from fologic.compiler.runtime.tokens import TensorAlphabet
from fologic.compiler.transformer import to_transformer
from fologic.errors import FologicError, LimitError
from fologic.logic.alphabet import Alphabet, AlphabetLike
from fologic.logic.classifier import Classifier, ClassifierLike, as_classifier, describe_labels

# f makes w² tokens of a row, so it is applied to this many tokens at a time.
_CPU_BLOCK = 1 << 25
_CPU_CACHED_BLOCK = 1 << 19  # bytes
_GPU_BLOCK = 1 << 26
_STOCK_PRODUCTS_A_BATCH = 1 << 34  # about a second of one CPU core


class NegationAware(nn.Module):
    """T′, built from T. Its verdicts are bool [batch, 3], one column for each label.

    Tokens index `alphabet`, which is open if none is given, and Ω is the index `omega`.
    """

    def __init__(
        self,
        classifier: ClassifierLike,
        construction: Construction,
        alphabet: AlphabetLike = None,
        *,
        device: Device = None,
    ) -> None:
        super().__init__()
        classifier = as_classifier(classifier)
        given = Alphabet.of(alphabet, *classifier)
        symbols = [*given.symbols, *(s for s in construction.symbols if s not in given.indices)]
        construction.check_symbols(symbols)
        self.construction = construction
        self.alphabet = TensorAlphabet(symbols, open=given.open)
        self.omega = len(self.alphabet)
        self.register_buffer("_anchor", torch.empty(0), persistent=False)
        self.build(classifier)
        self.to(pick_device(device))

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
            tokens, lengths = tokens.to(self.device), lengths.to(self.device)
        tokens = tokens[:, : self.construction.width]
        if not self.construction.padded:
            return self.decide(tokens, lengths)
        return self.through_f(tokens, lengths)

    def through_f(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        rows = self._rows_in(_CPU_BLOCK, tokens)
        blocks = zip(tokens.split(rows), lengths.split(rows), strict=True)
        return torch.cat([self.decide(*self.pad(*block)) for block in blocks])

    def pad(self, tokens: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """f(σ), with its lengths."""
        return padding.pad(tokens, lengths, width=self.construction.width, omega=self.omega)

    def labels(self, strings: Strings) -> Tensor:
        """The label of each list of tokens, as an index into `LABELS`."""
        verdicts = self(*self.alphabet.encode(strings))
        for row in (verdicts.sum(1) != 1).nonzero()[:1, 0].tolist():
            raise FologicError(f"T′ gives row {row} {describe_labels(verdicts[row].tolist())}")
        return verdicts.byte().argmax(1)

    def _rows_in(self, cpu_block: int, tokens: Tensor) -> int:
        block = cpu_block if tokens.is_cpu else _GPU_BLOCK
        return max(1, block // ((tokens.shape[1] + 1) * self.construction.width))


class KernelEngine(NegationAware):
    """Read f(σ) by its column counts, find the run, delete it, apply T, and flip the label."""

    def build(self, classifier: Classifier) -> None:
        self.classifier = compile_formula(classifier, self.alphabet, device="cpu")
        index, separator = self.alphabet.index, self.construction.separator
        self.prefixes = [[*map(index, prefix)] for prefix in self.construction.prefixes]
        self.separator = None if separator is None else index(separator)

    def decide(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        if self.construction.padded:
            width = self.construction.width
            lengths = lengths // width - 1
            grid = tokens.unflatten(1, (-1, width))
            tokens = self.read(padding.column_totals(grid), grid.shape[1])
        return self.cancel(tokens, lengths)

    def through_f(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """Each block of f(σ) is counted as soon as it is written, while it is in the cache."""
        first = padding.first_row(tokens, lengths, width=self.construction.width, omega=self.omega)
        floor = padding.triangle(tokens.shape[1] + 1, first, omega=self.omega)
        totals = torch.empty_like(first)
        rows = self._rows_in(_CPU_CACHED_BLOCK // first.element_size(), tokens)
        for block, out in zip(first.split(rows), totals.split(rows), strict=True):
            padding.column_totals(padding.grid(block, floor), out)
        return self.cancel(self.read(totals, len(floor)), lengths)

    def read(self, totals: Tensor, rows: int) -> Tensor:
        return padding.read_columns(totals[:, : rows - 1], rows, omega=self.omega)

    def cancel(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        run = self.find(tokens, lengths)
        verdicts = self.classifier(*self.delete(tokens, lengths, run), check=False)
        return self.flip(verdicts, run)

    def find(self, tokens: Tensor, lengths: Tensor) -> runs.Run:
        return runs.find_run(tokens, lengths, self.prefixes, separator=self.separator)

    def delete(self, tokens: Tensor, lengths: Tensor, run: runs.Run) -> tuple[Tensor, Tensor]:
        return runs.delete_run(tokens, lengths, run)

    def flip(self, verdicts: Tensor, run: runs.Run) -> Tensor:
        """G: the labels are in an order that it reverses."""
        entailment, neutral, contradiction = verdicts.unbind(1)
        swap = (run.prefixes & 1).bool() & (entailment ^ contradiction)
        return torch.stack([entailment ^ swap, neutral, contradiction ^ swap], 1)


class SentenceEngine(NegationAware):
    """The sentence of T′, as a tensor program."""

    encoding: ClassVar[type[ScalingSentence]] = ScalingSentence

    def build(self, classifier: Classifier) -> None:
        self.sentence = self.encoding(self.construction).build(classifier)
        symbols = self.alphabet.closed(*self.sentence).symbols
        self.compile([*symbols, *[OMEGA] * self.construction.padded])

    def compile(self, symbols: list[str]) -> None:
        self.program = compile_formula(self.sentence, symbols, device="cpu")

    def decide(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        return self.program(tokens, lengths, check=False)


class TransformerEngine(SentenceEngine):
    """The sentence of T′, as the weights of a stock encoder.

    The stock forward pass runs every layer at every position, and not at CLS alone, so it
    decides only an evenly spaced share of each batch. Both paths check their input.
    """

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
