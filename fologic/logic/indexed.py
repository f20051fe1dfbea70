"""⋀ and ⋁ over a range of integers. Their bodies are built once for each value of the index.

So a text that has them is parsed to a tree first, and the rules are run on that from the top down.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from lark import Token, Tree

from fologic.errors import FologicError, LimitError
from fologic.logic import syntax
from fologic.logic.copied import QUOTED
from fologic.logic.rules import Rules
from fologic.logic.scope import Scope
from fologic.logic.substitution import substitute


def has_indices(text: str) -> bool:
    pattern = r"(?:[⋀⋁∧∨]\s*|(?i:and|or))_\s*\{\s*\w+\s*=|…|\.\.\."
    return bool(re.search(pattern, text) and re.search(pattern, re.sub(f"{QUOTED}|//.*", "", text)))


class Expansion:
    def __init__(self, scope: Scope) -> None:
        self._scope, self._rules = scope, Rules()
        # Definitions that use a parameter as an integer, which are built anew for each call.
        self._templates: dict[str, tuple[list[Token], Tree[Token]]] = {}

    def run(self, tree: Tree[Token]) -> None:
        try:
            self._value(tree)
        except RecursionError:
            raise LimitError("a formula with ⋀ or ⋁ nests at most about 300 levels deep") from None

    def _value(self, tree: Any) -> Any:
        if not isinstance(tree, Tree):
            return tree
        self._scope.spend(1)
        match tree.data, tree.children:
            case "indexed", children:
                return self._indexed(*children)
            case "definition", [Token() as name, Tree() as names, Tree() as body] if _is_template(
                body
            ):
                self._templates[name] = self._value(names), body
                return None
            case "call", [Token() as name, *arguments] if name in self._templates:
                return self._instance(name, [*map(self._value, arguments)])
        return self._rule(tree.data, [*map(self._value, tree.children)])

    def _rule(self, name: str, children: list[Any]) -> Any:
        rule = getattr(self._rules, name)
        return rule.visit_wrapper(rule, name, children, None)

    def _indexed(
        self, sign: Any, index: Any, relation: Any, first: Any, last: Any, body: Any
    ) -> Any:
        low, high = self._rule("bounds", [index, relation, self._value(first), self._value(last)])
        parts = []
        for number in range(low, high + 1):
            with self._indices({**self._scope.indices, str(index): number}):
                parts.append(self._value(body))
        return self._rule("joined", [sign, *parts])

    def _instance(self, name: Token, arguments: list[Any]) -> Any:
        scope, (parameters, body) = self._scope, self._templates[name]
        if len(arguments) != len(parameters) or not all(
            isinstance(a, syntax.Term) for a in arguments
        ):
            raise scope.error(f"{name} takes {len(parameters)} terms", name.start_pos or 0)
        given = dict(zip(map(str, parameters), arguments, strict=True))
        numbers = {
            p: n for p, value in given.items() if (n := syntax.as_integer(value)) is not None
        }
        template = self._templates.pop(name)  # so that it cannot call itself
        with self._indices(numbers), scope.apart(given):
            built = self._value(body)
        self._templates[name] = template
        try:
            return substitute(built, given)
        except FologicError as error:
            raise scope.error(str(error), name.start_pos or 0, type(error)) from None

    @contextmanager
    def _indices(self, indices: Mapping[str, int]) -> Iterator[None]:
        outer, self._scope.indices = self._scope.indices, indices
        yield
        self._scope.indices = outer


def _is_template(body: Tree[Token]) -> bool:
    return any(part.data in ("indexed", "call", "mod", "run") for part in body.iter_subtrees())
