"""Formulas and strings as the JSON that Tie.lean reads and writes.

A node is its kind, its children, and then its fields.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from fologic.compiler.negation import OMEGA, Construction
from fologic.logic import syntax
from fologic.logic.dag import fold
from fologic.logic.syntax import Formula, Node, Rational, Weights
from fologic.proofs.lemmas.readings import LABEL_SYMBOLS

_NAMED = {OMEGA, *LABEL_SYMBOLS}  # Lean names these symbols, and numbers all others
_RELATIONS = {"=": "eq", "≠": "ne", "<": "lt", "≤": "le", ">": "gt", "≥": "ge"}
_CONNECTIVES = {
    syntax.Not: "not",
    syntax.And: "and",
    syntax.Or: "or",
    syntax.Implies: "implies",
    syntax.Iff: "iff",
    syntax.IfThenElse: "ite",
}


def word(symbols: Iterable[str]) -> list[str | int]:
    return [a if a in _NAMED else int.from_bytes(b"\x01" + a.encode()) for a in symbols]


def read_word(symbols: Iterable[str | int]) -> list[str]:
    return [
        a if isinstance(a, str) else a.to_bytes(a.bit_length() // 8 + 1)[1:].decode()
        for a in symbols
    ]


def number(value: Rational) -> list[int]:
    return [value.numerator, value.denominator]


def table(weights: Weights) -> dict[str, Any]:
    entries = [[*word([a]), number(weight)] for a, weight in weights.entries]
    return {"entries": entries, "other": number(weights.other)}


def setting(construction: Construction, *, labelled: bool = False) -> dict[str, Any]:
    separator = construction.separator
    return {
        "w": construction.width,
        "N": [*map(word, construction.prefixes)],
        "separator": None if separator is None else word([separator])[0],
        "padded": construction.padded,
        "labelled": labelled,
    }


def formula(root: Formula, counts: Sequence[str] = ()) -> Any:
    """A formula with no order. Variables are numbered: p is 0, and `counts` are 1, 2 and so on."""
    positions, variables = {"p": 0}, {x: i for i, x in enumerate(counts, 1)}

    def position(name: str) -> int:
        return positions.setdefault(name, len(positions))

    def variable(name: str) -> int:
        return variables.setdefault(name, len(variables) + 1)

    def visit(node: Node, children: list[Any]) -> Any:
        match node:
            case syntax.Truth(value):
                return ["and" if value else "or", []]
            case syntax.Symbol(symbols, p):
                return ["Q", [], word(sorted(symbols)), position(p)]
            case syntax.Mod(residue, modulus, p):
                return ["MOD", [], residue, modulus, position(p)]
            case syntax.Compare(relation):
                return ["compare", children, _RELATIONS[relation]]
            case syntax.Quantifier(names, body):
                exists, (inner,) = isinstance(node, syntax.Exists), children
                for name in reversed(names):
                    if name in body.positions:
                        inner = ["somewhere" if exists else "everywhere", [inner], position(name)]
                    else:
                        inner = ["ex" if exists else "all", [inner], variable(name)]
                return inner
            case syntax.Variable(name):
                return ["var", [], variable(name)]
            case syntax.Sum(terms, constant):
                pairs = zip(terms, children, strict=True)
                scaled = [["scale", [child], number(c)] for (c, _), child in pairs]
                return ["add", [*scaled, ["const", [], number(constant)]]]
            case syntax.Count(p):
                return ["count", children[:1], position(p), children[1]]
            case Weights():
                return table(node)
        return [_CONNECTIVES[type(node)], children]

    return fold([root], visit)[root]


def textbook(form: Formula) -> Any:
    """A sentence in the form of Equation 4, as its bodies and χ."""
    assert isinstance(form, syntax.Exists)
    *counted, chi = form.body.children
    return [[formula(count.left.body) for count in counted], formula(chi, form.variables)]


def read_formulas(nodes: Iterable[Any], roots: Iterable[int]) -> list[Formula]:
    """Nodes that give their children by index, built by the functions that fologic builds with."""
    built: list[Any] = []
    for kind, children, *fields in nodes:
        built.append(_read_node(kind, [built[i] for i in children], fields))
    return [built[root] for root in roots]


def _read_node(kind: str, children: list[Any], fields: list[Any]) -> Node:
    match kind, fields:
        case "and", _:
            return syntax.all_of(children)
        case "or", _:
            return syntax.any_of(children)
        case "Q", [symbols, p]:
            return syntax.Symbol(frozenset(read_word(symbols)), p)
        case "MOD", _:
            return syntax.Mod(*fields)
        case "compare", [name]:
            return syntax.Compare(next(r for r in _RELATIONS if _RELATIONS[r] == name), *children)
        case "ex" | "all", [names]:
            return (syntax.Exists if kind == "ex" else syntax.Forall)(tuple(names), *children)
        case "var", [name]:
            return syntax.Variable(name)
        case "const", [value]:
            return syntax.term(Fraction(*value))
        case "add", _:
            return syntax.add((1, child) for child in children)
        case "scale", [value]:
            return syntax.add([(Fraction(*value), children[0])])
        case "count", [p, {"entries": entries, "other": other}]:
            listed = {read_word([a])[0]: Fraction(*weight) for a, weight in entries}
            return syntax.Count(p, children[0], syntax.weights(listed, Fraction(*other)))
    return next(node for node in _CONNECTIVES if _CONNECTIVES[node] == kind)(*children)
