"""Balanced data sets: a label and a length for each row, and then a string that fits them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, product

import numpy as np

from fologic.batch.rows import Array
from fologic.checker.machines.product import recogniser_of
from fologic.circuit import to_circuit
from fologic.circuit.stages import has_order
from fologic.deadline import TIMEOUT, Deadline
from fologic.errors import FologicError, LimitError, UndecidedError
from fologic.logic.alphabet import Alphabet, AlphabetLike
from fologic.logic.parser import as_formula
from fologic.logic.pattern import patterns_in
from fologic.logic.syntax import FormulaLike
from fologic.progress import progress
from fologic.sampling.common import CommonClasses
from fologic.sampling.examples import Example, with_prefix_labels
from fologic.sampling.language import Language
from fologic.sampling.near import crossings
from fologic.sampling.ordered import OrderedClass
from fologic.sampling.rare import RareClass

MAX_LENGTH = 1_000_000
CLASSES = ("rejected", "accepted")

_BLOCK_TOKENS, _BLOCK_ROWS = 1 << 21, 1 << 14
_FEW_STRINGS = 16


class Sample(Iterator[Example]):
    """Labelled strings, drawn as they are read. A row's length is uniform over its class's."""

    def __init__(
        self,
        sentence: FormulaLike,
        alphabet: AlphabetLike = None,
        *,
        rows: int = 1000,
        lengths: range = range(41),
        accepted: float = 0.5,
        near_misses: float = 0.0,
        prefix_labels: bool = False,
        words: bool = False,
        seed: int | Iterable[int] = 0,
        timeout: float | None = TIMEOUT,
    ) -> None:
        """`accepted` and `near_misses` are shares of the rows. `timeout` is for each length."""
        sentence = as_formula(sentence)
        _check(rows, lengths, accepted=accepted, near_misses=near_misses)
        Deadline(timeout)
        self.symbols = list(Alphabet.of(alphabet, sentence).closed(sentence).symbols)
        self._lengths, self._timeout, self._prefix_labels = lengths, timeout, prefix_labels
        try:
            self._rng = np.random.default_rng(seed)  # type: ignore[arg-type]
        except (TypeError, ValueError):
            raise FologicError(f"a seed is a whole number, not {seed!r}") from None
        self._language = Language(sentence, self.symbols, words=words)
        self._common = CommonClasses(self._language, lengths[-1], self._rng)
        self._rare: dict[int, RareClass | OrderedClass] = {}
        # For each label, the lengths that have not been found empty or missed.
        self._possible = np.zeros((2, lengths[-1] + 1), bool)
        self._possible[:, lengths.start :] = True
        self._settle_short_lengths()
        self._rows = chain.from_iterable(self._blocks(rows, accepted, near_misses))

    def __iter__(self) -> Iterator[Example]:
        return self._rows

    def __next__(self) -> Example:
        return next(self._rows)

    def empty_lengths(self, label: bool) -> list[int]:
        """The lengths at which a class has so far been shown to have no string."""
        missed = set(self.missed_lengths(label))
        return [n for n in self._lengths if not (self._possible[int(label), n] or n in missed)]

    def missed_lengths(self, label: bool) -> list[int]:
        """With order, those at which no string of a class was found, though there may be one."""
        return sorted(self._rare[label].missed) if label in self._rare else []

    def _settle_short_lengths(self) -> None:
        """One class is always empty at length 0, and that is not worth starting Z3 for."""
        for length in range(self._lengths.start, min(self._lengths.stop, 4)):
            if len(self.symbols) ** length <= _FEW_STRINGS:
                strings = [*product(range(len(self.symbols)), repeat=length)]
                tokens = np.array(strings, self._language.index_type).ravel()
                verdicts = self._language.accepts(tokens, np.full(len(strings), length))
                self._possible[:, length] = False in verdicts, True in verdicts

    def _blocks(
        self, rows: int, accepted: float, near_misses: float
    ) -> Iterator[Iterable[Example]]:
        size = min(_BLOCK_ROWS, _BLOCK_TOKENS // (self._lengths[-1] + 1))
        # The rows left of each kind: rejected, accepted, and then near misses of both.
        totals = np.array([rows - int(rows * accepted + 0.5), int(rows * accepted + 0.5)])
        near = (totals * near_misses + 0.5).astype(int)
        left = np.concatenate([totals - near, near])
        with progress("Sampling", rows) as advance:
            while left.any():
                amounts = self._rng.multivariate_hypergeometric(left, min(size, left.sum()))
                left -= amounts
                kinds = self._rng.permutation(np.arange(4).repeat(amounts))
                yield self._block(kinds % 2, kinds >= 2)
                advance(len(kinds))

    def _block(self, labels: Array, is_near: Array) -> Iterable[Example]:
        # Both classes get the same lengths where they can, so that a length gives no label away.
        ranks = np.where(labels, labels.cumsum(), (1 - labels).cumsum()) - 1
        lengths = self._rng.integers(self._lengths.start, self._lengths.stop, len(labels))[ranks]
        strings = self._strings(labels, lengths, self._any_length)
        neighbours = np.full(len(labels), None)
        if is_near.any():
            strings[is_near], neighbours[is_near] = self._near(strings[is_near], labels[is_near])
        examples = map(Example, strings.tolist(), (labels == 1).tolist(), neighbours.tolist())
        if not self._prefix_labels:
            return examples
        return map(with_prefix_labels, examples, self._language.prefix_labels(strings.tolist()))

    def _near(self, starts: Array, labels: Array) -> tuple[Array, Array]:
        shifts = self._rng.choice([-1, 0, 0, 1], len(starts))
        lengths = np.add(shifts, [*map(len, starts)]).clip(self._lengths[0], self._lengths[-1])
        ends = self._strings(1 - labels, lengths, self._nearest_length)
        return crossings(self._language, starts, ends, self._rng)

    def _strings(
        self, labels: Array, lengths: Array, choose: Callable[[Array, Array], Array]
    ) -> Array:
        """A string for each label. Its length is chosen again until its class has one there."""
        strings = np.empty(len(labels), object)
        is_rare = np.zeros(len(labels), bool)
        slots = np.arange(len(labels))
        while len(slots):
            for label in (0, 1):
                if len(some := np.flatnonzero((labels == label) & ~self._possible[label, lengths])):
                    lengths[some] = choose(self._candidates(label), lengths[some])
            keys = 2 * lengths + labels
            slots = self._common.fill(strings, slots, keys)
            for key in sorted(set(keys[slots].tolist())):
                length, label = divmod(key, 2)
                if self._possible[label, length]:
                    self._possible[label, length : length + self._class(label).gap(length)] = False
            is_rare[slots] = self._possible[labels[slots], lengths[slots]]
            slots = slots[~is_rare[slots]]
        for label, members in self._rare.items():
            if len(slots := np.flatnonzero(is_rare & (labels == label))):
                strings[slots] = members.draw(lengths[slots])
        return strings

    def _class(self, label: int) -> RareClass | OrderedClass:
        if label not in self._rare:
            sentence = self._language.sentence if label else ~self._language.sentence
            options = self._language, label, self._lengths, self._rng, self._timeout
            if patterns_in([sentence]) or has_order([circuit := to_circuit(sentence)]):
                self._rare[label] = OrderedClass(recogniser_of(sentence, self.symbols), *options)
            else:
                self._rare[label] = RareClass(circuit, *options)
        return self._rare[label]

    def _candidates(self, label: int) -> Array:
        if not len(lengths := np.flatnonzero(self._possible[label])):
            first, last = self._lengths[0], self._lengths[-1]
            span = f"{first:,}" if first == last else f"{first:,} to {last:,}"
            if self.missed_lengths(bool(label)):
                raise UndecidedError(
                    f"undecided: no {CLASSES[label]} string of length {span} was found, "
                    "though there may be one; shorter strings are easier to find"
                )
            raise FologicError(
                f"no string of length {span} is {CLASSES[label]}; choose other lengths or another "
                f"alphabet, or ask for {CLASSES[1 - label]} strings alone"
            )
        return lengths

    def _any_length(self, candidates: Array, lengths: Array) -> Array:
        return self._rng.choice(candidates, len(lengths))

    def _nearest_length(self, candidates: Array, lengths: Array) -> Array:
        midpoints = (candidates[1:] + candidates[:-1]) / 2
        ties_broken = lengths + self._rng.uniform(-0.1, 0.1, len(lengths))
        return candidates[midpoints.searchsorted(ties_broken)]


def _check(rows: int, lengths: range, **shares: float) -> None:
    if not isinstance(rows, int) or rows < 0:
        raise FologicError(f"rows is a whole number, not {rows!r}")
    if not (isinstance(lengths, range) and lengths and lengths.start >= 0 and lengths.step == 1):
        raise FologicError(f"lengths is consecutive lengths, such as range(0, 41), not {lengths!r}")
    if lengths[-1] > MAX_LENGTH:
        raise LimitError(f"strings of up to {MAX_LENGTH:,} symbols are drawn, not {lengths[-1]:,}")
    if rows >= 10**9:
        raise LimitError(f"fewer than a billion rows are drawn at once, not {rows:,}")
    for name, share in shares.items():
        if not (isinstance(share, int | float) and 0 <= share <= 1):
            raise FologicError(f"{name} is a share of the rows, from 0 to 1, not {share!r}")
