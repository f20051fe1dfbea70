"""A Hugging Face sequence classifier in a folder."""

import json
from pathlib import Path
from typing import Any

from fologic.data.files import read_text
from fologic.errors import FologicError
from fologic.probes.auditing.outputs import output_labels
from fologic.probes.auditing.subject import Request, Subject, check_known
from fologic.probes.loading import load_model


def pretrained_subject(folder: str, request: Request) -> Subject:
    target, config = request.target(), json.loads(read_text(Path(folder, "config.json")))
    if "SequenceClassification" not in str(config.get("architectures")):
        raise FologicError(f"{folder} is not a sequence classifier; wrap it in a function")
    names = config.get("id2label") or dict.fromkeys("01", "LABEL")  # the default is not saved
    names = [str(names[key]) for key in sorted(names)]
    if len(names) == 1:
        request.refuse_label_order()
    order = ["score"] if len(names) == 1 else output_labels(names, request.label_order, target)
    labels = order if len(names) == 1 else target.names
    model = load_model(folder, labels, label_order=order, device=request.device)
    tokenizer = model.tokenizer
    unknown = tokenizer.unk_token_id
    if unknown in tokenizer("")["input_ids"]:  # the same token starts or ends every text
        unknown = None

    def verdicts(strings: list[str]) -> Any:
        for string, row in zip(strings, model.encode(strings), strict=True):
            ids = row["input_ids"]
            if not ids:
                raise FologicError(f"the model gets no token for {string!r}; try --min-length 1")
            check_known(unknown, ids, string)
        scores = model.scores(strings)
        if not scores.isfinite().all():
            raise FologicError(f"{folder} gives scores that are not finite")
        return scores if len(names) == 1 else scores.argmax(1)

    return Subject(verdicts, target, model.max_tokens - tokenizer.num_special_tokens_to_add())
