"""The forms that speak of order: a variable that ranges up to a position, or just before it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from fologic.errors import FologicError, LimitError
from fologic.logic.dag import interned
from fologic.logic.syntax import ONES, Formula, Mod, Node, SortError, Symbol, Term, Weights, expect

MAX_OFFSET = 1000


class Span(NamedTuple):
    """The positions q with q ≤ anchor, q < anchor, or q = anchor − offset."""

    relation: str
    anchor: str | None  # None for the last position of the string
    offset: int = 0


LAST = Span("=", None)


def looking_back(anchor: str, offset: object) -> Span:
    if type(offset) is not int or offset < 1:
        raise FologicError(f"an offset is a whole number from 1, as in {anchor}-1")
    if offset > MAX_OFFSET:
        raise LimitError(f"an offset is at most {MAX_OFFSET:,}")
    return Span("=", anchor, offset)


@interned
class Ranged(Node):
    """Binds a position to a span. The anchor is outside its scope, so the two may share a name."""

    position: str
    span: Span
    body: Formula

    def __post_init__(self) -> None:
        expect(Formula, self.body)
        self.children, self.counts = (self.body,), self.body.counts
        if others := self.body.positions - {self.position}:
            raise FologicError(
                f"a formula under a range speaks of its own position, {self.position}, "
                f"and of no other; this one speaks of {min(others)}"
            )
        for name in self.counts & {self.position, self.span.anchor}:
            raise SortError(name)
        if self.span.anchor is not None:
            self.positions = frozenset([self.span.anchor])

    def rebuilt(self, children: Sequence[Any]) -> Any:
        return self.within(self.position, self.span, children)

    def within(self, position: str, span: Span, children: Sequence[Any]) -> Any:
        return type(self)(position, span, *children)


class ExistsIn(Ranged, Formula):
    pass


class ForallIn(Ranged, Formula):
    pass


@interned
class CountIn(Ranged, Term):
    """The positions of the span where the body holds, each weighted by its symbol."""

    weights: Weights

    def __post_init__(self) -> None:
        super().__post_init__()
        expect(Weights, self.weights)
        self.children = self.body, self.weights
        if self.span.relation != "=":
            self.anchors = self.positions
        elif self.weights is not ONES:
            raise FologicError("a count at one position takes no weights")


def earlier(atom: Symbol | Mod, offset: object) -> Formula:
    """Q_a(p − offset), for the atom Q_a(p). It is false if there is no such position."""
    return ExistsIn("p", looking_back(atom.position, offset), moved(atom, "p"))


def moved(atom: Symbol | Mod | Ranged, position: str) -> Any:
    """What the atom says of its one free position, said of another."""
    if isinstance(atom, Symbol):
        return Symbol(atom.symbols, position)
    if isinstance(atom, Mod):
        return Mod(atom.residue, atom.modulus, position)
    return atom.within(atom.position, atom.span._replace(anchor=position), atom.children)
