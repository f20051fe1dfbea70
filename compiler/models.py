"""Any model that fologic saves, compiled or trained."""

from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor

from fologic.batch.strings import Strings
from fologic.compiler import fixed_point
from fologic.compiler.fixed_point import FixedPointEncoder
from fologic.compiler.fixed_point.numeric import labels_of
from fologic.compiler.runtime.devices import Device
from fologic.compiler.runtime.saving import read_config
from fologic.compiler.transformer import Transformer
from fologic.data.files import PathLike
from fologic.errors import FologicError
from fologic.logic.classifier import LABELS, describe_labels

SavedModel = Transformer | FixedPointEncoder


class Judged(NamedTuple):
    verdicts: list[bool] | list[str]  # for a classifier, the names of labels
    logits: Tensor


def load(folder: PathLike, *, device: Device = None) -> SavedModel:
    """The model in a folder from `fologic compile`, `fologic train` or `save`."""
    trained = read_config(folder)["kind"] == fixed_point.FORMAT.kind
    return (fixed_point.load if trained else Transformer.load)(folder, device=device)


def judge(
    model: SavedModel, strings: Strings, *, stock: bool = False, first_row: int = 0
) -> Judged:
    """A verdict on each string, or an error for the first row that has none."""
    if isinstance(model, FixedPointEncoder):
        if stock:
            raise FologicError("only a compiled model has a stock pass, and this one was trained")
        logits = model(strings, first_row=first_row)
        labels = labels_of(logits).tolist()
        verdicts = [LABELS[n] for n in labels] if model.is_classifier else [*map(bool, labels)]
        return Judged(verdicts, logits.squeeze(1))
    if not isinstance(model, Transformer):
        raise FologicError(f"expected a compiled or trained model, but found {model!r:.60}")
    logits = model.logits(strings, stock=stock, first_row=first_row)
    return Judged(_verdicts(logits, range(first_row, first_row + len(logits))), logits)


def judge_prefixes(
    model: SavedModel, strings: Strings, *, stock: bool = False, first_row: int = 0
) -> list[Judged]:
    """For each string, a verdict on each of its prefixes, the empty one first."""
    if not isinstance(model, Transformer):
        raise FologicError(f"only a compiled model judges every prefix, but found {model!r:.60}")
    each = enumerate(model.prefix_rows(strings, stock=stock, first_row=first_row), first_row)
    return [Judged(_verdicts(logits, [row] * len(logits)), logits) for row, logits in each]


def _verdicts(logits: Tensor, rows: Sequence[int]) -> list[bool] | list[str]:
    """From a compiled model's logits, each of which belongs to one of `rows`."""
    for index in (~logits.isfinite()).nonzero()[:1, 0].tolist():
        raise FologicError(
            f"the model gives row {rows[index]} no finite logit: its weights were changed, "
            "perhaps by passing through a 16-bit type; compile it again"
        )
    accepted = (logits > 0).tolist()
    if logits.dim() == 1:
        return accepted
    for row, holding in zip(rows, accepted, strict=True):
        if sum(holding) != 1:
            raise FologicError(f"the classifier gives row {row} {describe_labels(holding)}")
    return [LABELS[holding.index(True)] for holding in accepted]
