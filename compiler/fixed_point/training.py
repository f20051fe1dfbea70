"""From labelled strings to a fixed-point encoder."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import asdict, replace
from functools import cache
from itertools import chain, cycle, islice

import numpy as np
import torch
from torch import Tensor

from fologic.batch.strings import Strings, as_rows, to_indices
from fologic.compiler.fixed_point.bags import Bags, to_bags, vote
from fologic.compiler.fixed_point.descent import Descent, Fit
from fologic.compiler.fixed_point.model import FixedPointEncoder
from fologic.compiler.fixed_point.pruning import pruned
from fologic.compiler.fixed_point.shape import Shape
from fologic.compiler.runtime.devices import Device, real_device
from fologic.compiler.runtime.tokens import tokenized
from fologic.errors import FologicError, check_integer
from fologic.logic.alphabet import Alphabet
from fologic.logic.classifier import LABELS
from fologic.nli.tokenizers import Tokenizer, check_tokenizer, pick_tokenizer

_PERIODS = (1, 2, 1, 3)  # tried in turn, if none is given
_SMALL_ALPHABET = 256


def train(
    strings: Strings,
    labels: Sequence[int],
    *,
    classifier: bool = False,
    words: bool = False,
    tokenizer: Tokenizer | None = None,
    steps: int = 1000,
    attempts: int | None = None,
    prune: bool = True,
    seed: int = 0,
    device: Device = None,
    **sizes: int,
) -> FixedPointEncoder:
    """The best of some attempts, which end with the first that gets every string right.

    Labels are truth values, or for a `classifier` indices into LABELS. `sizes` are those of Shape.
    With no `tokenizer`, a str is characters unless `words`, and lists make a model of words.
    """
    for name in sizes.keys() - asdict(Shape()).keys():
        raise FologicError(f"train takes no {name}; the sizes are {', '.join(asdict(Shape()))}")
    rows, shape, device = as_rows(strings), Shape(**sizes), real_device(device)
    labels = _checked_labels(len(rows), labels, len(LABELS) if classifier else 2)
    to_indices(Alphabet([], open=True), rows)  # names any row that is not a string
    if tokenizer is None:
        tokenizer = "words" if words else tokenizer_of(rows)
    rows = tokenized(rows, check_tokenizer(tokenizer))
    alphabet = sorted(set(chain.from_iterable(rows)))
    if attempts is None:  # natural language has no perfect fit to wait for
        attempts = 6 if len(alphabet) <= _SMALL_ALPHABET else 1
    check_integer("steps", steps)
    check_integer("attempts", attempts, 1)
    check_integer("seed", seed)
    rng, gold = np.random.default_rng(seed), torch.as_tensor(labels, device=device)

    @cache
    def task(period: int) -> tuple[FixedPointEncoder, Descent]:
        sized = replace(shape, period=period)
        model = FixedPointEncoder(sized, alphabet, classifier=classifier, tokenizer=tokenizer)
        bags, targets = _distinct(to_bags(rows, model.vocabulary, period), labels, rng)
        return model.to(device), Descent(sized, model.sizes, bags.to(device), targets.to(device))

    tried: list[tuple[int, int, Fit]] = []
    periods = [shape.period] if classifier or "period" in sizes else _PERIODS
    for period in islice(cycle(periods), attempts):
        model, descent = task(period)
        fit = descent.run(f"attempt {len(tried) + 1}", descent.start(rng), steps)
        model.load_state_dict(descent.views(fit.latent.round()))
        # The bags of one period can hide differences that another sees, so count on the strings.
        errors = int((model.labels(rows) != gold).sum())
        tried.append((errors, period, fit))
        if not errors or (not fit.errors and len(periods) == 1):
            break
    _, period, fit = min(tried, key=lambda attempt: attempt[:2])
    model, descent = task(period)
    if prune:
        fit = pruned(descent, fit, steps // 4)
    model.load_state_dict(descent.views(fit.latent.round()))
    return model


def tokenizer_of(rows: Sequence[Sequence[str]]) -> Tokenizer:
    lists = [row for row in rows if not isinstance(row, str)]
    symbols = set(chain.from_iterable(lists))
    return pick_tokenizer(None, symbols, classifier=False, words=len(lists) == len(rows))


def _checked_labels(rows: int, labels: Iterable[int], kinds: int) -> list[int]:
    if isinstance(labels, Tensor | np.ndarray):
        labels = labels.tolist()
    if isinstance(labels, str | Mapping | Set) or not isinstance(labels, Iterable):
        raise FologicError(f"expected a list of labels, but found a {type(labels).__name__}")
    labels = list(labels)
    if rows != len(labels):
        raise FologicError(f"there are {rows:,} strings, but {len(labels):,} labels")
    if not rows:
        raise FologicError("there is no labelled string to train on")
    for row, label in enumerate(labels):
        if getattr(label, "ndim", 0) or label not in range(kinds):
            raise FologicError(f"row {row} has the label {label!r}, not one from 0 to {kinds - 1}")
    return list(map(int, labels))


def _distinct(bags: Bags, labels: Sequence[int], rng: np.random.Generator) -> tuple[Bags, Tensor]:
    """Each bag once, with its commonest label, in random order."""
    first, _, votes = vote(bags, labels)
    order = rng.permutation(len(first))
    return bags.rows(torch.from_numpy(first[order])), torch.from_numpy(votes.argmax(1)[order])
