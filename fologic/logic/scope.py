"""What one parse has seen so far: its definitions, and the variables that are not yet bound."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from lark import Token

from fologic.errors import FologicError, LimitError
from fologic.logic import order, syntax
from fologic.logic.diagnosis import locate
from fologic.logic.syntax import Node

MAX_EXPANSION = 100_000  # nodes built for calls and for ranges of integers, which multiply

WrittenSpan = tuple[order.Span, Token]  # with its anchor as written

_LENGTH = "; the length of the string is #p[true]"


@dataclass
class Scope:
    text: str
    source: str | None
    definitions: dict[str, tuple[list[str], Node]] = field(default_factory=dict)
    unbound: dict[str, list[Token]] = field(default_factory=lambda: defaultdict(list))
    bound: dict[str, Token] = field(default_factory=dict)  # each name's latest binder
    indices: Mapping[str, int] = field(default_factory=dict)  # of the ⋀ and ⋁ that are open
    result: Node | None = None
    has_indices: bool = False
    expansion: int = 0
    place: int = 0  # of the latest operator, for errors

    def error(self, cause: str, place: int, kind: type = FologicError) -> FologicError:
        return kind(locate(cause, self.text, place, self.source))

    def spend(self, parts: int) -> None:
        self.expansion += parts
        if self.expansion > MAX_EXPANSION + len(self.text):
            raise LimitError(f"the text expands to more than {MAX_EXPANSION:,} parts")

    def integer(self, name: str) -> int | None:
        """The value of an index, or of a definition such as `let w := 4`."""
        if name in self.indices:
            return self.indices[name]
        return syntax.as_integer(self.definitions[name][1]) if name in self.definitions else None

    def resolved(self, name: Token) -> Token:
        """m_3 for m_j, where j is 3."""
        parts = re.fullmatch(r"(.+)_\{?([^\W\d_]\w*)\}?", name) if self.has_indices else None
        if parts is None or (n := self.integer(parts[2])) is None:
            return name
        return name.update(value=f"{parts[1]}_{n}".replace("-", "minus"))

    @contextmanager
    def apart(self, parameters: Iterable[str]) -> Iterator[None]:
        """For the body of a definition that is built at its call, and sees only its parameters."""
        outer, self.unbound = self.unbound, defaultdict(list)
        yield
        for name in parameters:
            self.unbound.pop(name, None)
        self.check_bound()
        self.unbound = outer

    def use(self, name: Token) -> str:
        name = self.resolved(name)
        self.unbound[str(name)].append(name)
        return str(name)

    def bind(self, name: Token) -> str:
        """Bodies are built before their binders, so the uses to its right are in its scope."""
        name = self.resolved(name)
        if name in self.definitions or name in self.indices:
            raise FologicError(f"{name} is already defined; give the variable another name")
        uses = self.unbound[str(name)]
        while uses and start_of(uses[-1]) > start_of(name):
            uses.pop()
        self.bound[str(name)] = name
        return str(name)

    def bind_to(self, name: Token, ranged: WrittenSpan) -> tuple[str, order.Span]:
        """The anchor stands to the right of the binder, but outside its scope."""
        (span, anchor), position = ranged, self.bind(name)
        if span.anchor is not None:
            self.use(anchor)
        return position, span

    def check_bound(self) -> None:
        if uses := [use for uses in self.unbound.values() for use in uses]:
            use = min(uses, key=start_of)
            cause = f"{use} is not bound by a quantifier, nor defined" + _LENGTH * (
                use in ("n", "N")
            )
            if use in self.bound and start_of(self.bound[use]) < start_of(use):
                cause = (
                    f"{use} is not bound here: it is outside its quantifier. "
                    "Put brackets around all that the quantifier should cover"
                )
            raise self.error(cause, start_of(use))


current: ContextVar[Scope] = ContextVar("scope")


def start_of(token: Token) -> int:
    return token.start_pos or 0
