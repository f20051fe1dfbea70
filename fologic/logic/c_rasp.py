"""C-RASP programs, in the syntax of `.cr` files. Each line becomes a formula or a term about p."""

import re
from functools import cache
from typing import Any, cast

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken, v_args
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive

from fologic.errors import FologicError
from fologic.logic import syntax
from fologic.logic.diagnosis import locate
from fologic.logic.order import LAST, CountIn, ExistsIn, Span, looking_back
from fologic.logic.substitution import unshadowed
from fologic.logic.syntax import Formula, Node, Term, expect

_OFFSETS = {"pred": 1, "pred4": 4}
_PREDICATES: dict[str, Node] = {"pos_even": syntax.Mod(1, 2, "p")}  # C-RASP counts from 0


def read_program(text: str, source: str | None) -> tuple[Formula, dict[str, Node]]:
    """The sentence that the last line holds at the last position, and each line by its name."""
    builder = _Builder()
    try:
        builder.transform(_parser().parse(text))
    except UnexpectedInput as error:
        cause, place = _syntax_error(error, text)
        raise FologicError(locate(cause, text, place, source)) from None
    except VisitError as error:
        place = (
            next(
                (
                    c.start_pos
                    for c in cast(Tree[Token], error.obj).children
                    if isinstance(c, Token)
                ),
                0,
            )
            or 0
        )
        if not isinstance(fault := error.orig_exc, FologicError):
            raise fault from None
        raise type(fault)(locate(str(fault), text, place, source)) from None
    if not isinstance(builder.latest, Formula):
        cause = "the last line of a program is its verdict, so it must be a truth value"
        raise FologicError(locate(cause, text, len(text.rstrip()), source))
    sentence, *lines = unshadowed([ExistsIn("p", LAST, builder.latest), *builder.lines.values()])
    return sentence, dict(zip(builder.lines, lines, strict=True))


@cache
def _parser() -> Lark:
    return Lark.open("c_rasp.lark", rel_to=__file__, parser="lalr")


def _syntax_error(error: UnexpectedInput, text: str) -> tuple[str, int]:
    if beyond := re.search(r"(?m)^[ \t]*#cstar\b|\bmatch\s*\(", text):
        return _BEYOND, beyond.start()
    token = error.token if isinstance(error, UnexpectedToken) else None
    if token is not None and token.type in ("$END", "_NEWLINE"):
        ended = token.end_pos if token.type == "$END" else token.start_pos
        return "this line ends too soon; each is name = expression", ended or 0
    place = error.pos_in_stream or 0
    return f"unexpected {str(token or text[place])[:20]!r}", place


_BEYOND = "#cstar and match compare the symbols at two positions, which C-RASP itself cannot"


@v_args(inline=True)
class _Builder(Transformer_NonRecursive[Token, Any]):
    """One method for each rule of the grammar."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[str, Node] = {}
        self.latest: Node | None = None

    def assignment(self, name: Token, value: Node) -> None:
        self.lines[str(name)] = self.latest = value

    def directive(self, word: Token, name: Token | None = None) -> None:
        if word == "#cstar":
            raise FologicError(_BEYOND)
        if name not in (known := [*_OFFSETS, *_PREDICATES]):
            raise FologicError(f"#import takes {', '.join(known)}, and runs no other code")

    def name(self, name: Token) -> Node:
        if (value := self.lines.get(name, _PREDICATES.get(name))) is None:
            raise FologicError(f"{name} is not defined above; a symbol goes in double quotes")
        return value

    def symbol(self, quoted: Token) -> Formula:
        return syntax.Symbol(frozenset([quoted[1:-1]]), "p")

    def truth(self, word: Token) -> Formula:
        return syntax.Truth(word == "true")

    def number(self, digits: Token) -> Term:
        return syntax.term(int(digits))

    def disjunction(self, *parts: Formula) -> Formula:
        return syntax.Or(parts[::2])

    def conjunction(self, *parts: Formula) -> Formula:
        return syntax.And(parts[::2])

    def inverse(self, _: Token, operand: Formula) -> Formula:
        return syntax.Not(operand)

    def comparison(self, left: Term, relation: Token, right: Term) -> Formula:
        return syntax.Compare(syntax.RELATIONS.get(relation, str(relation)), left, right)

    def choice(self, then: Term, _: Token, condition: Formula, otherwise: Term) -> Term:
        return syntax.IfThenElse(condition, then, otherwise)

    def sum(self, left: Term, sign: Token, right: Term) -> Term:
        return syntax.add([(1, left), (1 if sign == "+" else -1, right)])

    def signed(self, sign: Token, operand: Term) -> Term:
        return self.sum(syntax.ZERO, sign, operand)

    def product(self, left: Term, _: Token, right: Term) -> Term:
        return syntax.term(left) * right

    def extreme(self, word: Token, left: Term, right: Term) -> Term:
        expect(Term, left, right)
        return syntax.IfThenElse(left < right if word == "min" else left > right, left, right)

    def count(self, _: Token, guard: Token | None, body: Formula) -> Term:
        if guard is not None and guard not in _OFFSETS:
            raise FologicError(f"a count's guard is {' or '.join(_OFFSETS)}, not {guard}")
        span = Span("≤", "p") if guard is None else looking_back("p", _OFFSETS[guard])
        return CountIn("p", span, body, syntax.ONES)
