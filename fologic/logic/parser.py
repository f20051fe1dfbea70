"""From text to formulas."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, lru_cache
from os import makedirs, path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from fologic.data.files import PathLike, read_text
from fologic.data.names import suffix
from fologic.errors import FologicError, LimitError
from fologic.logic import order, syntax
from fologic.logic.dag import walk
from fologic.logic.diagnosis import locate, syntax_error
from fologic.logic.pattern import Pattern
from fologic.logic.substitution import substitute
from fologic.logic.syntax import Formula, Node, SortError, Term, Variable, Weights, expect

MAX_DIGITS = 3000
MAX_EXPANSION = 100_000  # nodes rebuilt for calls, which can double at each definition


_Span = tuple[order.Span, Token]  # with its anchor as written


def parse(text: str, *, source: str | None = None) -> Formula:
    """The sentence in `text`, after any definitions. Errors name the file `source`.

    If its name ends in `.cr`, the text is a C-RASP program.
    """
    return _sentence(_read(text, source))


def load(path: PathLike) -> Formula:
    """The sentence in a formula file, or in a C-RASP program whose name ends in `.cr`."""
    return parse(read_text(path), source=str(path))


def as_formula(sentence: syntax.FormulaLike) -> Formula:
    """A formula as it is, or the sentence in a text."""
    if isinstance(sentence, str):
        return _parse_once(sentence)
    expect(Formula, sentence)
    return sentence


_parse_once = lru_cache(maxsize=1024)(parse)  # for a text that is passed in a loop


def _sentence(scope: "_Scope") -> Formula:
    text = scope.text
    if scope.result is None:
        hint = (
            f" after the definitions; end with one, such as {list(scope.definitions)[-1]}"
            if scope.definitions
            else ""
        )
        raise scope.error(f"there is no formula{hint}", len(text.rstrip()))
    scope.check_bound()
    if not isinstance(scope.result, Formula):
        raise scope.error("this is not a formula: compare it with something", len(text.rstrip()))
    return scope.result


def parse_definitions(text: str, *, source: str | None = None) -> dict[str, Formula]:
    """The sentences that `text` names."""
    return _named_sentences(_read(text, source))


def parse_either(
    text: str, names: Collection[str], *, source: str | None = None
) -> Formula | dict[str, Formula]:
    """`parse`, or `parse_definitions` if the text only defines, and defines one of `names`."""
    scope = _read(text, source)
    only_defines = scope.result is None and any(name in scope.definitions for name in names)
    return _named_sentences(scope) if only_defines else _sentence(scope)


def _named_sentences(scope: "_Scope") -> dict[str, Formula]:
    scope.check_bound()
    return {
        name: body
        for name, (parameters, body) in scope.definitions.items()
        if isinstance(body, Formula) and not parameters
    }


def parse_parts(text: str, *, source: str | None = None) -> dict[str, Node]:
    """The formulas and terms that `text` names and that have a value at each position, p."""
    return {
        name: substitute(body, dict.fromkeys(parameters, Variable("p")))
        for name, (parameters, body) in _read(text, source).definitions.items()
        if len(parameters) <= 1 and not body.counts and not isinstance(body, Weights)
    }


def parse_open(text: str) -> Any:
    """A formula, term or table that may have free variables."""
    return _read(text, None).result


@dataclass
class _Scope:
    """What one parse has seen so far."""

    text: str
    source: str | None
    definitions: dict[str, tuple[list[str], Node]] = field(default_factory=dict)
    unbound: dict[str, list[Token]] = field(default_factory=lambda: defaultdict(list))
    bound: dict[str, Token] = field(default_factory=dict)  # each name's latest binder
    result: Node | None = None
    expansion: int = 0
    place: int = 0  # of the latest operator, for errors

    def error(self, cause: str, place: int, kind: type = FologicError) -> FologicError:
        return kind(locate(cause, self.text, place, self.source))

    def use(self, name: Token) -> str:
        self.unbound[str(name)].append(name)
        return str(name)

    def bind(self, name: Token) -> str:
        """Bodies are built before their binders, so the uses to its right are in its scope."""
        if name in self.definitions:
            raise FologicError(f"{name} is already defined; give the variable another name")
        uses = self.unbound[str(name)]
        while uses and _start(uses[-1]) > _start(name):
            uses.pop()
        self.bound[str(name)] = name
        return str(name)

    def bind_to(self, name: Token, ranged: _Span) -> tuple[str, order.Span]:
        """The anchor stands to the right of the binder, but outside its scope."""
        (span, anchor), position = ranged, self.bind(name)
        if span.anchor is not None:
            self.use(anchor)
        return position, span

    def check_bound(self) -> None:
        if uses := [use for uses in self.unbound.values() for use in uses]:
            use = min(uses, key=_start)
            cause = f"{use} is not bound by a quantifier, nor defined"
            if use in self.bound and _start(self.bound[use]) < _start(use):
                cause = (
                    f"{use} is not bound here: it is outside its quantifier. "
                    "Put brackets around all that the quantifier should cover"
                )
            raise self.error(cause, _start(use))


_scope: ContextVar[_Scope] = ContextVar("scope")


def _start(token: Token) -> int:
    return token.start_pos or 0


def _located(build: Callable[..., Any], rule: str, children: list[Any], meta: object) -> Any:
    """Run a rule, and put any error at its operator."""
    scope = _scope.get()
    scope.place = next((_start(c) for c in children if isinstance(c, Token)), scope.place)
    try:
        return build(*children)
    except FologicError as error:
        uses = scope.unbound[error.variable] if isinstance(error, SortError) else None
        kind = LimitError if isinstance(error, LimitError) else FologicError
        raise scope.error(str(error), _start(uses[-1]) if uses else scope.place, kind) from None


def _number(digits: str) -> Fraction:
    if "e" in digits.lower():
        raise FologicError(f"{digits} has an exponent; write the number in full")
    if len(digits) > MAX_DIGITS:
        raise LimitError(f"a number has more than {MAX_DIGITS:,} digits")
    return Fraction(digits)


def _symbol(token: Token) -> str:
    if not token.startswith('"'):
        if len(token) > 1 or token == "_":
            raise FologicError(f'a bare symbol is one letter or digit; use quotes: "{token}"')
        return str(token)
    try:
        return json.loads(token, strict=False)
    except ValueError:
        raise FologicError(f"{token} has a bad escape; write a backslash as \\\\") from None


@v_args(wrapper=_located)
class _Builder(Transformer[Token, Any]):
    """One method for each rule of the grammar."""

    def start(self, *statements: None) -> None:
        pass

    def result(self, node: Node) -> None:
        scope = _scope.get()
        if scope.result is not None:
            raise FologicError("there is more than one formula; join them with `and`")
        scope.result = node

    def definition(self, name: Token, parameters: list[Token] | None, body: Node) -> None:
        scope = _scope.get()
        names = [scope.bind(parameter) for parameter in parameters or ()]
        if name in scope.definitions:
            raise FologicError(f"{name} is defined twice")
        if len(set(names)) < len(names):
            raise FologicError(f"{name} has two parameters of one name")
        scope.definitions[str(name)] = (names, body)

    def names(self, *names: Token) -> list[Token]:
        return list(names)

    def name(self, name: Token) -> Node:
        scope = _scope.get()
        return self._expand(name) if name in scope.definitions else Variable(scope.use(name))

    def call(self, name: Token, *arguments: Term) -> Node:
        if name not in _scope.get().definitions:
            raise FologicError(f"{name} is not defined above; define it with let {name}(…) := …;")
        return self._expand(name, *arguments)

    def _expand(self, name: Token, *arguments: Term) -> Node:
        scope = _scope.get()
        parameters, body = scope.definitions[name]
        if len(arguments) != len(parameters):
            raise FologicError(f"{name} takes {len(parameters)} arguments, not {len(arguments)}")
        expect(Term, *arguments)
        expanded = substitute(body, dict(zip(parameters, arguments, strict=True)))
        if expanded is not body:
            scope.expansion += len(walk([body]))
            if scope.expansion > MAX_EXPANSION + len(scope.text):
                raise LimitError(f"the definitions expand to more than {MAX_EXPANSION:,} parts")
        return expanded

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
        return kind(tuple(map(_scope.get().bind, names)), body)

    def ranged_quantifier(self, word: Token, name: Token, span: _Span, body: Formula) -> Formula:
        kind = order.ExistsIn if word.type == "EXISTS" else order.ForallIn
        return kind(*_scope.get().bind_to(name, span), body)

    def span(self, relation: Token, anchor: Token, offset: syntax.Rational | None) -> _Span:
        sign = syntax.RELATIONS.get(relation, str(relation))
        if sign == "=" and anchor == "last" and offset is None:
            return order.LAST, anchor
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
        return syntax.Count(_scope.get().bind(position), body, syntax.ONES).equals(amount)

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
        atom = syntax.Symbol(frozenset(symbols.table), _scope.get().use(position))
        return atom if offset is None else order.earlier(atom, offset)

    def mod(self, word: Token, position: Token, offset: int | None) -> Formula:
        indices = {mark: int(_number(n)) for mark, n in re.findall(r"([_^])\D*(\d+)", word)}
        atom = syntax.Mod(indices["^"], indices["_"], _scope.get().use(position))
        return atom if offset is None else order.earlier(atom, offset)

    def symbol_count(self, _: Token, weights: Weights) -> Term:
        return syntax.Count("p", syntax.TRUE, weights)

    def count(
        self, binder: Token, span: _Span | None, body: Formula, weights: Weights | None
    ) -> Term:
        scope, name = _scope.get(), binder.update(value=binder[1:])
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


@cache
def _parser() -> Lark:
    folder = path.dirname(__file__)
    # The tables take longer to build than all the rest of start-up. They are kept beside the
    # package's bytecode, which is trusted as much, and never in a folder that others can write.
    tables = path.join(folder, "__pycache__", "grammar.tables")
    with suppress(OSError):
        makedirs(path.dirname(tables), exist_ok=True)
    with open(path.join(folder, "grammar.lark"), encoding="utf-8") as grammar:
        rules = f"{grammar.read()}\nNAME: /{syntax.NAME}/\n"
    return Lark(rules, parser="lalr", transformer=_Builder(), cache=tables)


def _read(text: str, source: str | None) -> _Scope:
    if not isinstance(text, str):
        raise FologicError(f"a formula is parsed from a str, not from {type(text).__name__}")
    scope = _Scope(text, source)
    if text.startswith("re:"):
        scope.result = Pattern(text[3:] if source is None else text[3:].removesuffix("\n"))
        return scope
    if source and suffix(source) == ".cr":
        from fologic.logic.c_rasp import read_program

        scope.result, lines = read_program(text, source)
        scope.definitions = {name: (["p"], line) for name, line in lines.items()}
        return scope
    entered = _scope.set(scope)
    try:
        _parser().parse(text)
    except UnexpectedInput as error:
        raise scope.error(*syntax_error(error, text)) from None
    finally:
        _scope.reset(entered)
    return scope
