"""Data sets on which no T′ exists, whatever the construction.

N = {n}, and T says E of everything. Each row is (p, nᵈh, L) for some depth d, so on every D′ any
function T′ is just a label for each depth. Footnote 10 asks that its accuracy always equal T's.
"""

from collections.abc import Iterator, Mapping
from itertools import combinations, product
from typing import NamedTuple

from fologic.deadline import check_deadline
from fologic.logic.classifier import flipped
from fologic.proofs.lemmas.claims import CLASSIFIERS, CONSTANT, says
from fologic.proofs.lemmas.readings import LABEL_SYMBOLS

DEEPEST = 3  # of a row of D
WIDEST = 16

Data = Mapping[int, int]  # the label of each depth


class Impossible(NamedTuple):
    w: int
    data: Data

    def __str__(self) -> str:
        rows = (f"(p, {'n' * d}h, {LABEL_SYMBOLS[x]})" for d, x in self.data.items())
        return f"w = {self.w}; N = {{n}}; {CONSTANT}; D = {{{', '.join(rows)}}}: no T′ exists"


def t_prime_exists(data: Data, w: int) -> bool:
    """Try every T′, a depth at a time. Only the labels that the next D′ reads are kept."""
    check_deadline()
    deepest = max(data)
    right = sum(says(CLASSIFIERS[CONSTANT], f"p{'n' * d}h")[x] for d, x in data.items())
    windows = set(product(range(3), repeat=deepest))
    for k in range(w - deepest - 1):  # the prefixes in η
        longer = ((*window, label) for window in windows for label in range(3))
        windows = {
            labels[1:]
            for labels in longer
            if sum(labels[d] == flipped(x, k) for d, x in data.items()) == right
        }
    return bool(windows)


def _data_sets(w: int, consistent: bool) -> Iterator[Data]:
    depths = range(min(DEEPEST + 1, w - 2))  # since w > |PH|
    for size in range(1, len(depths) + 1):
        for chosen, labels in product(combinations(depths, size), product(range(3), repeat=size)):
            if not consistent or len(set(map(flipped, labels, chosen))) == 1:
                yield dict(zip(chosen, labels, strict=True))


def smallest(*, consistent: bool) -> Impossible | None:
    """The least w, then the fewest rows. If `consistent`, each prefix flips the gold label."""
    found = (
        Impossible(w, data)
        for w in range(1, WIDEST + 1)
        for data in _data_sets(w, consistent)
        if not t_prime_exists(data, w)
    )
    return next(found, None)
