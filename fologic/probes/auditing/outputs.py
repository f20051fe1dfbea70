"""Which class each output of a foreign model stands for."""

import re
from collections.abc import Sequence

from fologic.errors import FologicError
from fologic.probes.label_order import meaning, ordered_labels
from fologic.sampling.audit.target import TargetLanguage

_USUAL = {
    "rejected": ("0", "false", "no", "negative"),
    "accepted": ("1", "true", "yes", "positive"),
}


def output_labels(
    names: Sequence[str], order: Sequence[str] | None, target: TargetLanguage
) -> list[str]:
    """By the user's order, or else by their names. Of two unnamed ones, the second accepts."""
    if len(names) != len(target.names):
        raise FologicError(f"the model has {len(names):,} outputs, for {len(target.names)} classes")
    if order is not None:
        return ordered_labels(order, target.names)
    if len(names) == 2 and all(re.fullmatch(r"LABEL(_\d)?", name) for name in names):
        return list(target.names)
    usual = {word: label for label, words in _USUAL.items() for word in words}
    labels = [usual.get(name.lower()) or meaning(name, target.names) for name in names]
    if sorted(labels) != sorted(target.names):
        raise FologicError(
            f"the model calls its outputs {', '.join(names):.200}; say what they mean, first to "
            f"last, as in --label-order {','.join(target.names)}"
        )
    return labels
