"""An ONNX file: from `fologic compile`, or any that reads ids and gives a score for each class."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from fologic.batch.rows import Array
from fologic.errors import FologicError, require
from fologic.logic.alphabet import Alphabet
from fologic.probes.auditing.outputs import output_labels
from fologic.probes.auditing.subject import Request, Subject, check_known
from fologic.sampling.audit.target import TargetLanguage

Encode = Callable[[str], list[int]]

# The inputs beside the ids, each from the mask of the positions that are not padding.
_EXTRAS: dict[str, Callable[[Array], Array]] = {
    "attention_mask": lambda mask: mask,
    "lengths": lambda mask: mask.sum(1),
    "token_type_ids": np.zeros_like,
    "position_ids": lambda mask: np.indices(mask.shape)[1],
}
_TYPES = {"int64": np.int64, "int32": np.int32, "bool": np.bool_, "float": np.float32}


def graph_subject(path: str, request: Request) -> Subject:
    graph = _OnnxModel(path)
    own, tokenizer = graph.metadata, Path(path).with_name("tokenizer.json")
    longest, added = graph.width, 0
    if is_own := {"alphabet", "open", "tokenizer", "max_length"} <= own.keys():
        with _failing(f"{path} has damaged metadata"):
            alphabet = Alphabet(json.loads(own["alphabet"]), open=json.loads(own["open"]))
            longest, cut = int(own["max_length"]), json.loads(own["tokenizer"])
        target = request.target(alphabet, words=cut != "characters")
        encode = _indices(alphabet, target)
    elif tokenizer.is_file():
        target = request.target()
        encode = _tokenizer(tokenizer)
        added = len(encode(""))
    elif request.alphabet is None:
        raise FologicError(
            f"{path} has no tokenizer.json beside it, so give an alphabet that lists the symbols "
            "in the order of their ids, from 0"
        )
    else:
        target = request.target()
        encode = _indices(target.alphabet, target)

    def verdicts(strings: list[str]) -> Any:
        rows = [*map(encode, strings)]
        if longest and (width := max(map(len, rows))) > longest:
            raise FologicError(f"{path} reads at most {longest:,} tokens, not {width:,}")
        scores = graph.scores(rows)
        if not np.isfinite(scores).all():
            raise FologicError(f"{path} gives scores that are not finite")
        if scores.shape[1] == 1:
            request.refuse_label_order()
            return scores > 0 if is_own else scores
        names = target.names if is_own and scores.shape[1] == 3 else ["LABEL"] * scores.shape[1]
        labels = output_labels(names, request.label_order, target)
        return [target.names.index(labels[best]) for best in scores.argmax(1)]

    logit = not is_own and graph.output.name in ("logit", "logits") and graph.has_one_score
    return Subject(verdicts, target, longest and longest - added, 0 if logit else None)


def _indices(alphabet: Alphabet, target: TargetLanguage) -> Encode:
    return lambda string: [*map(alphabet.index, target.split(string))]


def _tokenizer(path: Path) -> Encode:
    require("tokenizers", extra="models")
    from tokenizers import Tokenizer

    with _failing(f"cannot load {path}"):
        tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # a user's "</s>" is text
    unknown = tokenizer.token_to_id(getattr(tokenizer.model, "unk_token", None) or "<unk>")

    def encode(string: str) -> list[int]:
        with _failing(f"{path} cannot read {string!r:.60}"):
            ids = tokenizer.encode(string).ids
        check_known(unknown, ids, string)
        return ids

    return encode


class _OnnxModel:
    def __init__(self, path: str) -> None:
        require("onnxruntime", extra="onnx")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # its errors are raised too
        with _failing(f"cannot load {path}"):
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self._path, self._inputs = path, self._session.get_inputs()
        self.metadata = self._session.get_modelmeta().custom_metadata_map
        ids = [each for each in self._inputs if each.name not in _EXTRAS]
        if len(ids) != 1 or len(ids[0].shape) != 2 or "int" not in ids[0].type:
            raise FologicError(
                f"{path} takes {', '.join(each.name for each in self._inputs):.200}, but should "
                f"take integer ids [batch, length], and perhaps {', '.join(_EXTRAS)}; "
                "for any other layout, wrap it in a function"
            )
        self._rows, self.width = (size if isinstance(size, int) else None for size in ids[0].shape)
        self._is_masked = any(each.name in ("attention_mask", "lengths") for each in self._inputs)
        outputs = self._session.get_outputs()
        self.output = next((each for each in outputs if each.name == "logits"), outputs[0])
        self.has_one_score = self.output.shape[1:] in ([], [1])

    def scores(self, rows: list[list[int]]) -> Array:
        """[row, output]. Rows run beside those of their length, so padding is seldom needed."""
        found: dict[int, Array] = {}
        order = sorted(range(len(rows)), key=lambda row: len(rows[row]))
        for _, group in groupby(order, lambda row: len(rows[row])):
            alike = list(group)
            step = self._rows or len(alike)
            for start in range(0, len(alike), step):
                some = alike[start : start + step]
                filled = some + some[:1] * (step - len(some))
                found.update(zip(some, self._run([rows[row] for row in filled]), strict=False))
        return np.stack([found[row] for row in range(len(rows))])

    def _run(self, rows: list[list[int]]) -> Array:
        length = len(rows[0])
        width = self.width or max(length, int(self._is_masked))
        if width > length and not self._is_masked:
            raise FologicError(
                f"{self._path} takes exactly {width:,} tokens and no attention_mask, so it cannot "
                f"read {length:,}; set both --min-length and --max-length"
            )
        ids, mask = np.zeros((2, len(rows), width), np.int64)
        ids[:, :length], mask[:, :length] = rows, 1
        hint = "" if length else " (--min-length 1 leaves out the empty string)"
        with _failing(f"{self._path} failed on {length:,} tokens{hint}"):
            feed: dict[str, Array] = {
                each.name: (_EXTRAS[each.name](mask) if each.name in _EXTRAS else ids).astype(
                    _TYPES[each.type.removeprefix("tensor(").removesuffix(")")]
                )
                for each in self._inputs
            }
            scores = np.asarray(self._session.run([self.output.name], feed)[0])
        if scores.ndim not in (1, 2) or len(scores) != len(rows) or scores.dtype.kind not in "biuf":
            raise FologicError(
                f"{self._path} gives {self.output.name} of shape {list(scores.shape)}, but it "
                "should be numbers of shape [batch] or [batch, classes]"
            )
        return scores.reshape(len(rows), -1)


@contextmanager
def _failing(what: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # these libraries raise kinds of their own, with no common base
        raise FologicError(f"{what}: {' '.join(str(error).split()):.300}") from None
