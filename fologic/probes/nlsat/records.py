"""Rows of problems, in NLSat's layout, in ProofWriter's, or as premise and hypothesis."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from fologic.data.files import PathLike
from fologic.data.tables import read_records, row_error
from fologic.errors import FologicError
from fologic.logic.classifier import LABELS
from fologic.probes.nlsat.english import QUERY_MARK
from fologic.probes.nlsat.solver import TRUTH

_COLUMNS = {
    "context": ("context", "premise", "theory", "sentence1"),
    "hypothesis": ("hypothesis", "sentence2", "query"),
    "question": ("question",),
    "answer": ("answer", "gold_label", "label"),
    "options": ("options",),
    "meta": ("meta",),
}
_SURROGATE = re.compile("[\\ud800-\\udfff]")
_SATISFIABILITY = {"yes": "yes", "no": "no", "sat": "yes", "unsat": "no"}
_TRUTH = dict(zip(TRUTH + LABELS, TRUTH * 2, strict=True))


class StatedProblem(NamedTuple):
    row: int
    context: str  # ends `$query$ q` if there is a query
    answer: str | None
    meta: dict[str, Any]
    proofwriter: bool = False  # it came as a multiple-choice question


def read_problems(path: PathLike) -> Iterator[StatedProblem]:
    number = 0
    for number, *values in read_records(path, _COLUMNS, optional=[*_COLUMNS][1:]):
        try:
            yield _problem(number, *values)
        except FologicError as error:
            raise row_error(path, number, str(error)) from None
    if not number:
        raise FologicError(f"{path} has no rows")


def _problem(
    number: int, context: Any, hypothesis: Any, question: Any, answer: Any, options: Any, meta: Any
) -> StatedProblem:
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
    known = _TRUTH if QUERY_MARK in context else _SATISFIABILITY
    if spelling and spelling not in known:
        raise FologicError(f"unknown answer {answer!r:.60}; use one of {', '.join(known)}")
    return StatedProblem(
        number, context, known.get(spelling), _object(meta), bool(question and options)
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
