"""C-RASP programs, in the syntax of `.cr` files. Each line becomes a formula or a term about p."""

import re
from functools import cache

from lark import Lark, Token, UnexpectedInput, UnexpectedToken, v_args

from fologic.errors import FologicError
from fologic.logic import syntax
from fologic.logic.order import LAST, CountIn, ExistsIn, Span, looking_back
from fologic.logic.rules import Rules, located
from fologic.logic.scope import Definition, Scope, current
from fologic.logic.substitution import unshadowed
from fologic.logic.syntax import Formula, Node, Term, expect

_OFFSETS = {"pred": 1, "pred4": 4}
_PREDICATES: dict[str, Node] = {"pos_even": syntax.Mod(1, 2, "p")}  # C-RASP counts from 0
_BEYOND = "#cstar and match compare the symbols at two positions, which C-RASP itself cannot"


def read_program(text: str, source: str) -> Scope:
    """Each line is a definition, and the result says that the last holds at the last position."""
    with Scope(text, source).reading(_syntax_error) as scope:
        _parser().parse(text)
    if not isinstance(scope.result, Formula):
        cause = "the last line of a program is its verdict, so it must be a truth value"
        raise scope.error(cause, len(text.rstrip()))
    lines = scope.definitions
    verdict = ExistsIn("p", LAST, scope.result)
    scope.result, *bodies = unshadowed([verdict, *(line.body for line in lines.values())])
    for name, body in zip(lines, bodies, strict=True):
        lines[name] = lines[name]._replace(body=body)
    return scope


@cache
def _parser() -> Lark:
    return Lark.open("c_rasp.lark", rel_to=__file__, parser="lalr", transformer=_ProgramRules())


def _syntax_error(error: UnexpectedInput, text: str) -> tuple[str, int]:
    if beyond := re.search(r"(?m)^[ \t]*#cstar\b|\bmatch\s*\(", text):
        return _BEYOND, beyond.start()
    token = error.token if isinstance(error, UnexpectedToken) else None
    if token is not None and token.type in ("$END", "_NEWLINE"):
        ended = token.end_pos if token.type == "$END" else token.start_pos
        return "this line ends too soon; each is name = expression", ended or 0
    place = error.pos_in_stream or 0
    return f"unexpected {str(token or text[place])[:20]!r}", place


@v_args(wrapper=located)
class _ProgramRules(Rules):
    """The rules that differ from the notation's. The connectives and the arithmetic are alike."""

    def assignment(self, name: Token, value: Node) -> None:
        scope = current.get()
        scope.definitions[str(name)], scope.result = Definition(["p"], value, scope.place), value

    def directive(self, word: Token, name: Token | None = None) -> None:
        if word == "#cstar":
            raise FologicError(_BEYOND)
        if name not in (known := [*_OFFSETS, *_PREDICATES]):
            raise FologicError(f"#import takes {', '.join(known)}, and runs no other code")

    def name(self, name: Token) -> Node:
        if line := current.get().defined(name):
            return line.body
        if name not in _PREDICATES:
            raise FologicError(f"{name} is not defined above; a symbol goes in double quotes")
        return _PREDICATES[name]

    def symbol(self, quoted: Token) -> Formula:
        return syntax.Symbol(frozenset([quoted[1:-1]]), "p")

    def choice(self, then: Term, _: Token, condition: Formula, otherwise: Term) -> Term:
        return syntax.IfThenElse(condition, then, otherwise)

    def extreme(self, word: Token, left: Term, right: Term) -> Term:
        expect(Term, left, right)
        return syntax.IfThenElse(left < right if word == "min" else left > right, left, right)

    def prefix_count(self, _: Token, guard: Token | None, body: Formula) -> Term:
        if guard is not None and guard not in _OFFSETS:
            raise FologicError(f"a count's guard is {' or '.join(_OFFSETS)}, not {guard}")
        span = Span("≤", "p") if guard is None else looking_back("p", _OFFSETS[guard])
        return CountIn("p", span, body, syntax.ONES)
