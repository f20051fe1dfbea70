"""Auditing any model. A function needs no torch, and each kind of file imports what runs it."""

import os
from collections.abc import Sequence
from typing import Any

from fologic.errors import FologicError
from fologic.logic.alphabet import AlphabetLike
from fologic.logic.classifier import SentencesLike
from fologic.probes.auditing.scripts import is_script, script_model
from fologic.probes.auditing.subject import Request, Subject
from fologic.sampling.audit import Audit, search

_LONGEST = 400


def audit(
    model: Any,
    language: SentencesLike,
    alphabet: AlphabetLike = None,
    *,
    min_length: int = 0,
    max_length: int | None = None,
    budget: int = 10_000,
    batch_size: int = 64,
    threshold: float | None = None,
    label_order: Sequence[str] | None = None,
    words: bool = False,
    seed: int = 0,
    device: Any = None,
) -> Audit:
    """Search for strings on which a model and a language differ, in at most `budget` queries.

    `model` is a function from a list of strings to their verdicts, one of fologic's models, or the
    path of a model's folder or ONNX file. `max_length` is by default 400, or the model's limit.
    """
    subject = _subject(model, Request(language, alphabet, words, label_order, device))
    if max_length is None:
        max_length = min(_LONGEST, subject.longest or _LONGEST)
    return search(
        subject.model,
        subject.target,
        min_length=min_length,
        max_length=max_length,
        budget=budget,
        batch_size=batch_size,
        threshold=subject.threshold if threshold is None else threshold,
        seed=seed,
    )


def _subject(model: Any, request: Request) -> Subject:
    if isinstance(model, str | os.PathLike) and not (
        is_script(model) or callable(request.language)
    ):
        return _from_path(os.fspath(model), request)
    request.refuse_label_order()
    if hasattr(model, "accepts") and hasattr(model, "state_dict"):
        from fologic.probes.auditing.own import own_subject

        return own_subject(model, request)
    if not (callable(model) or is_script(model)):
        raise FologicError(
            "expected a function from a list of strings to verdicts, or a model or its path, "
            f"but found {model!r:.60}; the model comes first, and then the language"
        )
    target = request.target()
    return Subject(model if callable(model) else script_model(os.fspath(model)), target)


def _from_path(path: str, request: Request) -> Subject:
    if os.path.isdir(path):
        from fologic.probes.auditing.own import is_own_folder, own_folder_subject
        from fologic.probes.auditing.pretrained import pretrained_subject

        return (own_folder_subject if is_own_folder(path) else pretrained_subject)(path, request)
    if path.lower().endswith(".onnx"):
        from fologic.probes.auditing.graphs import graph_subject

        return graph_subject(path, request)
    if path.lower().endswith(".py"):
        raise FologicError(f"name the function too, as in {path}:predict")
    raise FologicError(
        f"{path!r:.80} is not a model: give a model's folder, a .onnx file, or FILE.py:NAME for a "
        "function. A pickle, such as a .pt file, is never loaded; load it in such a function"
    )
