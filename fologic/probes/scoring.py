"""Long runs of predictions, which show their progress and outlast an interruption."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from fologic.data.files import replacing
from fologic.probes.models import Model, Text
from fologic.progress import progress

_TEXTS_BETWEEN_SAVES = {"cpu": 128, "cuda": 8192}


def predict_resumably(
    model: Model,
    texts: Sequence[Text],
    *,
    keep_in: Path | None = None,
    description: str = "predicting",
) -> list[int]:
    """`model.predict(texts)`. If it is interrupted, the same call carries on where it stopped.

    Finished predictions wait in the Hugging Face cache, a byte each, until all are done. In the
    folder `keep_in` they stay for good.
    """
    from huggingface_hub import cached_assets_path

    distinct = list(set(texts))
    queue = [text for _, text in sorted(zip(model.lengths(distinct), distinct, strict=True))]
    model.encode(queue[-1:])  # a text that is too long is refused before the work
    name = hashlib.sha256(ascii((model.fingerprint(), queue)).encode()).hexdigest()
    journal = (keep_in or cached_assets_path("fologic", "unfinished")) / name

    done = journal.read_bytes() if journal.exists() else b""
    step = _TEXTS_BETWEEN_SAVES[model.device.type]
    with progress(description, len(queue)) as advance:
        advance(len(done))
        for start in range(len(done), len(queue), step):
            done += bytes(model.predict(queue[start : start + step]))
            with replacing(journal) as scratch:
                scratch.write_bytes(done)
            advance(len(done) - start)
    if keep_in is None:
        journal.unlink(missing_ok=True)
    labels = dict(zip(queue, done, strict=True))
    return [labels[text] for text in texts]
