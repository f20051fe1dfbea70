"""What one parse has seen so far: its definitions, and the variables that are not yet bound."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from typing import Any, NamedTuple, Self

from lark import Token, UnexpectedInput

from fologic.errors import FologicError, LimitError
from fologic.logic import order, syntax
from fologic.logic.diagnosis import locate
from fologic.logic.syntax import Node

MAX_EXPANSION = 100_000  # nodes built for calls and for ranges of integers, which multiply

# What a name that is not bound was likely meant to be.
_MEANT = dict.fromkeys("nN", "; the length of the string is #p[true]")
_MEANT |= {letter: f"; to count that symbol, write #{letter}" for letter in "abcde"}

WrittenSpan = tuple[order.Span, Token]  # with its anchor as written


class Definition(NamedTuple):
    parameters: list[str]
    body: Any  # a node, or the tree of a template, which `indexed.py` builds at each call
    place: int


class Scope:
    def __init__(self, text: str, source: str | None) -> None:
        self.text, self.source = text, source
        self.definitions: dict[str, Definition] = {}
        self.unbound: dict[str, list[Token]] = defaultdict(list)
        self.bound: dict[str, Token] = {}  # each name's latest binder
        self.indices: Mapping[str, int] = {}  # of the ⋀ and ⋁ that are open
        self.result: Node | None = None
        self.has_indices = False
        self.place = 0  # of the latest operator, for errors
        self._expansion = 0
        self._horizon = inf  # the place from which definitions are out of sight

    @contextmanager
    def reading(
        self, diagnose: Callable[[UnexpectedInput, str], tuple[str, int]]
    ) -> Iterator[Self]:
        """Make this the scope that the rules see. `diagnose` finds the cause of a syntax error."""
        entered = current.set(self)
        try:
            yield self
        except UnexpectedInput as error:
            raise self.error(*diagnose(error, self.text)) from None
        finally:
            current.reset(entered)

    def error(self, cause: str, place: int, kind: type = FologicError) -> FologicError:
        return kind(locate(cause, self.text, place, self.source))

    def spend(self, parts: int) -> None:
        self._expansion += parts
        if self._expansion > MAX_EXPANSION + len(self.text):
            raise LimitError(f"the text expands to more than {MAX_EXPANSION:,} parts")

    def defined(self, name: str) -> Definition | None:
        found = self.definitions.get(name)
        return found if found and found.place < self._horizon else None

    def integer(self, name: str) -> int | None:
        """The value of an index, or of a definition such as `let w := 4`."""
        if name in self.indices:
            return self.indices[name]
        return syntax.as_integer(found.body) if (found := self.defined(name)) else None

    def resolved(self, name: Token) -> Token:
        """m_3 for m_j, where j is 3."""
        parts = re.fullmatch(r"(.+)_\{?([^\W\d_]\w*)\}?", name) if self.has_indices else None
        if parts is None or (n := self.integer(parts[2])) is None:
            return name
        return name.update(value=f"{parts[1]}_{n}".replace("-", "minus"))

    @contextmanager
    def inside(self, template: Definition) -> Iterator[None]:
        """For the body of a template, which sees only its parameters and what is defined above."""
        outer = self.unbound, self._horizon
        self.unbound, self._horizon = defaultdict(list), template.place
        yield
        for name in template.parameters:
            self.unbound.pop(name, None)
        self.check_bound()
        self.unbound, self._horizon = outer

    def use(self, name: Token) -> str:
        name = self.resolved(name)
        self.unbound[str(name)].append(name)
        return str(name)

    def bind(self, name: Token) -> str:
        """Bodies are built before their binders, so the uses to its right are in its scope."""
        name = self.resolved(name)
        if self.defined(name) or name in self.indices:
            raise FologicError(f"{name} is already defined; give the variable another name")
        uses = self.unbound[str(name)]
        while uses and start_of(uses[-1]) > start_of(name):
            uses.pop()
        self.bound[str(name)] = name
        return str(name)

    def bind_to(self, name: Token, ranged: WrittenSpan) -> tuple[str, order.Span]:
        """The anchor stands to the right of the binder, but outside its scope."""
        (span, anchor), position = ranged, self.bind(name)
        return position, span if span.anchor is None else span._replace(anchor=self.use(anchor))

    def check_bound(self) -> None:
        if uses := [use for uses in self.unbound.values() for use in uses]:
            use = min(uses, key=start_of)
            hint = _MEANT.get(use, "")
            cause = f"{use} is not bound by a quantifier, nor defined{hint}"
            if use in self.bound and start_of(self.bound[use]) < start_of(use):
                cause = (
                    f"{use} is not bound here: it is outside its quantifier. "
                    "Put brackets around all that the quantifier should cover"
                )
            raise self.error(cause, start_of(use))


current: ContextVar[Scope] = ContextVar("scope")


def start_of(token: Token) -> int:
    return token.start_pos or 0
