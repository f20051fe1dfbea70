"""Ordinary float32 transformers, each trained in seconds on strings of up to 40 symbols."""

import sys
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor, nn

from benchmarks.faults import DYCK, MAJORITY
from fologic.sampling import sample

WIDTH, STEPS, BATCH = 16, 600, 32


class Encoder(nn.Module):
    """It reads its verdict at CLS."""

    def __init__(self, alphabet: str, layers: int, *, positions: bool) -> None:
        super().__init__()
        self.alphabet, self.positions = alphabet, positions
        self.embedding = nn.Embedding(len(alphabet) + 2, WIDTH)  # 0 is padding, and 1 is CLS
        layer = nn.TransformerEncoderLayer(WIDTH, 2, 2 * WIDTH, dropout=0, batch_first=True)
        self.encoder = nn.TransformerEncoder(layer, layers, enable_nested_tensor=False)
        self.readout = nn.Linear(WIDTH, 1)

    def forward(self, strings: list[str]) -> Tensor:
        rows = [torch.tensor([1, *(2 + self.alphabet.index(s) for s in row)]) for row in strings]
        ids = nn.utils.rnn.pad_sequence(rows, batch_first=True)
        stream = self.embedding(ids)
        if self.positions:
            angles = torch.arange(ids.shape[1])[:, None] / 1e4 ** torch.arange(0, 1, 2 / WIDTH)
            stream = stream + torch.cat([angles.sin(), angles.cos()], 1)
        padding = ids == 0 if len(strings) > 1 else None
        return self.readout(self.encoder(stream, src_key_padding_mask=padding)[:, 0])[:, 0]

    @torch.no_grad()
    def accepts(self, strings: list[str]) -> list[bool]:
        return [bool(self([string]) > 0) for string in strings]


class Trained(NamedTuple):
    name: str
    language: str
    model: Callable[[list[str]], list[bool]]
    alphabet: str


def trained(name: str, language: str, alphabet: str, layers: int, *, positions: bool) -> Trained:
    torch.manual_seed(0)
    rng, network = Random(0), Encoder(alphabet, layers, positions=positions)
    rows = list({row.string: row.label for row in sample(language, alphabet, rows=4000)}.items())
    rng.shuffle(rows)
    held_out, rows = rows[:300], rows[300:]
    optimiser = torch.optim.Adam(network.parameters(), 3e-3)
    for _ in range(STEPS):
        strings, labels = zip(*rng.choices(rows, k=BATCH), strict=True)
        gold = torch.tensor(labels).float()
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(network(list(strings)), gold).backward()
        optimiser.step()
    right = sum(network.accepts([string]) == [label] for string, label in held_out)
    print(f"{name}: right on {right} of {len(held_out)} held-out strings", file=sys.stderr)
    return Trained(name, language, network.accepts, alphabet)


def trained_models() -> Iterator[Trained]:
    yield trained("majority over `abc`, no positions", MAJORITY, "abc", 1, positions=False)
    yield trained("`#a > 0`, sinusoidal positions", "#a > 0", "ab", 1, positions=True)
    yield trained("Dyck-1, two layers, sinusoidal positions", DYCK, "ab", 2, positions=True)
