"""How well answers can be guessed with no reasoning: from length, or from counts of words."""

import numpy as np

from fologic.batch import evaluate_many
from fologic.data.files import PathLike
from fologic.nli.bag_of_words import fit
from fologic.nli.corpus import Corpus, Integers
from fologic.nli.tokens import tokenize
from fologic.probes.accuracy import Accuracy
from fologic.probes.nlsat.labelled import hold_out, read_labelled

_LENGTH_BINS = 40
_BLOCK_ROWS = 1024


def measure_shortcuts(path: PathLike, *, seed: int = 0) -> dict[str, Accuracy]:
    """Fit each guesser to four fifths of the rows, and score it on the rest."""
    _, rows = read_labelled(path)
    train, test = hold_out(rows, 0.2, seed=seed)
    seen, unseen = (
        Corpus.of(tokenize(" ".join(row.text)) for row in part) for part in (train, test)
    )
    labels, gold = np.array([row.label for row in train]), [row.label for row in test]

    classifier, by_words = fit(seen, labels), []
    for start in range(0, len(test), _BLOCK_ROWS):
        block = [tokenize(" ".join(row.text)) for row in test[start : start + _BLOCK_ROWS]]
        by_words += np.argmax([evaluate_many(s, block) for s in classifier], axis=0).tolist()
    guesses = {
        "majority": [int(np.bincount(labels).argmax())] * len(test),
        "length": _by_length(seen.lengths, labels, unseen.lengths),
        "bag_of_words": by_words,
    }
    return {name: Accuracy.of(guessed, gold) for name, guessed in guesses.items()}


def _by_length(lengths: Integers, labels: Integers, queries: Integers) -> list[int]:
    """The commonest label among the rows of about the same length."""
    edges = np.quantile(lengths, np.arange(1, _LENGTH_BINS) / _LENGTH_BINS, method="lower")
    votes = np.zeros((_LENGTH_BINS, labels.max() + 1), int)
    np.add.at(votes, (np.searchsorted(edges, lengths), labels), 1)
    return votes.argmax(axis=1)[np.searchsorted(edges, queries)].tolist()
