"""A bag-of-words classifier with integer weights, which is therefore three sentences."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fologic.errors import FologicError
from fologic.logic.builders import count
from fologic.logic.classifier import LABELS, Classifier
from fologic.nli.corpus import Corpus, Integers

LARGEST_WEIGHT = 255

_BATCH_TOKENS = 16_000
_LEAST_STEPS = 300
_LEAST_EPOCHS = 2
_RATE = 0.1
_PRIOR_PRECISION = 1.0  # of a Gaussian prior on each word's weights

Floats = NDArray[np.float64]


def fit(rows: Corpus | Sequence[Sequence[str]], labels: Sequence[int] | Integers) -> Classifier:
    """Fit logistic regression to the counts of the tokens, and round it. A tie goes to the
    earlier label, so each string gets exactly one."""
    corpus = rows if isinstance(rows, Corpus) else Corpus.of(rows)
    if not len(corpus) or len(corpus) != len(labels):
        raise FologicError(f"cannot fit {len(labels)} labels to {len(corpus)} rows")
    frequency = np.zeros(len(corpus.alphabet.symbols))
    np.add.at(frequency, corpus.tokens, 1 / len(corpus))
    table, bias = _regress(corpus, np.asarray(labels), frequency)

    scale = LARGEST_WEIGHT / max(np.abs(table).max(initial=0), 1e-3)
    rounded = np.rint(table * scale).astype(int)
    # The scores were fitted about the average row, which also centres the rounding errors.
    offsets = np.rint(bias * scale - rounded @ frequency).astype(int)
    e, n, c = (
        count(dict(zip(corpus.alphabet.symbols, column, strict=True))) + offset
        for column, offset in zip(rounded.tolist(), offsets.tolist(), strict=True)
    )
    return Classifier((e >= n) & (e >= c), (n > e) & (n >= c), (c > e) & (c > n))


def _regress(corpus: Corpus, labels: Integers, frequency: Floats) -> tuple[Floats, Floats]:
    """AdaGrad on the cross-entropy of the centred counts."""
    words = len(frequency)
    size = min(len(corpus), max(32, int(_BATCH_TOKENS / max(frequency.sum(), 1))))
    parameters = np.zeros((len(LABELS), words + 1))
    table, bias = parameters[:, :-1], parameters[:, -1]
    squares = np.full_like(parameters, 1e-8)
    random = np.random.default_rng(0)
    for _ in range(max(_LEAST_STEPS, _LEAST_EPOCHS * len(corpus) // size)):
        rows = random.choice(len(corpus), size, replace=False)
        tokens = corpus.joined(rows).astype(np.intp)
        lengths = corpus.lengths[rows]
        starts, scores = (lengths.cumsum() - lengths)[lengths > 0], np.zeros((len(LABELS), size))
        scores[:, lengths > 0] = [np.add.reduceat(row.take(tokens), starts) for row in table]
        scores += (bias - table @ frequency)[:, None]
        errors = np.exp(scores - scores.max(0))
        errors /= errors.sum(0)
        errors[labels[rows], np.arange(size)] -= 1
        errors /= size
        slopes = np.array([np.bincount(tokens, e.repeat(lengths), words) for e in errors], float)
        slopes += _PRIOR_PRECISION / len(corpus) * table - np.outer(errors.sum(1), frequency)
        gradient = np.column_stack([slopes, errors.sum(1)])
        squares += gradient**2
        parameters -= _RATE * gradient / np.sqrt(squares)
    return table, bias
