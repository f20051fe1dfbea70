"""Problems as a learner sees them: a text, the index of its answer, and its kind and size."""

from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

from fologic.data.files import PathLike
from fologic.data.tables import row_error
from fologic.errors import FologicError, LimitError
from fologic.probes.nlsat.parser import parse_english
from fologic.probes.nlsat.records import read_problems
from fologic.probes.nlsat.solver import SATISFIABILITY, TRUTH
from fologic.probes.nlsat.tasks import fields_of

if TYPE_CHECKING:
    from fologic.probes.models import LoadedModel


class LabelledProblem(NamedTuple):
    """What a model needs of a row, and what its accuracy is broken down by."""

    text: tuple[str, ...]  # the rules, and the query if there is one
    label: int  # an index into the file's answers
    fragment: str
    sampling: str
    variables: int  # 0 if it is not stated and the text is outside the fragments
    line: int


def read_labelled(path: PathLike) -> tuple[Sequence[str], list[LabelledProblem]]:
    """The answers that the file's problems can have, and its rows."""
    answers: Sequence[str] = ()
    rows = []
    for number, text, answer, meta, _ in read_problems(path):
        answers = answers or (SATISFIABILITY if answer in SATISFIABILITY else TRUTH)
        if answer is None:
            raise row_error(path, number, "it has no answer")
        if answer not in answers:
            raise row_error(path, number, "rows with and without a query are mixed")
        fragment, sampling = str(meta.get("fragment", "-")), str(meta.get("sampling", "-"))
        label, size = answers.index(answer), _size(text, meta)
        rows.append(LabelledProblem(fields_of(text), label, fragment, sampling, size, number))
    return answers, rows


def read_alike(paths: Sequence[PathLike]) -> tuple[Sequence[str], list[list[LabelledProblem]]]:
    """The answers that all the files share, and the rows of each."""
    files = [read_labelled(path) for path in paths]
    for path, (answers, _) in zip(paths, files, strict=True):
        if answers != files[0][0]:
            raise FologicError(f"only one of {paths[0]} and {path} has queries; run them apart")
    return files[0][0], [rows for _, rows in files]


def readable(model: "LoadedModel", rows: list[LabelledProblem]) -> list[LabelledProblem]:
    """A problem that is cut short may have another answer, so long ones are left out."""
    lengths = model.lengths([row.text for row in rows])
    if min(lengths) > model.max_tokens:
        raise LimitError(
            f"the model reads {model.max_tokens:,} tokens, and the shortest problem has "
            f"{min(lengths):,}; use fewer variables, or a T5 model"
        )
    return [row for row, length in zip(rows, lengths, strict=True) if length <= model.max_tokens]


def _size(text: str, meta: dict[str, Any]) -> int:
    if type(meta.get("variables")) is int:
        return meta["variables"]
    try:
        return len(parse_english(text).atoms)
    except FologicError:
        return 0


def hold_out(
    rows: list[LabelledProblem], share: float, *, seed: int
) -> list[list[LabelledProblem]]:
    """The rows in two parts, of which the second is a random `share`."""
    if not (held := round(share * len(rows))):
        raise FologicError(f"{len(rows)} rows are too few to hold out {share:.0%} of them")
    shuffled = Random(seed).sample(rows, len(rows))
    return [shuffled[held:], shuffled[:held]]
