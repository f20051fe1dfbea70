"""How well answers can be guessed with no reasoning: from length, words or counts of signs."""

from collections.abc import Sequence

import numpy as np

from fologic.batch import evaluate_many
from fologic.data.files import PathLike
from fologic.errors import FologicError
from fologic.nli.bag_of_words import fit
from fologic.nli.corpus import Corpus
from fologic.nli.tokens import tokenize
from fologic.probes.accuracy import Accuracy
from fologic.probes.nlsat.english import QUERY_MARK
from fologic.probes.nlsat.labelled import LabelledProblem, hold_out, read_labelled
from fologic.probes.nlsat.parser import parse_english
from fologic.probes.nlsat.signs import imbalance, sign_counts
from fologic.progress import progress

_BINS = 40
_BLOCK_ROWS = 1024


def measure_shortcuts(path: PathLike, *, seed: int = 0) -> dict[str, Accuracy]:
    """Fit each guesser to four fifths of the rows, and score it on the rest.

    Signs are counted only if every row is in one of the fragments.
    """
    _, rows = read_labelled(path)
    train, test = hold_out(rows, 0.2, seed=seed)
    seen, unseen = (Corpus.of(map(_tokens, part)) for part in (train, test))
    labels, gold = np.array([row.label for row in train]), [row.label for row in test]

    def by_figure(figures: Sequence[float]) -> list[int]:
        """The commonest label among the training rows with about the same figure."""
        known, asked = figures[: len(train)], figures[len(train) :]
        edges = np.quantile(known, np.arange(1, _BINS) / _BINS, method="lower")
        votes = np.zeros((_BINS, labels.max() + 1), int)
        np.add.at(votes, (np.searchsorted(edges, known), labels), 1)
        return votes.argmax(axis=1)[np.searchsorted(edges, asked)].tolist()

    classifier, by_words = fit(seen, labels), []
    for start in range(0, len(test), _BLOCK_ROWS):
        block = [*map(_tokens, test[start : start + _BLOCK_ROWS])]
        by_words += np.argmax([evaluate_many(s, block) for s in classifier], axis=0).tolist()
    guesses = {
        "majority": [int(np.bincount(labels).argmax())] * len(test),
        "length": by_figure([*seen.lengths, *unseen.lengths]),
        "bag_of_words": by_words,
    }
    if counted := _all_counts(train + test):
        guesses |= {name: by_figure([row[name] for row in counted]) for name in counted[0]}
    return {name: Accuracy.of(guessed, gold) for name, guessed in guesses.items()}


def _tokens(row: LabelledProblem) -> list[str]:
    return tokenize(" ".join(row.text))


def _all_counts(rows: Sequence[LabelledProblem]) -> list[dict[str, float]]:
    counted = []
    with progress("Counting signs", len(rows)) as advance:
        for row in rows:
            try:
                counted.append(_counts(f" {QUERY_MARK} ".join(row.text)))
            except FologicError:
                return []
            advance(1)
    return counted


def _counts(text: str) -> dict[str, float]:
    _, clauses, query = parse_english(text)
    every, weights = sign_counts(clauses)
    figures = {
        "negations": sum(count for v, count in every.items() if v < 0) / every.total(),
        "sign_imbalance": imbalance(every) / every.total(),
    }
    if query:
        figures |= {
            "query_negated": query < 0,
            "query_occurrences": every[query] + every[-query],
            "query_signs": every[query] - every[-query],
            "query_signs_given_facts": weights[query] - weights[-query],
        }
    return figures
