"""The folder of a fine-tuned model, and how to tell it from someone else's."""

import json
from pathlib import Path

from fologic.data.files import PathLike, read_text
from fologic.data.guard import FolderKind, check_folder, check_output, protecting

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


def check_output_folder(folder: PathLike, model: PathLike) -> None:
    """Refuse a folder that holds the model to start from, or a model that is not fologic's."""
    with protecting(model):
        check_output(folder)
    check_folder(folder, FINE_TUNED)
