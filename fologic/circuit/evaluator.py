"""Exact evaluation on one string: the circuit, compiled to a Python function."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import chain, compress, cycle, repeat
from typing import Any

from fologic.circuit import to_circuit
from fologic.circuit.code import define, region_function, statements
from fologic.circuit.nodes import ALWAYS, Bit, Residue, Wire
from fologic.circuit.stages import has_order, period, totals_of
from fologic.circuit.stepping import compile_sweeps, compile_trace
from fologic.circuit.sweeps import is_causal, running
from fologic.errors import FologicError
from fologic.logic.parser import as_formula
from fologic.logic.pattern import patterns_in
from fologic.logic.syntax import Formula, FormulaLike, Weights

_MOST_SCANS = 12  # a table with more symbols is looked up token by token


def evaluate(sentence: FormulaLike, string: str | Sequence[str]) -> bool:
    """Whether the sentence holds. A str is read as characters, and a list as tokens."""
    try:
        decide = sentence.decide  # type: ignore[union-attr]
    except AttributeError:
        decide = as_formula(sentence).decide
    return decide(string)


def evaluate_prefixes(sentence: FormulaLike, string: str | Sequence[str]) -> list[bool]:
    """The verdict on each prefix, by its length: the empty one first, and the whole string last.

    A causal sentence takes one pass. One that looks ahead is evaluated on each prefix in turn.
    """
    return _on_prefixes(as_formula(sentence))(_as_string(string))


@lru_cache(maxsize=256)
def _on_prefixes(sentence: Formula) -> Callable[[Sequence[str]], list[bool]]:
    if patterns_in([sentence]):
        return partial(_with_patterns, sentence)
    if not is_causal(outputs := [to_circuit(sentence)]):
        return lambda tokens: [sentence.decide(tokens[:end]) for end in range(len(tokens) + 1)]
    empty, trace = sentence.decide(""), compile_trace(running(outputs))
    return lambda tokens: [empty, *chain.from_iterable(trace(tokens))]


def _with_patterns(sentence: Formula, tokens: Sequence[str]) -> list[bool]:
    from fologic.regular.sentences import left_at_prefixes

    left = left_at_prefixes(sentence, tokens)
    verdicts = {rest: _on_prefixes(rest)(tokens) for rest in set(left)}
    return [verdicts[rest][length] for length, rest in enumerate(left)]


def compile_sentence(sentence: Formula) -> Callable[[Sequence[str]], bool]:
    if patterns_in([sentence]):
        from fologic.regular.sentences import decider

        decide = decider(sentence)
        return lambda string: decide(_as_string(string))
    return compile_circuits([to_circuit(sentence)])


def compile_circuits(outputs: Sequence[Wire]) -> Callable[[Sequence[str]], Any]:
    """A function from a string to the value of the one output, or to a tuple of them all."""
    if has_order(outputs):
        sweep = compile_sweeps(outputs)
        return lambda string: sweep(_as_string(string))
    counting = _Counting()
    names: dict[Wire, str] = {
        total: counting.weigh(counting.select(total.region), total.weights)
        for total in totals_of(outputs)
    }
    gates = list(statements(outputs, names))
    # str.count finds substrings, but a word is never one of a string's characters.
    check = "s = tokens(s)" if counting.has_words else "if type(s) is not str: s = tokens(s)"
    lines = [f"{name} = {expression}" for expression, name in counting.assigned.items()]
    result = f"return {', '.join(names[output] for output in outputs)}"
    return define("s", [check, *lines, *gates, result], counting.constants)


class _Counting:
    """The lines that take counts of the string `s`. Symbols are passed as constants."""

    def __init__(self) -> None:
        self.assigned: dict[str, str] = {}
        self.constants: dict[str, Any] = {"tokens": _tokens, "repeat": repeat}
        self.has_words = False
        self._names: dict[object, str] = {}

    def _assign(self, expression: str) -> str:
        return self.assigned.setdefault(expression, f"c{len(self.assigned)}")

    def _constant(self, key: object, make: Callable[[Any], object]) -> str:
        if key not in self._names:
            self._names[key] = f"k{len(self._names)}"
            self.constants[self._names[key]] = make(key)
        return self._names[key]

    def select(self, region: Bit) -> str:
        if region is ALWAYS:
            return "s"
        if isinstance(region, Residue):
            return self._assign(
                f"s[{(region.remainder - 1) % region.modulus:d}::{region.modulus:d}]"
            )
        return self._assign(f"{self._constant(region, _selector)}(s)")

    def weigh(self, part: str, weights: Weights) -> str:
        other = weights.other
        if len(weights.entries) > _MOST_SCANS:
            weight_of = self._constant(weights, lambda weights: weights.table.get)
            return self._assign(f"sum(map({weight_of}, {part}, repeat({other:d})))")
        terms = [(other, f"len({part})")] if other else []
        for symbol, weight in weights.entries:
            self.has_words |= len(symbol) != 1
            occurrences = self._assign(f"{part}.count({self._constant(symbol, str)})")
            terms.append((weight - other, occurrences))
        total = " + ".join(name if c == 1 else f"{c:d} * {name}" for c, name in terms)
        return total if total.isidentifier() else self._assign(total)


def _selector(region: Bit) -> Callable[[Sequence[str]], list[str]]:
    inside, one_period = region_function(region), range(1, period(region) + 1)
    return lambda string: list(compress(string, cycle(map(inside, one_period))))


def _as_string(string: Sequence[str]) -> Sequence[str]:
    return string if type(string) is str else _tokens(string)


def _tokens(string: Iterable[str]) -> list[str]:
    try:
        tokens = string if type(string) is list else list(string)
        "".join(tokens)
    except TypeError:
        raise FologicError("a string is a str of characters, or a list of str tokens") from None
    return tokens
