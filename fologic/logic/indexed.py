"""⋀ and ⋁ over a range of integers. Their bodies are built once for each value of the index.

So a text that has them is parsed to a tree first, and the rules are run on that from the top down.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from lark import Token, Tree

from fologic.errors import LimitError
from fologic.logic import syntax
from fologic.logic.diagnosis import QUOTED
from fologic.logic.rules import Rules
from fologic.logic.scope import Definition, Scope


def has_indices(text: str) -> bool:
    pattern = r"(?:[⋀⋁∧∨]\s*|(?i:and|or))_\s*\{\s*\w+\s*=|…|\.\.\."
    return bool(re.search(pattern, text) and re.search(pattern, re.sub(f"{QUOTED}|//.*", "", text)))


class Expansion:
    def __init__(self, scope: Scope) -> None:
        self._scope, self._rules = scope, Rules()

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
            case "definition", [name, Tree() as names, Tree() as body] if _is_template(body):
                return self._rule("definition", [name, self._value(names), body])
            case "call", [Token() as name, *arguments]:
                name = self._scope.resolved(name)
                if (template := self._scope.defined(name)) and isinstance(template.body, Tree):
                    return self._instance(name, template, [*map(self._value, arguments)])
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

    def _instance(self, name: Token, template: Definition, arguments: list[Any]) -> Any:
        given = self._rule("arguments", [name, *arguments])
        numbers = {
            p: n for p, value in given.items() if (n := syntax.as_integer(value)) is not None
        }
        with self._indices(numbers), self._scope.inside(template):
            built = self._value(template.body)
        return self._rule("instance", [name, built, given])

    @contextmanager
    def _indices(self, indices: Mapping[str, int]) -> Iterator[None]:
        outer, self._scope.indices = self._scope.indices, indices
        yield
        self._scope.indices = outer


def _is_template(body: Tree[Token]) -> bool:
    """Whether a definition may use a parameter as an integer, and so is built for each call."""
    return any(part.data in ("indexed", "call", "mod", "run") for part in body.iter_subtrees())
