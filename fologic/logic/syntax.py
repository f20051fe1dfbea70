"""Formulas and terms of FOC[+;MOD], as an interned DAG. Sorts are checked at construction."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar

from fologic.errors import FologicError, LimitError
from fologic.logic.dag import Vertex, interned, walk

Rational = int | Fraction

MAX_BITS = 10_000  # of a number; Python will not print many more digits than these

RELATIONS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}  # by their other spellings

# A variable's name, here and in the grammar.
NAME = (
    r"(?!Q_|(?i:let|if|true|false|not|and|or|exists|forall)(?![\w'′]))"
    r"[^\W\d]\w*((?<=_)\{\w+\})?(['′]+(_\w+|_\{\w+\})?)?"
)


class SortError(FologicError):
    """A variable is used both as a position and as a count."""

    def __init__(self, variable: str) -> None:
        super().__init__(
            f"{variable} is used as a position and as a count: "
            "positions cannot be compared or added in this logic, except in a range such as q<p"
        )
        self.variable = variable

    def __reduce__(self) -> tuple[Any, ...]:
        return SortError, (self.variable,)


class _NoTruthValue(FologicError, TypeError):
    pass


class Node(Vertex):
    """A formula, a term or a table of weights. `fologic.methods` lets it print and pickle."""

    positions: frozenset[str] = frozenset()  # the free variables of each sort
    counts: frozenset[str] = frozenset()
    anchors: frozenset[str] = frozenset()  # of a term: the positions that its counts run up to

    def _adopt(self, children: Sequence[Node], kind: type[Node]) -> None:
        """Record the children, and the free variables that they bring."""
        self.children = tuple(children)
        for child in children:
            if not isinstance(child, kind):
                expect(kind, child)
        if open_children := [child for child in children if child.positions or child.counts]:
            self.positions, self.counts = open_children[0].positions, open_children[0].counts
        if len(open_children) > 1:
            self.positions = self.positions.union(*[child.positions for child in open_children])
            self.counts = self.counts.union(*[child.counts for child in open_children])
            if clash := self.positions & self.counts:
                raise SortError(min(clash))
        if self.positions and isinstance(self, Term):
            self.anchors = frozenset().union(*[child.anchors for child in open_children])

    @property
    def free(self) -> frozenset[str]:
        return self.positions | self.counts

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"


def expect(kind: type[Node], *nodes: object) -> None:
    for node in nodes:
        if not isinstance(node, kind):
            names = {Formula: "a formula", Term: "a term", Weights: "a table"}
            found = next((names[k] for k in names if isinstance(node, k)), f"{node!r:.60}")
            hint = "; to compare terms write t.equals(u), not t == u" * isinstance(node, bool)
            raise FologicError(f"expected {names[kind]}, but found {found}{hint}")


class Formula(Node):
    """True or false of a string. Combine formulas with `~`, `&`, `|`, `implies` and `iff`."""

    # `fologic.methods` supplies these two.
    decide: Callable[[Sequence[str]], bool]  # the sentence as a function, compiled when first used
    from_text: ClassVar[Callable[[str], Any]]

    def __invert__(self) -> Formula:
        return Not(self)

    def __and__(self, other: FormulaLike) -> Formula:
        return all_of([self, other])

    def __rand__(self, other: FormulaLike) -> Formula:
        return all_of([other, self])

    def __or__(self, other: FormulaLike) -> Formula:
        return any_of([self, other])

    def __ror__(self, other: FormulaLike) -> Formula:
        return any_of([other, self])

    def implies(self, other: FormulaLike) -> Formula:
        return Implies(self, formula(other))

    def iff(self, other: FormulaLike) -> Formula:
        return Iff(self, formula(other))

    def __bool__(self) -> bool:
        raise _NoTruthValue(
            "a formula has no truth value without a string; use &, | and ~ to combine"
        )


FormulaLike = Formula | str


class Term(Node):
    """A rational number. `==` is identity, so the comparison is written `equals`."""

    __hash__ = Node.__hash__

    def __eq__(self, other: object) -> bool:
        if isinstance(other, int | float | Fraction):
            raise FologicError(
                "== and != tell whether two terms are written alike; "
                f"to compare, write t.equals({other}) or t.differs({other})"
            )
        return self is other

    def __add__(self, other: Term | Rational) -> Term:
        return add([(1, self), (1, other)])

    def __radd__(self, other: Rational) -> Term:
        return add([(1, other), (1, self)])

    def __sub__(self, other: Term | Rational) -> Term:
        return add([(1, self), (-1, other)])

    def __rsub__(self, other: Rational) -> Term:
        return add([(1, other), (-1, self)])

    def __neg__(self) -> Term:
        return add([(-1, self)])

    def __mul__(self, other: Term | Rational) -> Term:
        for factor, rest in ((term(other), self), (self, term(other))):
            if isinstance(factor, Sum) and not factor.terms:
                return add([(factor.constant, rest)])
        raise FologicError("terms are linear: one side of a product must be a constant")

    __rmul__ = __mul__

    def __truediv__(self, other: Term | Rational) -> Term:
        divisor = term(other)
        if not isinstance(divisor, Sum) or divisor.terms:
            raise FologicError("terms are linear: a divisor must be a constant")
        if divisor is ZERO:
            raise FologicError("division by zero")
        return add([(1 / Fraction(divisor.constant), self)])

    def equals(self, other: Term | Rational) -> Formula:
        return Compare("=", self, term(other))

    def differs(self, other: Term | Rational) -> Formula:
        return Compare("≠", self, term(other))

    def __lt__(self, other: Term | Rational) -> Formula:
        return Compare("<", self, term(other))

    def __le__(self, other: Term | Rational) -> Formula:
        return Compare("≤", self, term(other))

    def __gt__(self, other: Term | Rational) -> Formula:
        return Compare(">", self, term(other))

    def __ge__(self, other: Term | Rational) -> Formula:
        return Compare("≥", self, term(other))


@interned
class Truth(Formula):
    value: bool


@interned
class Symbol(Formula):
    """Q_a(p): the symbol at a position is one of `symbols`."""

    symbols: frozenset[str]
    position: str

    def __post_init__(self) -> None:
        self.positions = frozenset([self.position])


@interned
class Mod(Formula):
    """MOD^r_m(p): the position, counted from 1, is congruent to `residue`."""

    residue: int
    modulus: int
    position: str

    def __post_init__(self) -> None:
        if self.modulus < 1 or self.residue < 0:
            raise FologicError("a modulus is at least 1, and a residue at least 0")
        self.positions = frozenset([self.position])


@interned
class Not(Formula):
    operand: Formula

    def __post_init__(self) -> None:
        self._adopt([self.operand], Formula)


@interned
class Junction(Formula):
    """Two or more operands. `all_of` and `any_of` take any number."""

    operands: tuple[Formula, ...]

    def __post_init__(self) -> None:
        self._adopt(self.operands, Formula)

    def rebuilt(self, children: Sequence[Any]) -> Node:
        return type(self)(tuple(children))


class And(Junction):
    pass


class Or(Junction):
    pass


@interned
class Arrow(Formula):
    left: Formula
    right: Formula

    def __post_init__(self) -> None:
        self._adopt([self.left, self.right], Formula)


class Implies(Arrow):
    pass


class Iff(Arrow):
    pass


@interned
class Compare(Formula):
    relation: str  # one of = ≠ < ≤ > ≥
    left: Term
    right: Term

    def __post_init__(self) -> None:
        self._adopt([self.left, self.right], Term)
        if self.positions and len(anchors := self.left.anchors | self.right.anchors) > 1:
            raise FologicError(
                "counts up to two different positions, {} and {}, cannot meet in one comparison, "
                "as that would compare the positions".format(*sorted(anchors))
            )

    def rebuilt(self, children: Sequence[Any]) -> Node:
        return Compare(self.relation, *children)


@interned
class Quantifier(Formula):
    """Binds positions and counts alike: a variable's sort follows from its use in the body."""

    variables: tuple[str, ...]
    body: Formula

    def __post_init__(self) -> None:
        self._adopt([self.body], Formula)
        self.positions = self.positions.difference(self.variables)
        self.counts = self.counts.difference(self.variables)

    def rebuilt(self, children: Sequence[Any]) -> Node:
        return type(self)(self.variables, *children)


class Exists(Quantifier):
    pass


class Forall(Quantifier):
    pass


@interned
class Weights(Node):
    """An integer for every symbol. Build it with `weights`."""

    entries: tuple[tuple[str, int], ...]  # sorted by symbol, and none weighs `other`
    other: int  # the weight of every symbol that is not listed

    @cached_property
    def table(self) -> dict[str, int]:
        return dict(self.entries)

    def of(self, symbol: str) -> int:
        return self.table.get(symbol, self.other)


@interned
class Variable(Term):
    """A count variable, which ranges over the rationals."""

    name: str

    def __post_init__(self) -> None:
        self.counts = frozenset([self.name])


@interned
class Sum(Term):
    """Σ coefficient · term + constant; with no terms, a number. Build it with `add`."""

    terms: tuple[tuple[Rational, Term], ...]
    constant: Rational

    def __post_init__(self) -> None:
        self._adopt([summand for _, summand in self.terms], Term)

    def rebuilt(self, children: Sequence[Any]) -> Node:
        return add(zip((c for c, _ in self.terms), children, strict=True), self.constant)


@interned
class Count(Term):
    """#p[body]: the positions where the body holds, each weighted by its symbol."""

    position: str
    body: Formula
    weights: Weights

    def __post_init__(self) -> None:
        expect(Formula, self.body)
        expect(Weights, self.weights)
        self._adopt([self.body, self.weights], Node)
        if self.position in self.counts:
            raise SortError(self.position)
        self.positions = self.positions - {self.position}

    def rebuilt(self, children: Sequence[Any]) -> Node:
        return Count(self.position, *children)


@interned
class IfThenElse(Term):
    condition: Formula
    then: Term
    otherwise: Term

    def __post_init__(self) -> None:
        expect(Formula, self.condition)
        expect(Term, self.then, self.otherwise)
        self._adopt([self.condition, self.then, self.otherwise], Node)


def exact(number: Any) -> Rational:
    """An int or a Fraction. A float is read as the decimal that it prints as."""
    if type(number) is int and number.bit_length() <= MAX_BITS:
        return number
    if type(number) is not Fraction:
        try:
            if isinstance(number, str):
                raise TypeError
            number = Fraction(int(number) if isinstance(number, int) else str(number))
        except (TypeError, ValueError):
            raise FologicError(f"expected a number or a term, but found {number!r}") from None
    if max(number.numerator.bit_length(), number.denominator.bit_length()) > MAX_BITS:
        raise LimitError(f"a number has more than {MAX_BITS:,} bits")
    return int(number) if number.denominator == 1 else number


def formula(value: FormulaLike) -> Formula:
    """A formula as it is, or its text, which may have free variables."""
    found: Any = Formula.from_text(value) if isinstance(value, str) else value
    expect(Formula, found)
    return found


def term(value: Term | Rational) -> Term:
    """A term as it is, or a number as a term."""
    if isinstance(value, Term):
        return value
    if isinstance(value, Node):
        expect(Term, value)
    return Sum((), exact(value))


def as_integer(node: object) -> int | None:
    """The value of a term that is just a whole number."""
    if isinstance(node, Sum) and not node.terms and isinstance(node.constant, int):
        return node.constant
    return None


def summands(term: Term) -> tuple[Sequence[tuple[Rational, Term]], Rational]:
    """The terms and the constant of a sum, or of any other term as a sum of one."""
    return (term.terms, term.constant) if isinstance(term, Sum) else (((1, term),), 0)


def size(roots: Iterable[Node]) -> int:
    """How many operands and entries of tables there are, with each shared node counted once."""
    return sum(len(n.entries if isinstance(n, Weights) else n.children) for n in walk(roots))


def add(terms: Iterable[tuple[Rational, Term | Rational]], constant: Rational = 0) -> Term:
    """Σ coefficient · term + constant. Inner sums stay nested, so that a chain builds quickly."""
    kept = []
    for coefficient, value in terms:
        summand = value if isinstance(value, Term) else term(value)
        if type(summand) is not Sum:
            kept.append((exact(coefficient), summand))
        elif not summand.terms:
            constant += coefficient * summand.constant
        elif len(summand.terms) == 1 and not summand.constant:
            kept.append((exact(coefficient * summand.terms[0][0]), summand.terms[0][1]))
        else:
            kept.append((exact(coefficient), summand))
    if len(kept) == 1 and kept[0][0] == 1 and not constant:
        return kept[0][1]
    return Sum(tuple(kept), exact(constant))


def weights(table: Mapping[str, Any], other: int | Fraction = 0) -> Weights:
    entries = {symbol: exact(weight) for symbol, weight in table.items()}
    for weight in (exact(other), *entries.values()):
        if not isinstance(weight, int):
            raise FologicError(f"weights are integers, but one is {weight}; scale the count")
    listed = sorted((symbol, int(weight)) for symbol, weight in entries.items() if weight != other)
    return Weights(tuple(listed), int(other))


TRUE, FALSE = Truth(True), Truth(False)
ZERO = Sum((), 0)
ONES = weights({}, 1)
LENGTH = Count("p", TRUE, ONES)


def _junction(kind: type[Junction], formulas: Iterable[FormulaLike], empty: Formula) -> Formula:
    if isinstance(formulas, str) or not isinstance(formulas, Iterable):
        raise FologicError(f"expected a list of formulas, but found {formulas!r}")
    operands = tuple(f if isinstance(f, Formula) else formula(f) for f in formulas)
    return kind(operands) if len(operands) > 1 else operands[0] if operands else empty


def all_of(formulas: Iterable[FormulaLike]) -> Formula:
    return _junction(And, formulas, TRUE)


def any_of(formulas: Iterable[FormulaLike]) -> Formula:
    return _junction(Or, formulas, FALSE)
