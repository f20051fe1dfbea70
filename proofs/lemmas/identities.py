"""The last step, from S_T′ to an encoder of fixed precision, for all lengths: sympy and Z3.

The paper cites this step. Here it is `fologic.compiler.transformer`, whose parts are read directly.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import product
from types import SimpleNamespace
from typing import Any

import sympy
import torch
from sympy import Matrix, Rational

from fologic.checker import witness
from fologic.circuit.nodes import ALWAYS
from fologic.compiler.negation import Construction
from fologic.compiler.transformer import gates, to_transformer, weights
from fologic.compiler.transformer.layout import MAX_BOOST, REFERENCE
from fologic.deadline import Deadline, check_deadline
from fologic.errors import UndecidedError
from fologic.logic.builders import count, forall, if_then_else
from fologic.logic.syntax import Formula, Term, Variable, add
from fologic.proofs.lemmas.obligations import Obligation

ENCODER = "From S_T′ to an encoder"

STEPS: list[Obligation] = []

w, k, m = sympy.symbols("w k m", integer=True, positive=True)
n, a, b = sympy.symbols("n a b", integer=True, nonnegative=True)
slack = sympy.Symbol("slack", nonnegative=True)


def _non_negative(expressions: Iterable[Any], deadline: Deadline) -> bool:
    """Whether each is at least 0 for all values. No is only said with values that show it."""
    for expression in map(sympy.factor, expressions):
        check_deadline()
        if not expression.is_nonnegative:
            symbols = sorted(expression.free_symbols, key=str)
            for values in product([1, 2, 64], repeat=len(symbols)):
                if expression.subs(zip(symbols, values, strict=True)).is_negative:
                    return False
            raise UndecidedError("undecided: sympy could not tell")
    return True


def _valid(formulas: Iterable[Formula], deadline: Deadline) -> bool:
    return all(witness(~formula, timeout=deadline.check()) is None for formula in formulas)


def step(
    *, twin: str, holds: Callable[[Any, Deadline], bool] = _non_negative
) -> Callable[[Callable[[bool], Iterable[Any]]], None]:
    """Add a function of `wrong` to STEPS. Its docstring states it, and all that it yields holds."""

    def register(build: Callable[[bool], Iterable[Any]]) -> None:
        statement = " ".join(str(build.__doc__).split())
        STEPS.append(Obligation(ENCODER, statement, twin, lambda wrong, d: holds(build(wrong), d)))

    return register


def _equal(left: Any, right: Any) -> list[Any]:
    return [left - right, right - left]


def _longest() -> Any:
    return Construction.input_length.fget(SimpleNamespace(width=w, padded=True))  # type: ignore[attr-defined]


def _exact(tensor: torch.Tensor) -> Matrix:
    return Matrix(tensor.tolist()).applyfunc(Rational)


@step(twin="Eq. 2 has |σ| rows")
def length_of_f(wrong: bool) -> Iterator[Any]:
    """f(σ) has w(|σ| + 1) tokens, so T′ reads at most w² + w."""
    length = sympy.summation((k - 1) + (n - k + 1) + (w - n), (k, 1, n + 1 - int(wrong)))
    yield from _equal(length, w * (n + 1))
    yield from _equal(length.subs(n, w), _longest())


@step(twin="the stream is 2¹⁰ times as large")
def layer_norm(wrong: bool) -> Iterator[Any]:
    """LayerNorm's gain is constant to within b²/2⁵⁴ of it, while no value passes 2 units that
    are stored b times as large as the embeddings."""
    eps = Rational(weights.EPS[torch.float64])
    for boost in (1, MAX_BOOST):
        largest = 2 * boost * Rational(weights.STREAM) * (1024 if wrong else 1)
        variance = largest**2 / (1 + slack)
        squared_ratio = eps / (variance + eps)
        yield 1 - squared_ratio
        yield squared_ratio - (1 - Rational(boost**2, 2**54)) ** 2


@step(twin="there is no CLS position")
def attention(wrong: bool) -> Iterator[Any]:
    """With that gain, the weights compiled from #a > #b cancel LayerNorm's mean, attend uniformly,
    and give a logit in proportion to (2(#a - #b) - 1)/(|σ| + 1), for all #a and #b."""
    longest = 16  # a power of two, so that the floats are exact
    model = to_transformer(count("a") > count("b"), "ab", max_length=longest, device="cpu")
    layer: Any
    (layer,) = model.encoder.layers
    mix, gain = layer.self_attn, sympy.diag(*_exact(layer.norm1.weight))
    gain /= sympy.sqrt(Rational(layer.norm1.eps))
    stream = _exact(model.embed(torch.tensor([[0, 1]]))[:, 0]).T  # columns for CLS, a and b
    normed = gain * (stream - sympy.ones(model.width) * stream / model.width)
    projected = _exact(mix.in_proj_weight) * normed + _exact(mix.in_proj_bias) * sympy.ones(1, 3)
    queries, keys, values = (projected[i * model.width :, :][: model.width, :] for i in range(3))
    scores = (keys.T * queries[:, 0] / sympy.sqrt(model.width)).applyfunc(sympy.exp)
    shares = sympy.diag(1, a, b) * scores
    cls = stream[:, 0] + _exact(mix.out_proj.weight) * values * shares / sum(shares)
    yield from _equal(cls[REFERENCE], 0)
    yield from _equal(_exact(layer.linear2.weight).norm(1), 0)  # so the read-out comes next
    meant = (longest + 1) * (2 * (a - b) - 1) / (a + b + 1 - int(wrong))
    yield from _equal((_exact(model.readout.weight) * cls)[0], meant)


@step(twin="L may be off by 2/3", holds=_valid)
def relu_steps(wrong: bool) -> Iterator[Formula]:
    """The ReLU gates for L > 0 and L = 0 are exact for each integer L that is off by up to 1/3."""
    value, tripled = count("a") - count("b"), Variable("tripled")  # some string gives each integer
    off = 2 if wrong else 1

    def neuron(sign: int, coefficients: tuple[int, ...], constant: int) -> tuple[int, Term]:
        """Three times the neuron, which keeps the numbers whole."""
        inner = coefficients[0] * tripled + 3 * constant
        return sign, if_then_else(inner > 0, inner, 0)

    for make, meant in ((gates.positive, value > 0), (gates.zero, value.equals(0))):
        gate: Any
        (gate,) = make(ALWAYS, gates.Form({gates.Atom(ALWAYS, -2, 2): 1})).terms
        output = add(neuron(*parts) for parts in gate.neurons)
        near = (tripled >= 3 * value - off) & (tripled <= 3 * value + off)
        yield forall("tripled", near.implies(output.equals(if_then_else(meant, 3, 0))))


@step(twin="3 log₂(w + 1) bits do")
def precision(wrong: bool) -> Iterator[Any]:
    """By induction, with p bits a sum of k terms up to m in size is off by at most k²m/2ᵖ, in any
    order. So with 4 log₂(w + 1) + log₂ m + 2 bits a count over f(σ) is off by at most 1/4."""

    def error(terms: Any, unit: Any) -> Any:
        return (terms**2 - 1) * m * unit

    # Sums of a + 1 and b + 1 terms are added, and rounded. The unit 2⁻ᵖ is at most 1/terms².
    terms = a + b + 2
    unit = 1 / (terms**2 + slack)
    inherited = error(a + 1, unit) + error(b + 1, unit)
    yield error(terms, unit) - (inherited + unit * (terms * m + inherited))
    positions, unit = _longest() + 1, 1 / (4 * m * (w + 1) ** (3 if wrong else 4))
    yield 1 / positions**2 - unit.subs(m, 1)
    yield Rational(1, 4) - positions**2 * m * unit
