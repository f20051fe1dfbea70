"""Long runs of predictions, which show their progress and outlast an interruption."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fologic.data.files import replacing
from fologic.errors import FologicError
from fologic.probes.models import LoadedModel
from fologic.probes.predictions import Prediction
from fologic.probes.questions import Text
from fologic.progress import progress

_TEXTS_BETWEEN_SAVES = {"cpu": 128, "cuda": 8192}


def predict_resumably(
    model: LoadedModel, texts: Sequence[Text], *, keep_in: Path | None = None
) -> dict[Text, Prediction]:
    """The prediction for each text that the model can read whole.

    If it is interrupted, the same call carries on where it stopped: finished scores wait in the
    Hugging Face cache until all are done. In the folder `keep_in` they stay for good.
    """
    from huggingface_hub import cached_assets_path

    distinct = list(set(texts))
    by_length = sorted(zip(model.lengths(distinct), distinct, strict=True))
    queue = [text for length, text in by_length if length <= model.max_tokens]
    name = hashlib.sha256(ascii((model.fingerprint(), queue)).encode()).hexdigest()
    journal = (keep_in or cached_assets_path("fologic", "unfinished")) / f"{name}.float32"

    saved = journal.read_bytes() if journal.exists() else b""
    done = np.frombuffer(saved, "<f4").reshape(-1, len(model.labels))
    step = _TEXTS_BETWEEN_SAVES[model.device.type]
    with progress("predicting", len(queue)) as advance:
        advance(len(done))
        for start in range(len(done), len(queue), step):
            more = model.scores(queue[start : start + step]).softmax(1).numpy()
            if np.isnan(more).any():
                advice = "; run it without --bfloat16" if model.bfloat16 else ""
                raise FologicError(f"the model gave NaN for a score{advice}")
            done = np.concatenate([done, more], dtype="<f4")
            with replacing(journal) as scratch:
                scratch.write_bytes(done.tobytes())
            advance(len(more))
    if keep_in is None:
        journal.unlink(missing_ok=True)
    return dict(zip(queue, map(Prediction, done.argmax(1).tolist(), done.tolist()), strict=True))
