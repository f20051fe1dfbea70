"""The torch module that runs a sentence."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from fologic.batch.vocabulary import Strings
from fologic.classifier import Classifier
from fologic.compiler.alphabet import Alphabet, as_batch
from fologic.compiler.devices import Device, pick_device
from fologic.normal import to_circuits
from fologic.normal.analysis import bounds, counts_of
from fologic.normal.code import gate_function, region_function
from fologic.syntax import Formula, expect


def compile_formula(
    sentence: Formula | Classifier,
    alphabet: Iterable[str] | Alphabet | None = None,
    *,
    device: Device = None,
) -> "Program":
    """An exact tensor program for a sentence, or for the three sentences of a classifier."""
    return Program(sentence, alphabet).to(pick_device(device))


class Program(nn.Module):
    anchor: Tensor

    def __init__(
        self, sentence: Formula | Classifier, alphabet: Iterable[str] | Alphabet | None = None
    ) -> None:
        super().__init__()
        self.sentence = sentence
        sentences = list(sentence) if isinstance(sentence, Classifier) else [sentence]
        expect(Formula, *sentences)
        self.alphabet = Alphabet.of(alphabet, *sentences)
        self._circuits = to_circuits(sentences)
        self._counts = counts_of(self._circuits)
        self._gates = gate_function(self._circuits, self._counts, np.where)
        self._tables = {
            table: np.array([*map(table.of, self.alphabet.symbols), table.other], object)
            for table in {count.weights for count in self._counts}
        }
        self.register_buffer("anchor", torch.empty(0, dtype=torch.bool), persistent=False)

    @property
    def device(self) -> torch.device:
        return self.anchor.device

    def forward(self, tokens: Any, lengths: Any = None, *, check: bool = True) -> Tensor:
        tokens, lengths = (self.alphabet.check if check else as_batch)(tokens, lengths)
        batch, width = tokens.shape
        indices = tokens.cpu().numpy().astype(np.int64).clip(0, self.alphabet.other)
        ends = np.full(batch, width) if lengths is None else lengths.cpu().numpy()
        largest = sum(abs(n) for ends in bounds(self._circuits, width + 1).values() for n in ends)
        counts = []
        for count in self._counts:
            columns = np.flatnonzero([*map(region_function(count.body), range(1, width + 1))])
            table = self._tables[count.weights].astype(np.int64 if largest < 2**62 else object)
            counts.append((table[indices[:, columns]] * (columns < ends[:, None])).sum(1))
        if largest >= 2**62:
            plain = gate_function(self._circuits, self._counts)
            rows = [plain([count[row] for count in counts]) for row in range(batch)]
            verdicts = np.array(rows, bool).reshape(batch, len(self._circuits))
        else:
            verdicts = np.stack([np.broadcast_to(v, batch) for v in self._gates(counts)], 1)
        result = torch.as_tensor(verdicts, device=self.device)
        return result if isinstance(self.sentence, Classifier) else result[:, 0]

    def accepts(self, strings: Strings) -> Tensor:
        return self(*self.alphabet.encode(strings), check=False)
