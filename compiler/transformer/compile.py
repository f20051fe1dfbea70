"""From a sentence to a transformer."""

from collections.abc import Iterable

import torch

from fologic.circuit import to_circuits
from fologic.circuit.sweeps import is_causal
from fologic.compiler.runtime.devices import Device, pick_device
from fologic.compiler.runtime.saving import Config
from fologic.compiler.runtime.tokens import TensorAlphabet
from fologic.compiler.transformer import weights
from fologic.compiler.transformer.changes import fingerprint
from fologic.compiler.transformer.config import MAX_LAYERS
from fologic.compiler.transformer.labels import describe
from fologic.compiler.transformer.layout import Layout
from fologic.compiler.transformer.lowering import Lowering
from fologic.compiler.transformer.model import LabelledChannel, Transformer
from fologic.compiler.transformer.onnx import check_exportable
from fologic.compiler.transformer.precision import bits_needed, check_dtype, significand_bits
from fologic.compiler.transformer.sources import Embeddings
from fologic.errors import FologicError, LimitError, check_integer
from fologic.logic.alphabet import Alphabet
from fologic.logic.classifier import SentencesLike, as_sentences
from fologic.logic.dag import walk
from fologic.logic.order import Ranged
from fologic.nli.tokenizers import Tokenizer, pick_tokenizer
from fologic.regular.sentences import without_patterns

MAX_PARAMETERS = 1 << 29  # 4 GiB in float64


def to_transformer(
    sentence: SentencesLike,
    alphabet: Iterable[str] | Alphabet | None = None,
    *,
    max_length: int,
    causal: bool = False,
    words: bool = False,
    tokenizer: Tokenizer | None = None,
    dtype: torch.dtype | None = None,
    device: Device = None,
    for_onnx: bool = False,
) -> Transformer:
    """An encoder that is right on every string of at most `max_length` symbols.

    A sentence with order, or any with `causal`, runs under a causal mask and judges every prefix.
    With no `dtype` it is float32 if the error bound allows, and otherwise float64. With no
    `tokenizer`, the symbols show whether a str is characters, words or an NLI row; `words`
    rules out the first. With `for_onnx`, one that `to_onnx` would refuse is not built.
    """
    check_integer("max_length", max_length, 1)
    sentences = as_sentences(sentence)
    target = pick_device(device)

    symbols = TensorAlphabet.of(alphabet, *sentences)
    counting = without_patterns(sentences, symbols)
    circuits = to_circuits(counting)
    ordered = any(isinstance(node, Ranged) for node in walk(counting))  # even if it cancels
    if ordered and not is_causal(circuits):
        raise FologicError(
            "the sentence is not causal: it needs to look ahead, as a count or a quantifier over "
            "the whole string stands inside a formula about a position; limit it, as in q<=p, or "
            "end the outer quantifier's scope with brackets"
        )
    tokenizer = pick_tokenizer(
        tokenizer, symbols.symbols, classifier=len(sentences) > 1, words=words
    )
    lowering = Lowering(circuits, symbols, int(max_length), causal=ordered or bool(causal))
    layout = Layout(lowering)
    parameters = _checked_size(lowering.embeddings, layout)
    if for_onnx:
        check_exportable(parameters)
    bits = bits_needed(layout, lowering.max_length)
    if dtype is None:
        dtype = torch.float32 if bits <= significand_bits(torch.float32) else torch.float64
    check_dtype(dtype, bits, max_length)

    arrays = weights.tensors(lowering.embeddings, layout, weights.EPS[dtype])
    state = {name: torch.from_numpy(array).to(dtype) for name, array in arrays}
    made = {"bits": bits, "tokenizer": tokenizer, "compiled_sha256": fingerprint(state)}
    model = Transformer(_config(lowering.embeddings, layout, dtype) | made, lambda: _labels(layout))
    model.load_state_dict({name: state[name].to(target) for name in state}, assign=True)
    return model


def _checked_size(embeddings: Embeddings, layout: Layout) -> int:
    """The number of parameters in the embeddings and the layers' matrices."""
    layers, d = len(layout.layers), layout.width
    if layers > MAX_LAYERS:
        raise LimitError(f"the model needs {layers:,} layers, and the most is {MAX_LAYERS:,}")
    rows = len(embeddings.alphabet) + embeddings.positions
    size = d * (layers * (4 * d + 2 * layout.hidden) + rows)
    if size > MAX_PARAMETERS:
        raise LimitError(
            f"the model needs {size:,} parameters, in {layers:,} layers of width {d:,}, "
            f"and the most is {MAX_PARAMETERS:,}"
        )
    return size


def _config(embeddings: Embeddings, layout: Layout, dtype: torch.dtype) -> Config:
    offsets = [
        [head.offset for head in layer.heads] + [0] * (layout.heads - len(layer.heads))
        for layer in layout.layers
    ]
    return {
        "max_length": embeddings.max_length,
        "layers": len(layout.layers),
        "layer": {
            "d_model": layout.width,
            "nhead": layout.heads,
            "dim_feedforward": layout.hidden,
            "dropout": 0.0,
            "layer_norm_eps": weights.EPS[dtype],
            "norm_first": True,
        },
        "causal": layout.causal,
        "counting_layer": layout.counting,
        "offsets": offsets if layout.causal else [],
        "positions": embeddings.positions,
        "outputs": len(layout.logits),
        "alphabet": list(embeddings.alphabet.symbols),
        "open": embeddings.alphabet.open,
    }


def _labels(layout: Layout) -> Config:
    labels, definitions = describe([channel.form for channel in layout.channels], layout.causal)
    channels = (
        LabelledChannel(c.slot, c.first, c.last, weights.worth(layout, c), label, c.form.averaged)
        for c, label in zip(layout.channels, labels, strict=True)
    )
    return {"channels": [channel._asdict() for channel in channels], "definitions": definitions}
