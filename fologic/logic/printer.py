"""From formulas to text that parses to the same formula."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import count as naturals
from typing import Any, ClassVar, NamedTuple

from fologic.logic import order, syntax
from fologic.logic.dag import fold, walk
from fologic.logic.pattern import Pattern
from fologic.logic.substitution import variable_names
from fologic.logic.syntax import ONES, TRUE, Formula, Node, Rational, Weights

_LONGEST_REPEATED = 48  # characters; a longer part that is shared gets a name


class Level(IntEnum):
    """How tightly a piece of text binds."""

    IFF, IMPLIES, OR, AND, NOT, SUM, ATOM = range(7)


class Text(NamedTuple):
    """A rope, so that deep nesting prints in linear time."""

    parts: Sequence["Text | str"]
    level: Level
    size: int

    def __str__(self) -> str:
        done: list[str] = []
        stack: list[Text | str] = [self]
        while stack:
            part = stack.pop()
            if isinstance(part, str):
                done.append(part)
            else:
                stack.extend(reversed(part.parts))
        return "".join(done)


def _text(level: Level, *parts: Text | str) -> Text:
    return Text(parts, level, sum(len(p) if isinstance(p, str) else p.size for p in parts))


def _joined(separator: str, parts: Iterable[Text | str]) -> list[Text | str]:
    return [piece for part in parts for piece in (separator, part)][1:]


class Printer:
    """The papers' notation. A subclass can respell its signs, names, symbols and numbers."""

    signs: ClassVar[Mapping[str, str]] = {}

    def sign(self, sign: str) -> str:
        return self.signs.get(sign, sign)

    def name(self, name: str) -> str:
        return name

    def number(self, number: Rational) -> str:
        return str(number)

    def symbol(self, symbol: str) -> str:
        if len(symbol) == 1 and symbol.isalnum() and unicodedata.is_normalized("NFKC", symbol):
            return symbol
        return self.quoted(symbol)

    def quoted(self, text: str) -> str:
        return json.dumps(text, ensure_ascii=not text.isprintable())

    def subscript(self, text: str) -> str:
        return text

    def lines(self, named: Mapping[str, Node], result: Node | None = None) -> Iterator[str]:
        """Definitions of the shared parts, then those in `named`, then the result."""
        shared, texts = self.spell([*named.values(), *([] if result is None else [result])], named)
        yield from self.definitions(shared | dict(zip(map(self.name, named), texts, strict=False)))
        yield from texts[len(named) :]

    def definitions(self, bodies: Mapping[str, str]) -> Iterator[str]:
        return (f"{self.sign('let ')}{head} := {body};" for head, body in bodies.items())

    def spell(
        self, roots: Sequence[Node], reserved: Iterable[str] = ()
    ) -> tuple[dict[str, str], list[str]]:
        """The long parts that the roots share, by their new names, and the text of each root."""
        uses = Counter(roots) + Counter(c for node in walk(roots) for c in node.children)
        taken = variable_names(*roots) | set(reserved)
        numbers = naturals(1)
        shared: dict[str, str] = {}

        def visit(node: Node, children: list[Text]) -> Text:
            text = self._node(node, children)
            if uses[node] == 1 or text.size <= _LONGEST_REPEATED:
                return text
            letter = "f" if isinstance(node, Formula) else "w" if isinstance(node, Weights) else "t"
            head = self.name(next(n for i in numbers if (n := f"{letter}{i}") not in taken))
            if node.free:
                head += f"({', '.join(map(self.name, sorted(node.free)))})"
            shared[head] = str(text)
            return _text(Level.ATOM, head)

        texts = fold(roots, visit)
        return shared, [str(texts[root]) for root in roots]

    def _node(self, node: Any, children: list[Text]) -> Text:
        sign = self.sign
        match node:
            case syntax.Truth(value):
                return _text(Level.ATOM, sign("⊤" if value else "⊥"))
            case syntax.Symbol() | syntax.Mod():
                return _text(Level.ATOM, f"{self._predicate(node)}({self.name(node.position)})")
            case order.ExistsIn("p", span, syntax.Symbol() | syntax.Mod() as atom) if span.offset:
                return _text(Level.ATOM, f"{self._predicate(atom)}({self._end_of(span)})")
            case order.ExistsIn() | order.ForallIn():
                word = sign("∃" if isinstance(node, order.ExistsIn) else "∀")
                return _text(Level.NOT, f"{word}{self._binder(node)}[", children[0], "]")
            case order.CountIn():
                return self._binding_count(node, *children)
            case Pattern(text):
                return _text(Level.ATOM, self.name("re") + self.quoted(text))
            case syntax.Not(operand):
                level = Level.ATOM if isinstance(operand, syntax.Compare) else Level.NOT
                return _text(Level.NOT, sign("¬"), _within(level, children[0]))
            case syntax.And() | syntax.Or():
                level, word = (Level.AND, "∧") if isinstance(node, syntax.And) else (Level.OR, "∨")
                operands = (_within(level + 1, child) for child in children)
                return _text(level, *_joined(f" {sign(word)} ", operands))
            case syntax.Implies():
                left, right = _within(Level.OR, children[0]), _within(Level.IMPLIES, children[1])
                return _text(Level.IMPLIES, left, f" {sign('→')} ", right)
            case syntax.Iff():
                left, right = (_within(Level.IMPLIES, child) for child in children)
                return _text(Level.IFF, left, f" {sign('↔')} ", right)
            case syntax.Compare(relation):
                return _text(Level.NOT, children[0], f" {sign(relation)} ", children[1])
            case syntax.Quantifier(variables):
                word = sign("∃" if isinstance(node, syntax.Exists) else "∀")
                names = ", ".join(map(self.name, variables))
                return _text(Level.NOT, f"{word}{names}[", children[0], "]")
            case syntax.Variable(name):
                return _text(Level.ATOM, self.name(name))
            case syntax.IfThenElse():
                return _text(Level.ATOM, sign("if"), "(", *_joined(", ", children), ")")
            case syntax.Count():
                return self._count(node, *children)
            case syntax.Sum():
                return self._sum(node, children)
        return _text(Level.ATOM, sign("{") + ", ".join(self._entries(node)) + sign("}"))

    def _predicate(self, atom: syntax.Symbol | syntax.Mod) -> str:
        if isinstance(atom, syntax.Symbol):
            return f"Q_{self.subscript(self._listed([*map(self.symbol, sorted(atom.symbols))]))}"
        residue, modulus = (self.subscript(str(n)) for n in (atom.residue, atom.modulus))
        return f"{self.sign('MOD')}^{residue}_{modulus}"

    def _binder(self, node: syntax.Count | order.Ranged) -> str:
        if isinstance(node, syntax.Count):
            return self.name(node.position)
        relation = self.subscript(self.sign(node.span.relation))
        return f"{self.name(node.position)}{relation}{self._end_of(node.span)}"

    def _end_of(self, span: order.Span) -> str:
        return self.name(span.anchor or "last") + f"-{span.offset}" * bool(span.offset)

    def _listed(self, entries: list[str]) -> str:
        if len(entries) == 1:
            return entries[0]
        return self.sign("{") + ", ".join(entries) + self.sign("}")

    def _entries(self, weights: Weights) -> list[str]:
        entries = [(self.symbol(symbol), weight) for symbol, weight in weights.entries]
        if weights.other:
            entries.append(("*", weights.other))
        if all(weight == 1 for _, weight in entries):
            return [symbol for symbol, _ in entries]
        return [f"{symbol}: {weight}" for symbol, weight in entries]

    def _count(self, count: syntax.Count, body: Text, table: Text) -> Text:
        weights = count.weights
        if count.body is TRUE and count.position == "p" and weights is not ONES:
            if not weights.other and [weight for _, weight in weights.entries] == [1]:
                return _text(Level.ATOM, self.sign("#"), self.symbol(weights.entries[0][0]))
            if str(table).startswith(self.sign("{")):
                return _text(Level.ATOM, self.sign("#"), table)
        return self._binding_count(count, body, table)

    def _binding_count(self, count: syntax.Count | order.CountIn, body: Text, table: Text) -> Text:
        weighted: list[Text | str] = [] if count.weights is ONES else [" : ", table]
        return _text(Level.ATOM, self.sign("#"), self._binder(count), "[", body, *weighted, "]")

    def _sum(self, total: syntax.Sum, children: list[Text]) -> Text:
        parts: list[Text | str] = []
        for (coefficient, _), child in zip(total.terms, children, strict=True):
            factor = "" if abs(coefficient) == 1 else self.number(max(coefficient, -coefficient))
            summand = _within(Level.ATOM, child)
            if factor and summand.size > 1 and str(summand.parts[0])[:1].isalpha():
                factor += self.sign("*")  # 2e3 would read as an exponent
            parts += [" - " if coefficient < 0 else " + ", factor, summand]
        if total.constant or not parts:
            parts += [
                " - " if total.constant < 0 else " + ",
                self.number(max(total.constant, -total.constant)),
            ]
        return _text(Level.SUM, "-" if parts[0] == " - " else "", *parts[1:])


def _within(level: int, text: Text) -> Text:
    return text if text.level >= level else _text(Level.ATOM, "(", text, ")")


def show(node: Node) -> str:
    return "\n".join(Printer().lines({}, node))


def show_definitions(named: Mapping[str, Node]) -> str:
    return "\n".join(Printer().lines(named))
