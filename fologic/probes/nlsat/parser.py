"""English to ground clauses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fologic.errors import FologicError, LimitError
from fologic.nli.prefixes import PrefixMatcher
from fologic.probes.nlsat.arguments import expect
from fologic.probes.nlsat.english import QUERY_MARK
from fologic.probes.nlsat.grammar import EVERYONE, READERS, Literal, Meaning
from fologic.probes.nlsat.solver import Clause

MAX_GROUND_CLAUSES = 1_000_000

_PREFIXES = PrefixMatcher()
_SENTENCE = re.compile(r"[^.?\s][^.?]*")


class Theory(NamedTuple):
    atoms: list[str]  # what variables 1, 2, ... say
    clauses: list[Clause]
    query: int | None = None


class SentenceError(FologicError):
    """A sentence is outside the fragment. `line` counts the lines of the text that was parsed."""

    def __init__(self, cause: str, line: int) -> None:
        super().__init__(cause)
        self.line = line


def parse_english(text: str) -> Theory:
    """The ground clauses of a text in one fragment, and its query if it ends `$query$ q`."""
    expect(text, str, "a text in English")
    body, marked, question = text.partition(QUERY_MARK)
    fragment, said = None, []
    for number, (start, sentence) in enumerate(_sentences(body), 1):
        plain = sentence.lower()
        fragment = fragment or next((name for name in READERS if READERS[name](plain)), None)
        if not (clauses := fragment and READERS[fragment](plain)):
            where = f"the {fragment} fragment" if fragment else "every fragment"
            cause = f"sentence {number} is outside {where}: {_quoted(sentence)}"
            raise SentenceError(cause, text.count("\n", 0, start) + 1)
        said += clauses
    if fragment is None:
        raise SentenceError("there are no sentences", 1)
    query = _read_query(question, fragment, body.count("\n") + 1) if marked else None
    return _ground(said, query)


def _sentences(text: str) -> Iterator[tuple[int, str]]:
    return ((match.start(), " ".join(match[0].split())) for match in _SENTENCE.finditer(text))


def _quoted(sentence: str) -> str:
    return repr(sentence if len(sentence) <= 200 else f"{sentence[:200]}…")


def _read_query(text: str, fragment: str, line: int) -> Literal:
    """One ground literal, after any number of negation prefixes."""
    sentence = " ".join(text.split()).rstrip(".? ")
    plain, negations = _PREFIXES.cancel(sentence.lower())
    match READERS[fragment](plain):
        case [[literal]] if literal.subject != EVERYONE:
            return literal.negated() if negations % 2 else literal
    cause = f"the query is not a single fact in the {fragment} fragment: {_quoted(sentence)}"
    raise SentenceError(cause, line)


def _ground(said: Meaning, query: Literal | None) -> Theory:
    """State each rule of each individual. The domain is never empty, as in first-order logic."""
    literals = dict.fromkeys(v for clause in ([*said, [query]] if query else said) for v in clause)
    named = dict.fromkeys(name for v in literals for name in (v.subject, v.object))
    domain = [name for name in named if name not in ("", EVERYONE)] or ["someone"]
    general = [any(v.subject == EVERYONE for v in clause) for clause in said]
    if (size := len(said) + sum(general) * (len(domain) - 1)) > MAX_GROUND_CLAUSES:
        raise LimitError(f"{size:,} ground clauses are past the limit of {MAX_GROUND_CLAUSES:,}")

    # "Carrot" and "carrots" are one variable where a text has both.
    foods = [literal.predicate for literal in literals if not literal.subject]
    singular = {food + ending: food for food in foods for ending in ("s", "es")}
    numbers: dict[tuple[str, str, str], int] = {}

    def number(literal: Literal, individual: str = "") -> int:
        subject, predicate, positive, other = literal
        subject = individual if subject == EVERYONE else subject
        atom = subject, singular.get(predicate, predicate), other
        variable = numbers.setdefault(atom, len(numbers) + 1)
        return variable if positive else -variable

    clauses = [
        tuple([number(literal, individual) for literal in clause])
        for clause, is_general in zip(said, general, strict=True)
        for individual in (domain if is_general else [""])
    ]
    asked = number(query) if query else None
    return Theory([_spelled(atom) for atom in numbers], clauses, asked)


def _spelled(atom: tuple[str, str, str]) -> str:
    return re.sub(" is a (?=[aeiou])", " is an ", " ".join(atom).strip())
