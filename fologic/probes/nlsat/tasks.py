"""How a model reads a problem, with a query or with none."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from fologic.data.files import PathLike
from fologic.probes.nlsat.english import QUERY_MARK
from fologic.probes.nlsat.solver import SATISFIABILITY, TRUTH
from fologic.probes.questions import Prompt, Task

if TYPE_CHECKING:
    from fologic.probes.models import LoadedModel

_CONSISTENT = "Rules: {rules}\nCan all of these rules be true at the same time?"
_FOLLOWS = "Rules: {rules}\nStatement: {query}\nGiven the rules, is the statement true?"

_TASKS: dict[Sequence[str], Task] = {
    SATISFIABILITY: Task(
        fields=("rules",),
        joined="{rules}",
        text_to_text=Prompt(_CONSISTENT, ("yes", "no")),
        decoder=Prompt(f"{_CONSISTENT} Answer Yes or No.", ("Yes", "No")),
    ),
    TRUTH: Task(
        fields=("rules", "query"),
        joined=f"{{rules}} {QUERY_MARK} {{query}}",
        text_to_text=Prompt(_FOLLOWS, ("yes", "it is not possible to tell", "no")),
        decoder=Prompt(f"{_FOLLOWS} Answer Yes, No or Maybe.", ("Yes", "Maybe", "No")),
    ),
}


def fields_of(text: str) -> tuple[str, ...]:
    """The rules, and the query if there is one."""
    return tuple(part.strip() for part in text.split(QUERY_MARK, 1))


def load_for(labels: Sequence[str], model: PathLike, **options: Any) -> "LoadedModel":
    from fologic.probes.loading import load_model

    return load_model(model, labels, task=_TASKS[labels], **options)
