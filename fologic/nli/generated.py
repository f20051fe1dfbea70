"""A small NLI data set whose labels are right by construction.

A premise says what one animal does, and perhaps where. That settles whether it is moving, and
where it is, and nothing else. Each hypothesis affirms one fact about the same animal, so negating
it does swap entailment and contradiction.
"""

import random
from collections.abc import Iterable, Iterator

from fologic.data.files import PathLike
from fologic.data.writers import write_rows
from fologic.logic.classifier import LABELS
from fologic.nli.records import Row

_ANIMALS = ("dog", "cat", "fox", "horse", "goat")
_PLACES = ("indoors", "outdoors")
_UNSTATED = ("old", "hungry", "brown", "friendly")
_STATES = {
    "runs": "moving",
    "walks": "moving",
    "jumps": "moving",
    "climbs": "moving",
    "swims": "moving",
    "stands motionless": "still",
}


def generate_rows(size: int = 3000, *, seed: int = 0) -> Iterator[Row]:
    """Rows with the three labels in turn."""
    rng = random.Random(seed)
    for index in range(size):
        animal, action = rng.choice(_ANIMALS), rng.choice(list(_STATES))
        place = rng.choice((None, *_PLACES))
        true = [_STATES[action], *([place] if place else [])]
        false = [state for state in ("moving", "still") if state not in true]
        unknown = list(_UNSTATED)
        (false if place else unknown).extend(other for other in _PLACES if other != place)
        label = index % len(LABELS)
        premise = f"The {animal} {action} {place}" if place else f"The {animal} {action}"
        hypothesis = f"The {animal} is {rng.choice((true, unknown, false)[label])}"
        yield Row(premise, hypothesis, label, index + 1)


def save_rows(rows: Iterable[Row], path: PathLike) -> None:
    """Write rows as an NLI file, in the format that its name says."""
    names = dict(enumerate(LABELS)) | {None: "-"}
    records = ({"premise": p, "hypothesis": h, "label": names[label]} for p, h, label, *_ in rows)
    write_rows(path, records)
