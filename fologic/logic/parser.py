"""From text to formulas."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import cache, lru_cache
from os import makedirs, path
from typing import Any

from lark import Lark

from fologic.data.files import PathLike, read_text
from fologic.data.names import suffix
from fologic.errors import FologicError, LimitError
from fologic.logic import syntax
from fologic.logic.diagnosis import QUOTED, syntax_error
from fologic.logic.indexed import Expansion, has_indices
from fologic.logic.pattern import Pattern
from fologic.logic.rules import Rules
from fologic.logic.scope import Scope
from fologic.logic.substitution import substitute
from fologic.logic.syntax import Formula, Node, Term, Variable, expect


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


def _sentence(scope: Scope) -> Formula:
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


def _named_sentences(scope: Scope) -> dict[str, Formula]:
    scope.check_bound()
    return {
        name: body
        for name, (parameters, body, _) in scope.definitions.items()
        if isinstance(body, Formula) and not parameters
    }


def parse_parts(text: str, *, source: str | None = None) -> dict[str, Node]:
    """The formulas and terms that `text` names and that have a value at each position, p."""
    return {
        name: substitute(body, dict.fromkeys(parameters, Variable("p")))
        for name, (parameters, body, _) in _read(text, source).definitions.items()
        if len(parameters) <= 1 and isinstance(body, Formula | Term) and not body.counts
    }


def parse_open(text: str) -> Any:
    """A formula, term or table that may have free variables."""
    return _read(text, None).result


@cache
def _parser(rules: type[Rules] | None) -> Lark:
    """One that runs the rules as it goes, or with None one that gives a tree."""
    folder = path.dirname(__file__)
    # The tables take longer to build than all the rest of start-up. They are kept beside the
    # package's bytecode, which is trusted as much, and never in a folder that others can write.
    tables = path.join(folder, "__pycache__", "grammar.tables")
    with suppress(OSError):
        makedirs(path.dirname(tables), exist_ok=True)
    with open(path.join(folder, "grammar.lark"), encoding="utf-8") as file:
        grammar = f"{file.read()}\nNAME: /{syntax.NAME}/\n"
    return Lark(grammar, parser="lalr", transformer=rules and rules(), cache=tables)


def _read(text: str, source: str | None) -> Scope:
    if not isinstance(text, str):
        raise FologicError(f"a formula is parsed from a str, not from {type(text).__name__}")
    if text.startswith("re:"):
        scope = Scope(text, source)
        scope.result = Pattern(text[3:] if source is None else text[3:].removesuffix("\n"))
        return scope
    if source and suffix(source) == ".cr":
        from fologic.logic.c_rasp import read_program

        return read_program(text, source)
    refusal = None
    if not _has_letters_of_a_pdf(text):
        try:
            return _read_notation(text, source)
        except LimitError:
            raise
        except FologicError as error:
            refusal = error
    from fologic.logic.copied import respelled  # its patterns are slow to compile

    if (copied := respelled(text, source)) == text and refusal:
        raise refusal
    return _read_notation(copied, source)


def _has_letters_of_a_pdf(text: str) -> bool:
    """Italics and subscripts, which the notation would read as symbols of their own."""
    if text.isascii():
        return False
    bare = re.sub(rf"{QUOTED}|//.*|\{{[^{{}}\"]*\}}", "", text)
    return bool(re.search("[\U0001d400-\U0001d7ff]|#[ₐ-ₜ]", bare))


def _read_notation(text: str, source: str | None) -> Scope:
    with Scope(text, source).reading(syntax_error) as scope:
        scope.has_indices = has_indices(text)
        if scope.has_indices:
            Expansion(scope).run(_parser(None).parse(text))
        else:
            _parser(Rules).parse(text)
    return scope
