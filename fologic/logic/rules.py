"""The rules of the grammar, each of which builds a node from its parts."""

import json
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from lark import Token, Transformer, v_args

from fologic.errors import FologicError, LimitError
from fologic.logic import order, syntax
from fologic.logic.dag import walk
from fologic.logic.pattern import Pattern
from fologic.logic.scope import Definition, WrittenSpan, current, start_of
from fologic.logic.substitution import substitute
from fologic.logic.syntax import Formula, Node, SortError, Term, Variable, Weights, expect

MAX_DIGITS = 3000


def located(build: Callable[..., Any], rule: str, children: list[Any], meta: object) -> Any:
    """Run a rule, and put any error at its operator."""
    scope = current.get()
    scope.place = next((start_of(c) for c in children if isinstance(c, Token)), scope.place)
    try:
        return build(*children)
    except FologicError as error:
        uses = scope.unbound[error.variable] if isinstance(error, SortError) else None
        kind = LimitError if isinstance(error, LimitError) else FologicError
        raise scope.error(str(error), start_of(uses[-1]) if uses else scope.place, kind) from None


def _number(digits: str) -> Fraction:
    if "e" in digits.lower():
        raise FologicError(f"{digits} has an exponent; write the number in full")
    if len(digits) > MAX_DIGITS:
        raise LimitError(f"a number has more than {MAX_DIGITS:,} digits")
    return Fraction(digits)


def _integer(text: str) -> int:
    """Digits, or the name of an index or of a whole number."""
    if (number := int(_number(text)) if text.isdecimal() else current.get().integer(text)) is None:
        raise FologicError(
            f"{text} must be a number, as r and m are in MOD^r_m(p); "
            "an index of ⋀ or ⋁, or the name of a number, will also do"
        )
    return number


def _symbol(token: Token) -> str:
    if not token.startswith('"'):
        if token.startswith("_"):
            raise FologicError(f"a count has no subscript: write #{token[1:] or 'a'} ")
        if len(token) > 1:
            raise FologicError(f'a bare symbol is one letter or digit; use quotes: "{token}"')
        return str(token)
    try:
        return json.loads(token, strict=False)
    except ValueError:
        raise FologicError(f"{token} has a bad escape; write a backslash as \\\\") from None


def _by_parameter(name: Token, arguments: Sequence[Term]) -> dict[str, Term]:
    parameters = current.get().definitions[name].parameters
    if len(arguments) != len(parameters):
        raise FologicError(f"{name} takes {len(parameters)} arguments, not {len(arguments)}")
    expect(Term, *arguments)
    return dict(zip(parameters, arguments, strict=True))


@v_args(wrapper=located)
class Rules(Transformer[Token, Any]):
    """One method for each rule of the grammar, and for each step that `indexed.py` adds."""

    def start(self, *statements: None) -> None:
        pass

    def result(self, node: Node) -> None:
        scope = current.get()
        if scope.result is not None:
            raise FologicError("there is more than one formula; join them with `and`")
        scope.result = node

    def definition(self, name: Token, parameters: list[Token] | None, body: Node) -> None:
        scope = current.get()
        names = [scope.bind(parameter) for parameter in parameters or ()]
        if name in scope.definitions:
            raise FologicError(f"{name} is defined twice")
        if len(set(names)) < len(names):
            raise FologicError(f"{name} has two parameters of one name")
        scope.definitions[str(name)] = Definition(names, body, start_of(name))

    def names(self, *parts: Token | list[Token]) -> list[Token]:
        return [name for part in parts for name in (part if isinstance(part, list) else [part])]

    def run(self, first: Token, last: Token) -> list[Token]:
        scope = current.get()
        (stem, _, low), (other, _, high) = (
            name.replace("{", "").replace("}", "").rpartition("_") for name in (first, last)
        )
        if not stem or stem != other:
            raise FologicError("the ends of a run of variables differ in their index, as z_1 … z_k")
        numbers = range(_integer(low), _integer(high) + 1)
        scope.spend(max(0, numbers.stop - numbers.start))
        return [first.update(value=f"{stem}_{n}") for n in numbers]

    def bounds(self, index: Token, relation: Token, *ends: Term) -> list[int]:
        numbers = [n for end in ends if (n := syntax.as_integer(end)) is not None]
        if relation != "=" or len(numbers) < 2:
            raise FologicError(
                f"{index} runs between whole numbers, as in ⋁_{{{index}=1}}^{{w}} after let w := 4;"
            )
        return numbers

    def joined(self, sign: Token, *parts: Formula) -> Formula:
        return (syntax.all_of if sign[0] in "⋀∧aA" else syntax.any_of)(parts)

    def name(self, name: Token) -> Node:
        scope = current.get()
        if name in scope.indices:
            return syntax.term(scope.indices[name])
        if scope.defined(name := scope.resolved(name)):
            return self._expand(name)
        if len(name) == 2 and name[0] in scope.indices and name[1].isalpha():  # a product, as yb
            return syntax.term(self.name(name.update(value=name[1]))) * scope.indices[name[0]]  # type: ignore[arg-type]
        return Variable(scope.use(name))

    def call(self, name: Token, *arguments: Term) -> Node:
        scope = current.get()
        if not scope.defined(name := scope.resolved(name)):
            capital = f"write Q{name[1:]} for a symbol, or " if name.startswith("q_") else ""
            raise FologicError(
                f"{name} is not defined above; {capital}define it with let {name}(…) := …;"
            )
        return self._expand(name, *arguments)

    def _expand(self, name: Token, *arguments: Term) -> Node:
        scope = current.get()
        body = scope.definitions[name].body
        expanded = substitute(body, _by_parameter(name, arguments))
        if expanded is not body:
            scope.spend(len(walk([body])))
        return expanded

    def arguments(self, name: Token, *arguments: Term) -> dict[str, Term]:
        return _by_parameter(name, arguments)

    def instance(self, _: Token, body: Node, arguments: dict[str, Term]) -> Node:
        return substitute(body, arguments)

    def iff(self, left: Formula, _: Token, right: Formula) -> Formula:
        return syntax.Iff(left, right)

    def implies(self, left: Formula, _: Token, right: Formula) -> Formula:
        return syntax.Implies(left, right)

    def disjunction(self, *parts: Formula) -> Formula:
        return syntax.Or(parts[::2])

    def conjunction(self, *parts: Formula) -> Formula:
        return syntax.And(parts[::2])

    def negation(self, _: Token, operand: Formula) -> Formula:
        return syntax.Not(operand)

    def quantifier(self, word: Token, names: list[Token], body: Formula) -> Formula:
        kind = syntax.Exists if word.type == "EXISTS" else syntax.Forall
        return kind(tuple(map(current.get().bind, names)), body) if names else body

    def ranged_quantifier(
        self, word: Token, name: Token, span: WrittenSpan, body: Formula
    ) -> Formula:
        kind = order.ExistsIn if word.type == "EXISTS" else order.ForallIn
        return kind(*current.get().bind_to(name, span), body)

    def span(self, relation: Token, anchor: Token, offset: syntax.Rational | None) -> WrittenSpan:
        sign = syntax.RELATIONS.get(relation, str(relation))
        if sign == "=" and anchor == "last" and offset is None:
            return order.LAST, anchor
        if sign == "=" and anchor == "first" and offset is None:
            raise FologicError("only `last` has a name; the first position p has #q<p[true] = 0")
        if sign == "=":
            return order.looking_back(str(anchor), offset), anchor
        if sign not in "≤<" or offset is not None:
            raise FologicError(
                f"a range only looks back: write <={anchor}, <{anchor} or ={anchor}-1"
            )
        return order.Span(sign, str(anchor)), anchor

    def offset(self, sign: Token, digits: Token) -> syntax.Rational:
        if sign == "+":
            raise FologicError("an offset only looks back, as in p-1: positions cannot be added")
        return syntax.exact(_number(digits))

    def exactly(self, _: Token, amount: Term, position: Token, body: Formula) -> Formula:
        return syntax.Count(current.get().bind(position), body, syntax.ONES).equals(amount)

    def comparison(self, *parts: Any) -> Formula:
        return syntax.all_of(
            syntax.Compare(syntax.RELATIONS.get(relation, str(relation)), left, right)
            for left, relation, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False)
        )

    def sum(self, *parts: Any) -> Term:
        signs = [1, *(1 if sign == "+" else -1 for sign in parts[1::2])]
        return syntax.add(zip(signs, parts[::2], strict=True))

    def signed(self, sign: Token, operand: Term) -> Term:
        return syntax.add([(1 if sign == "+" else -1, operand)])

    def times(self, left: Term, _: Token, right: Term) -> Term:
        return syntax.term(left) * right

    def juxtaposed(self, left: Term, right: Term) -> Term:
        return syntax.term(left) * right

    def over(self, left: Term, _: Token, right: Term) -> Term:
        return syntax.term(left) / right

    def number(self, digits: Token) -> Term:
        return syntax.term(_number(digits))

    def pattern(self, quoted: Token) -> Formula:
        return Pattern(_symbol(quoted.update(value=quoted[2:])))

    def true(self, _: Token) -> Formula:
        return syntax.TRUE

    def false(self, _: Token) -> Formula:
        return syntax.FALSE

    def if_then_else(self, _: Token, condition: Formula, then: Term, otherwise: Term) -> Term:
        return syntax.IfThenElse(condition, then, otherwise)

    def symbol_at(self, _: Token, symbols: Weights, position: Token, offset: int | None) -> Formula:
        if symbols.other or set(symbols.table.values()) - {1}:
            raise FologicError("Q takes symbols without weights")
        atom = syntax.Symbol(frozenset(symbols.table), current.get().use(position))
        return atom if offset is None else order.earlier(atom, offset)

    def mod(self, word: Token, position: Token, offset: int | None) -> Formula:
        indices = {mark: _integer(n) for mark, n in re.findall(r"([_^])[\s{]*([^\W_]+)", word)}
        atom = syntax.Mod(indices["^"], indices["_"], current.get().use(position))
        return atom if offset is None else order.earlier(atom, offset)

    def symbol_count(self, _: Token, weights: Weights) -> Term:
        return syntax.Count("p", syntax.TRUE, weights)

    def count(
        self, binder: Token, span: WrittenSpan | None, body: Formula, weights: Weights | None
    ) -> Term:
        scope, name = current.get(), binder.update(value=binder[1:])
        table = syntax.ONES if weights is None else weights
        if span is None:
            return syntax.Count(scope.bind(name), body, table)
        return order.CountIn(*scope.bind_to(name, span), body, table)

    def one_symbol(self, symbol: Token) -> Weights:
        return syntax.weights({_symbol(symbol): 1})

    def entry(self, symbol: Token, weight: Term | None) -> tuple[str | None, syntax.Rational]:
        key = None if symbol.type == "STAR" else _symbol(symbol)
        if weight is None:
            return key, 1
        if not isinstance(weight, syntax.Sum) or weight.terms:
            raise FologicError("a weight is a number")
        return key, weight.constant

    def table(self, *entries: tuple[Any, int]) -> Weights:
        table = dict(entries)
        if len(table) < len(entries):
            raise FologicError("a table lists a symbol twice")
        other = table.pop(None, 0)
        return syntax.weights(table, other)
