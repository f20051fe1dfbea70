"""Rows of problems, in NLSat's layout, RuleTaker's, ProofWriter's, or as premise and hypothesis."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from fologic.data.columns import plain
from fologic.data.files import PathLike
from fologic.data.tables import read_records, row_error
from fologic.errors import FologicError
from fologic.logic.classifier import LABELS
from fologic.probes.nlsat.english import QUERY_MARK
from fologic.probes.nlsat.solver import SATISFIABILITY, TRUTH

_COLUMNS = {
    "context": ("context", "premise", "theory", "sentence1"),
    "hypothesis": ("hypothesis", "sentence2", "query"),
    "question": ("question",),
    "answer": ("answer", "gold_label", "label"),
    "options": ("options",),
    "meta": ("meta",),
    **{name: (name,) for name in ("questions", "triples", "rules", "id")},
}
_SURROGATE = re.compile("[\\ud800-\\udfff]")
ANSWER_SPELLINGS: dict[Sequence[str], dict[str, str]] = {
    SATISFIABILITY: {"yes": "yes", "no": "no", "sat": "yes", "unsat": "no"},
    TRUTH: dict(zip(TRUTH + LABELS, TRUTH * 2, strict=True)),
}


class StatedProblem(NamedTuple):
    row: int
    context: str  # ends `$query$ q` if there is a query
    answer: str | None
    meta: dict[str, Any]
    logic: str = "classical"  # the one that its layout implies


def names_a_context(text: str) -> bool:
    """Whether the text has a table's header in it, with a column of problems."""
    return any(plain(cell) in _COLUMNS["context"] for cell in re.split(r'[\t,;|\n"]', text))


def read_problems(path: PathLike, lines: Iterator[str] | None = None) -> Iterator[StatedProblem]:
    """The file's `lines` may be given, if it is open already."""
    number = 0
    for number, *values, questions, triples, rules, name in read_records(
        path, _COLUMNS, optional=_COLUMNS, lines=lines
    ):
        try:
            if questions is None:
                yield _problem(number, *values)
            else:
                facts = [part.get("text") for part in (*_parts(triples), *_parts(rules))]
                context = values[0] or " ".join(map(str, facts))
                yield from _nested(number, context, _parts(questions), str(name))
        except FologicError as error:
            raise row_error(path, number, str(error)) from None
    if not number:
        raise FologicError(f"{path} has no rows")


def _parts(nested: Any) -> list[dict[str, Any]]:
    """RuleTaker lists its parts or numbers them by key, and a table pads them with nulls."""
    parts = [*nested.values()] if isinstance(nested, dict) else nested or []
    if not (isinstance(parts, list) and all(isinstance(part, dict | None) for part in parts)):
        raise FologicError(f"expected RuleTaker's questions, triples or rules: {nested!r:.60}")
    return [part for part in parts if part]


def _nested(
    number: int, context: Any, questions: list[dict[str, Any]], name: str
) -> list[StatedProblem]:
    """RuleTaker's world is closed. ProofWriter marks an open one by OWA, and has unknowns."""
    asked = [
        (q.get("text") or q.get("question"), q.get("label", q.get("answer"))) for q in questions
    ]
    if not asked or not all(text for text, _ in asked):
        raise FologicError("it needs questions, each with its text")
    problems = [_problem(number, context, text, None, answer, None, None) for text, answer in asked]
    is_open = "OWA" in name or any(problem.answer == "unknown" for problem in problems)
    return [p._replace(logic="chaining" if is_open else "closed-world") for p in problems]


def _problem(
    number: int, context: Any, hypothesis: Any, question: Any, answer: Any, options: Any, meta: Any
) -> StatedProblem:
    if context is None:
        raise FologicError(f"it has no text in any of the columns {', '.join(_COLUMNS['context'])}")
    if not isinstance(context, str) or not context.strip():
        raise FologicError(f"the context is not text: {context!r:.60}")
    if question:  # "... true, false, or unknown? Dave is not furry."
        hypothesis = str(question).rstrip("? ").rpartition("?")[2]
    if hypothesis:
        context = f"{context} {QUERY_MARK} {str(hypothesis).strip()}"
    if _SURROGATE.search(context):  # JSON can spell half of a pair, which no tokenizer reads
        raise FologicError("the text is not valid Unicode")

    spelling = "" if answer is None else str(answer).strip().lower()
    if isinstance(options, list):  # the answer B, of ["A) True", "B) False"]
        letters = (str(option).lower().partition(") ") for option in options)
        spelling = next((text for letter, _, text in letters if letter == spelling), spelling)
    known = ANSWER_SPELLINGS[TRUTH if QUERY_MARK in context else SATISFIABILITY]
    if spelling and spelling not in known:
        raise FologicError(f"unknown answer {answer!r:.60}; use one of {', '.join(known)}")
    return StatedProblem(
        number,
        context,
        known.get(spelling),
        _object(meta),
        "chaining" if question and options else "classical",
    )


def _object(meta: Any) -> dict[str, Any]:
    """A table holds `meta` as JSON text."""
    try:
        meta = json.loads(meta) if meta and isinstance(meta, str) else meta or {}
    except (ValueError, RecursionError):
        meta = None
    if not isinstance(meta, dict):
        raise FologicError("meta is not a JSON object")
    return meta
