"""The encoder's arithmetic on terms of the logic, which stand for every string at once.

In the first layer each class c has a constant attention weight e and value v. With n positions in
the class, the attention's output is at least t exactly when Σ e · (v - t) · n ≥ 0, which is a
linear comparison of counts. A few of these tell a channel's value. The later steps are linear in
such values, and each rounding is again a few comparisons.

With two layers, the first is written out once for each class. In the second, e and v depend on the
string, but each has few values, so e · n is a tree of choices with a constant factor at each leaf.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import chain, product
from typing import Any

from torch import Tensor

from fologic.compiler.fixed_point.forward import forward
from fologic.compiler.fixed_point.model import FixedPointEncoder
from fologic.compiler.fixed_point.quantities import Linear, Rounded, product_ends
from fologic.compiler.fixed_point.shape import MAX_SCORE
from fologic.deadline import Budget
from fologic.errors import FologicError, LimitError
from fologic.logic.builders import mod
from fologic.logic.dag import walk
from fologic.logic.syntax import TRUE, Count, Formula, Sum, Term, add, term, weights

MAX_STEPS = 500_000  # a step is one summand of one comparison, or as much other work
_ADVICE = ". Train one with fewer layers, bits or channels, or a shorter period"
MAX_TWO_LAYER_CLASSES = 32
_STEPS_A_COMPARISON = 20  # however short it is
_ENTRIES_A_STEP = 64  # of a table of weights that a comparison reads
_PRODUCTS_A_STEP = 8

# For each class, its sums (Linear) or its activations (Rounded). Before the first attention no
# value depends on the string, so they are a tensor.
Vectors = list[list[Any]]
Values = Tensor | Vectors
Lazy = Callable[[], Term]  # built only if the output depends on it

_ONE = Rounded(1, 1, lambda t: TRUE)


class Symbolic:
    """An `Arithmetic` with one stream for each class, whose positions attention cannot part."""

    def __init__(self, model: FixedPointEncoder) -> None:
        if not isinstance(model, FixedPointEncoder):
            raise FologicError(f"expected a trained model, but found a {type(model).__name__}")
        self.shape, self.alphabet = model.shape, model.alphabet
        self.numeric = model.arithmetic("cpu")
        self.embeddings = self.numeric.embeddings()
        self._budget = Budget(MAX_STEPS, "the model's sentence is too large: building it", _ADVICE)
        if self.shape.layers > 2:
            raise LimitError(f"the model has {self.shape.layers} layers, and at most 2 extract")
        if self.shape.layers == 2 and len(self.embeddings) - 1 > MAX_TWO_LAYER_CLASSES:
            raise LimitError(
                f"the model has {len(self.embeddings) - 1:,} pairs of symbol and position class, "
                f"and with two layers at most {MAX_TWO_LAYER_CLASSES} extract; use one layer"
            )

    def logits(self) -> list[Linear]:
        embeddings: Values = self.embeddings[None]
        return _vectors(forward(self, self.shape, embeddings))[0]

    def at_cls(self, stream: Values) -> Values:
        return self.numeric.at_cls(stream) if isinstance(stream, Tensor) else stream[:1]

    def add(self, stream: Values, change: Values) -> Values:
        return [
            [Linear.of([(1, x), (1, dx)]) for x, dx in zip(old, new, strict=True)]
            for old, new in zip(_vectors(stream), _vectors(change), strict=True)
        ]

    def affine(self, name: str, inputs: Values, unit: int) -> Values:
        if isinstance(inputs, Tensor):
            return self.numeric.affine(name, inputs, unit)
        tensors = self.numeric.weights
        rows, biases = (tensors[f"{name}_{kind}"].long().tolist() for kind in ("weight", "bias"))
        length = sum(len(x.coefficients) if isinstance(x, Linear) else 1 for x in chain(*inputs))
        self._budget.spend(len(rows) * length // _PRODUCTS_A_STEP)
        pairs = list(zip(rows, biases, strict=True))
        return [
            [Linear.of(zip(row, vector, strict=True), unit * bias) for row, bias in pairs]
            for vector in inputs
        ]

    def activate(self, sums: Values, *, relu: bool = False) -> Values:
        if isinstance(sums, Tensor):
            return self.numeric.activate(sums, relu=relu)
        least, most = 0 if relu else -self.shape.top, self.shape.top
        return [
            [self.round(partial(getattr, z, "term"), z.ends, least, most) for z in vector]
            for vector in sums
        ]

    def attend(self, queries: Values, keys: Values, values: Values) -> Values:
        if isinstance(queries, Tensor) and isinstance(keys, Tensor) and isinstance(values, Tensor):
            by_query = self.numeric.powers(queries, keys)[0].long().unbind(1)
            heads = self.numeric.by_head(values)[0].long()
            return [self.constant_means(powers, heads) for powers in by_query]
        return [self.varying_means(q, _vectors(keys), _vectors(values)) for q in _vectors(queries)]

    def constant_means(self, powers: Tensor, values: Tensor) -> list[Rounded]:
        """In the first layer, each class has a constant attention weight and a constant value."""
        means = []
        for power, channels in zip(powers, values, strict=True):
            power = power // power.min()
            mass = cache(partial(self.weighed, power))
            for value in channels.T:
                # CLS is in every string, so the mean reaches the greatest value only if CLS has it.
                low, high = int(value.min()), int(value.max() - (value[0] < value.max()).long())
                total = cache(partial(self.weighed, power * value))
                means.append(self.mean(total, mass, low, high))
        return means

    def varying_means(self, query: list[Rounded], keys: Vectors, values: Vectors) -> list[Rounded]:
        """In the second layer, the weights and the values depend on the string too."""
        places = product(self.alphabet, range(self.shape.period))
        counts = [term(1), *(self.count({symbol: 1}, offset) for symbol, offset in places)]
        size, means = self.shape.width // self.shape.heads, []
        for start in range(0, self.shape.width, size):
            head = slice(start, start + size)
            scores = [self.score(query[head], key[head]) for key in keys]
            masses = cache(partial(_masses, scores, counts))
            mass = cache(partial(_total, [_ONE] * len(keys), masses))
            for channel in zip(*(value[head] for value in values), strict=True):
                low, high = min(v.low for v in channel), max(v.high for v in channel)
                means.append(self.mean(cache(partial(_total, channel, masses)), mass, low, high))
        return means

    def score(self, query: Sequence[Rounded], key: Sequence[Rounded]) -> Rounded:
        pairs = [(q, k) for q, k in zip(query, key, strict=True) if product_ends(q, k) != (0, 0)]
        low, high = (sum(product_ends(q, k)[end] for q, k in pairs) for end in (0, 1))
        products = cache(lambda: add((1, q.times(k.term)) for q, k in pairs))
        return self.round(products, (low, high), -MAX_SCORE, MAX_SCORE)

    def mean(self, total: Lazy, mass: Lazy, low: int, high: int) -> Rounded:
        """⌊total / mass⌋ ≥ t exactly when total − t · mass ≥ 0, which is linear."""
        return Rounded(low, high, lambda t: self.compare(total() - t * mass() if t else total(), 0))

    def round(self, exact: Lazy, ends: Iterable[int], least: int, most: int) -> Rounded:
        unit = self.shape.one**2
        low, high = (min(max((end + unit // 2) // unit, least), most) for end in ends)
        return Rounded(low, high, lambda t: self.compare(exact(), t * unit - unit // 2))

    def weighed(self, amounts: Tensor) -> Term:
        """Σ weight · the number of positions of each class, with CLS."""
        self._budget.spend(len(amounts) // _PRODUCTS_A_STEP)
        period, by_class = self.shape.period, amounts.tolist()
        tables = [
            dict(zip(self.alphabet, by_class[1 + i :: period], strict=True)) for i in range(period)
        ]
        if all(table == tables[0] for table in tables):
            return Count("p", TRUE, weights(tables[0])) + by_class[0]
        return add(((1, self.count(table, i)) for i, table in enumerate(tables)), by_class[0])

    def count(self, table: dict[str, int], offset: int) -> Term:
        period = self.shape.period
        region = mod((offset + 1) % period, period) if period > 1 else TRUE
        return Count("p", region, weights(table))

    def compare(self, left: Term, least: int) -> Formula:
        """left ≥ least, charged for its length once its sums are flattened."""
        sums = walk([left], lambda node: isinstance(node, Sum))
        summands = {child for total in sums for child in total.children}
        entries = sum(len(s.weights.entries) for s in summands if isinstance(s, Count))
        self._budget.spend(_STEPS_A_COMPARISON + len(summands) + entries // _ENTRIES_A_STEP)
        return left >= least


def _vectors(values: Values) -> Vectors:
    if isinstance(values, Tensor):
        return [[Linear(value, {}) for value in vector] for vector in values[0].long().tolist()]
    return values


def _masses(scores: Sequence[Rounded], counts: Sequence[Term]) -> list[Term]:
    """The attention weight of all the positions in each class."""
    pairs = zip(scores, counts, strict=True)
    return [score.times(count, lambda s: 2 ** (s + MAX_SCORE)) for score, count in pairs]


def _total(values: Sequence[Rounded], masses: Callable[[], list[Term]]) -> Term:
    return add((1, value.times(mass)) for value, mass in zip(values, masses(), strict=True))
