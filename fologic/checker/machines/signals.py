"""Gates over signals, with constants folded away."""

from collections.abc import Iterable
from typing import Any

from fologic.checker.machines.machine import Signal
from fologic.circuit import nodes
from fologic.circuit.nodes import ALWAYS, NEVER, Affine, Constant


def constant(value: int) -> Signal:
    return Affine((), value)


def _is_constant(number: Signal) -> bool:
    return isinstance(number, Affine) and not number.terms


def linear(terms: Iterable[tuple[int, Signal]], offset: int = 0) -> Signal:
    terms = [(c, number) for c, number in terms if c]
    offset += sum(c * number.constant for c, number in terms if _is_constant(number))
    return nodes.affine([(c, number) for c, number in terms if not _is_constant(number)], offset)


def compared(kind: Any, number: Signal) -> Signal:
    """`kind` is Positive or Zero."""
    if _is_constant(number):
        return Constant(number.constant > 0 if kind is nodes.Positive else number.constant == 0)
    return kind(number)


def choice(condition: Signal, then: Signal, otherwise: Signal) -> Signal:
    if condition is ALWAYS or then is otherwise:
        return then
    return otherwise if condition is NEVER else nodes.Choice(condition, then, otherwise)


def least(one: Signal, other: Signal) -> Signal:
    return choice(compared(nodes.Positive, linear([(1, one), (-1, other)])), other, one)


def greatest(one: Signal, other: Signal) -> Signal:
    return choice(compared(nodes.Positive, linear([(1, one), (-1, other)])), one, other)


def all_of(bits: Iterable[Signal]) -> Signal:
    return _joined(nodes.Conjunction, bits, ALWAYS, NEVER)


def any_of(bits: Iterable[Signal]) -> Signal:
    return _joined(nodes.Disjunction, bits, NEVER, ALWAYS)


def _joined(kind: Any, bits: Iterable[Signal], neutral: Signal, decisive: Signal) -> Signal:
    kept = tuple(dict.fromkeys(bit for bit in bits if bit is not neutral))
    if decisive in kept:
        return decisive
    return kind(kept) if len(kept) > 1 else kept[0] if kept else neutral
