"""Saying what is wrong with a formula's text, and where."""

import re

from lark import UnexpectedInput, UnexpectedToken

QUOTED = r'"(?:[^"\\\n]|\\.)*"'

_CONTEXT = 60  # characters shown on each side of the caret
_CLOSERS = {"(": ")", "[": "]", "{": "}"}

# A pattern for the text before the place, one for the text after it, and the cause.
_HINTS = [
    (r"MOD", r"", "a modular predicate is written MOD^r_m(p), with numbers for r and m"),
    (r"(?i:MOD)[\d^_{}]*", r"[\^_]", "a modular predicate is written MOD^r_m(p), with numbers"),
    (r"\d", r"\.", "a decimal has digits on both sides of its point"),
    (r"", r"\.\d", "a decimal has digits on both sides of its point"),
    (r"#_", r"", "a count has no subscript: write #a"),
    (r"(#|Q_)", r'"', "a quote is not closed"),
    (r"(#|Q_)", r"", 'a symbol is missing: a letter, a digit, or "text" in straight quotes'),
    (r"(?i:let)\s+[^\s:]+", r"=", "a definition is written let name := body;"),
    (r"", r"(?i:let)\s", "a semicolon is missing before this definition"),
    (r"(∃|∀|exists|forall)[^.(\[]*\w['′]*", r"[^,]", "a quantifier needs a dot or a bracket"),
    (
        r"(∃|∀|exists|forall)",
        r"\^",
        "a counting quantifier is ∃^{=t}p.φ; a bound is #p[φ] ≥ t",
    ),
    (r"=", r"[<>]", "write >= or <= to compare, and -> for an implication"),
    (
        r"(Q_\S+|MOD\S+)\(\s*\w+['′]*\s*[-+−]",
        r"",
        "positions cannot be added in this logic; an offset is a number, as in p-1",
    ),
    (r"", r"\|\s*\w+\s*\|", "the length of the string is #p[true], and #a counts a symbol"),
    (r"\|\s*\w+\s*\|", r"", "the length of the string is #p[true], and #a counts a symbol"),
    (r"", r"[⋀⋁]", "a range of integers is written ⋁_{i=1}^{w} φ"),
    (r"^(?i:re|regex)", r":", "a regular expression starts with re:, in lower case"),
    (r"^", r"'", "a formula has no quotes around it, except those that the shell removes"),
    (r"", r"%", "there is no remainder of counts; MOD^r_m(p) tests a position"),
]


def locate(cause: str, text: str, place: int, source: str | None) -> str:
    """The cause, then the line of text with a caret under the place."""
    start = text.rfind("\n", 0, place) + 1
    before = text[start:place]
    after = text[place : place + _CONTEXT + 1].partition("\n")[0]
    number = text.count("\n", 0, place) + 1
    where = f"{source + ', ' if source else ''}line {number}, column {len(before) + 1}"
    before = "…" + before[-_CONTEXT:] if len(before) > _CONTEXT else before
    after = after[:_CONTEXT] + "…" if len(after) > _CONTEXT else after
    line = "".join(c if c.isprintable() else " " for c in before + after)
    return f"{cause} ({where})\n  {line}\n  {' ' * len(before)}^"


def syntax_error(error: UnexpectedInput, text: str) -> tuple[str, int]:
    """The cause and the place of a failure to parse."""
    token = error.token if isinstance(error, UnexpectedToken) else None
    ended = token is not None and token.type == "$END"
    place = (token.end_pos if token is not None and ended else error.pos_in_stream) or 0
    expected = getattr(error, "expected", None) or getattr(error, "allowed", None) or set()
    before, after = text[max(0, place - _CONTEXT) : place].rstrip(), text[place:]
    for behind, ahead, cause in _HINTS:
        if re.search(f"(?:{behind})$", before) and re.match(ahead, after):
            return cause, place
    found = "at the end" if ended else f"before {(token or after[:1])[:20]!r}"
    if "NUMBER" in expected and (ended or token is not None):
        return f"a {'formula' if 'NOT' in expected else 'term'} is missing {found}", place
    opened = _open_brackets(text[:place])
    if opened and (ended or after[:1] in ")]};"):
        return f"this bracket is not closed: {_CLOSERS[text[opened[-1]]]} is missing", opened[-1]
    if ended:
        return "the formula ends too soon", place
    if after[:1] in ")]}":
        return "this bracket closes nothing", place
    return f"unexpected {str(token or after[:1])[:20]!r}", place


def _open_brackets(text: str) -> list[int]:
    opened: list[int] = []
    for match in re.finditer(QUOTED + r"|//.*|[(\[{}\])]", text):
        if match[0] in _CLOSERS:
            opened.append(match.start())
        elif match[0] in _CLOSERS.values():
            del opened[-1:]
    return opened
