"""fologic's own models: compiled, trained, or tensor programs."""

import json
from pathlib import Path
from typing import Any

from fologic.compiler import models
from fologic.compiler.runtime.saving import CONFIG
from fologic.compiler.transformer import Transformer
from fologic.data.files import read_text
from fologic.errors import FologicError
from fologic.probes.auditing.subject import Request, Subject, check_kind


def is_own_folder(folder: str) -> bool:
    path = Path(folder, CONFIG)
    try:
        config = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise FologicError(f"{path} is not JSON: {error}") from None
    return not (isinstance(config, dict) and "model_type" in config)


def own_folder_subject(folder: str, request: Request) -> Subject:
    request.refuse_label_order()
    return own_subject(models.load(folder, device=request.device), request)


def own_subject(model: Any, request: Request) -> Subject:
    if not isinstance(model, models.SavedModel):
        target = request.target(getattr(model, "alphabet", None))
        return Subject(lambda strings: model.accepts([*map(target.split, strings)]), target)
    target = request.target(model.alphabet or None, words=model.tokenizer != "characters")
    check_kind(model.is_classifier, target)
    longest = model.max_length if isinstance(model, Transformer) else None

    def verdicts(strings: list[str]) -> Any:
        return models.judge(model, [*map(target.split, strings)]).verdicts

    return Subject(verdicts, target, longest)
