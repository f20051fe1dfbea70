"""The folder of a fine-tuned model, and how to tell it from someone else's."""

import json
from pathlib import Path

from fologic.data.files import read_text
from fologic.data.guard import FolderKind

FORMAT = 1
RECORD = "training.json"


def _is_ours(folder: Path) -> bool:
    # The config alone would not do: transformers copies its keys into any model trained from it.
    match [json.loads(read_text(folder / name)) for name in ("config.json", RECORD)]:
        case [{"fologic": {"template": _}}, {"format": _, "run": _, "epochs": _}]:
            return True
    return False


FINE_TUNED = FolderKind(
    "a fine-tuned model", ("config.json", "model.safetensors", RECORD), _is_ours
)
