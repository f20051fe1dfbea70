"""The equations with w unknown.

⋁_{i=1}^w becomes a quantifier over the integers, and the string becomes an uninterpreted function.
Only `Notation` is replaced, so what Z3 reads is built by the methods that build the real sentences.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count as naturals
from typing import Any

from fologic.checker.smtlib import gate_term, linear
from fologic.circuit import nodes
from fologic.compiler.negation.equations import Indexed, Notation
from fologic.logic import syntax
from fologic.logic.dag import fold, rewrite, walk
from fologic.logic.substitution import substitute
from fologic.logic.syntax import Formula, Node, Term, Variable, all_of, any_of, term
from fologic.proofs.lemmas.readings import Repaired, Setting


@dataclass(frozen=True)
class Function:
    """An SMT-LIB function. Calling it gives a formula or a term."""

    name: str
    takes: str = ""  # its arguments' sorts
    gives: str = "Int"

    def __call__(self, *arguments: Any) -> Any:
        nodes = tuple(x if isinstance(x, Node) else term(x) for x in arguments)
        return (_Fact if self.gives == "Bool" else _Number)(self, nodes)


is_whole = Function("is_int", "Real", "Bool")
floor = Function("to_int", "Real")
_times, _modulo = Function("*", "Int Int"), Function("mod", "Int Int")
quotient = Function("div", "Int Int")
_BUILT_IN = {is_whole, floor, quotient, _times, _modulo}


@dataclass(eq=False, repr=False)
class _Call(Node):
    function: Function
    arguments: tuple[Node, ...]

    def __post_init__(self) -> None:
        self._adopt(self.arguments, Node)

    def rebuilt(self, children: Any) -> Node:
        return self.function(*children)


class _Fact(_Call, Formula):
    pass


class _Number(_Call, Term):
    def __mul__(self, other: Any) -> Term:
        return _times(self, other) if isinstance(other, Term) else super().__mul__(other)

    def __mod__(self, other: Any) -> Term:
        return _modulo(self, other)


@dataclass(eq=False, repr=False)
class _ForAll(Formula):
    variable: Term
    body: Formula

    def __post_init__(self) -> None:
        self._adopt([self.variable, self.body], Node)

    def rebuilt(self, children: Any) -> Node:
        return _ForAll(*children)


def integers(names: str) -> list[Any]:
    """Constants, which the claim that mentions them is about for every value."""
    return [Function(name)() for name in names.split()]


def fact(name: str) -> Formula:
    return Function(name, gives="Bool")()


_fresh = naturals()


def for_all(body: Callable[..., Formula], arity: int = 1) -> Formula:
    """The body holds of all integers."""
    variables = integers(" ".join(f"v{next(_fresh)}" for _ in range(arity)))
    formula = body(*variables)
    for variable in reversed(variables):
        formula = _ForAll(variable, formula)
    return formula


def within(first: Any, x: Term, last: Any) -> Formula:
    return (x >= first) & (x <= last)


def every(first: Any, last: Any, body: Indexed) -> Formula:
    return for_all(lambda x: within(first, x, last).implies(body(x)))


def some(first: Any, last: Any, body: Indexed) -> Formula:
    return ~every(first, last, lambda x: ~body(x))


def trying(formula: Formula, *hints: Term) -> Formula:
    """An equivalent formula: each quantifier is joined by its instances at these whole numbers."""

    def visit(node: Node, children: list[Any]) -> Node:
        match node := node.rebuilt(children):
            case _ForAll(variable, body):
                return all_of([node, *(_put(body, variable, hint) for hint in hints)])
            case syntax.Exists((name,), body):
                return any_of([node, *(substitute(body, {name: hint}) for hint in hints)])
        return node

    return rewrite(formula, visit)


def _put(formula: Formula, variable: Term, value: Term) -> Formula:
    return rewrite(formula, lambda node, parts: value if node is variable else node.rebuilt(parts))


def given(*parts: Formula) -> Formula:
    """The last part follows from the others."""
    return all_of(parts[:-1]).implies(parts[-1])


W, POSITION = integers("w position")


class Word:
    """A prefix with unknown symbols, which are numbered from 1, and an unknown length."""

    def __init__(self, name: str) -> None:
        self.symbol, self.length = Function(name, "Int"), Function(f"{name}_length")()

    def __getitem__(self, k: Term) -> Term:
        return self.symbol(k + 1)


class Unknown(Notation):
    m: Callable[[Any], Term]  # the proof supplies the values of ∃m_1 … m_i

    def some(self, first: Any, last: Any, body: Indexed) -> Formula:
        return some(first, last, body)

    def every(self, first: Any, last: Any, body: Indexed) -> Formula:
        return every(first, last, body)

    def exists_m(self, i: Any, body: Callable[[Callable[[Any], Term]], Formula]) -> Formula:
        return body(self.m)

    def mod(self, residue: Any, modulus: Any) -> Formula:
        return _modulo(POSITION - residue, modulus).equals(0)

    def length(self, prefix: Word) -> Term:
        return prefix.length


def equations(reading: type[Repaired] = Repaired, **known: Any) -> Repaired:
    """The reading for an unknown w. `known` replaces methods by what earlier steps showed."""
    unknown = type(reading.__name__, (Unknown, reading), {})(Setting([], 1, separator=None))
    vars(unknown).update({"w": W} | known)
    return unknown


# The connectives that circuits have too are printed as a gate of that kind is.
_GATES: dict[type, nodes.Gate] = {
    syntax.Not: nodes.Negation(nodes.ALWAYS),
    syntax.And: nodes.Conjunction(()),
    syntax.Or: nodes.Disjunction(()),
    syntax.Iff: nodes.Equivalence(()),
    syntax.IfThenElse: nodes.Choice(nodes.ALWAYS, nodes.affine([]), nodes.affine([])),
}
_RELATIONS = {"≠": "distinct", "≤": "<=", "≥": ">="}


def _is_guarded(quantifier: syntax.Quantifier, x: str) -> bool:
    """Whether it is ∃x[x is whole ∧ …] or ∀x[x is whole ∧ … → …], which Z3 does better as Int."""
    guard = quantifier.body
    if isinstance(quantifier, syntax.Forall):
        guard = guard.left if isinstance(guard, syntax.Implies) else syntax.TRUE
    conjunctions = walk([guard], lambda node: isinstance(node, syntax.And))
    return any(is_whole(Variable(x)) in node.children for node in conjunctions)


def negation(claim: Formula) -> str:
    """An SMT-LIB script that has a model unless the claim is valid. Count variables are Real."""
    declared: dict[Function, None] = {}

    def visit(node: Node, parts: list[str]) -> str:
        match node:
            case syntax.Truth(value):
                return gate_term(nodes.Constant(value), parts)
            case Variable(name):
                declared[Function(f"|{name}.|", gives="Real")] = None
                return f"|{name}.|"
            case syntax.Sum(terms, constant):
                return linear(zip((int(c) for c, _ in terms), parts, strict=True), int(constant))
            case _Call(function):
                declared[function] = None
                return f"({function.name} {' '.join(parts)})" if parts else function.name
            case _ForAll():
                return f"(forall (({parts[0]} Int)) {parts[1]})"
            case syntax.Quantifier(variables):
                sorts = (f"(|{x}.| {'Int' if _is_guarded(node, x) else 'Real'})" for x in variables)
                binder = "exists" if isinstance(node, syntax.Exists) else "forall"
                return f"({binder} ({' '.join(sorts)}) {parts[0]})"
            case syntax.Implies():
                return f"(=> {' '.join(parts)})"
            case syntax.Compare(relation):
                return f"({_RELATIONS.get(relation, relation)} {' '.join(parts)})"
        return gate_term(_GATES[type(node)], parts)

    text = fold([claim], visit)[claim]
    lines = [
        f"(declare-fun {f.name} ({f.takes}) {f.gives})" for f in declared if f not in _BUILT_IN
    ]
    script = "\n".join([*lines, f"(assert (not {text}))"])
    # Z3's search depends on names, so these must not depend on what was built before.
    names: dict[str, str] = {}
    return re.sub(r"\bv\d+", lambda name: names.setdefault(name[0], f"v{len(names)}"), script)
