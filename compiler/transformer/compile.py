"""From a sentence to a transformer."""

from collections.abc import Iterable
from numbers import Integral

import torch

from fologic.circuit import to_circuits
from fologic.compiler.runtime.devices import Device, pick_device
from fologic.compiler.runtime.saving import Config
from fologic.compiler.runtime.tokens import TensorAlphabet
from fologic.compiler.transformer import weights
from fologic.compiler.transformer.changes import fingerprint
from fologic.compiler.transformer.config import MAX_LAYERS
from fologic.compiler.transformer.labels import describe
from fologic.compiler.transformer.layout import Layout
from fologic.compiler.transformer.lowering import Lowering
from fologic.compiler.transformer.model import Channel, Transformer, check_dtype, significand_bits
from fologic.compiler.transformer.precision import bits_needed
from fologic.errors import FologicError, LimitError
from fologic.logic.alphabet import Alphabet
from fologic.logic.classifier import SentencesLike, as_sentences
from fologic.nli.tokenizers import Tokenizer, pick_tokenizer

MAX_PARAMETERS = 1 << 29  # 4 GiB in float64


def to_transformer(
    sentence: SentencesLike,
    alphabet: Iterable[str] | Alphabet | None = None,
    *,
    max_length: int,
    words: bool = False,
    tokenizer: Tokenizer | None = None,
    dtype: torch.dtype | None = None,
    device: Device = None,
) -> Transformer:
    """An encoder that is right on every string of at most `max_length` symbols.

    With no `dtype` it is float32 if the error bound allows, and otherwise float64. With no
    `tokenizer`, the symbols show whether a str is characters, words or an NLI row; `words`
    rules out the first.
    """
    if isinstance(max_length, bool) or not isinstance(max_length, Integral) or max_length < 1:
        raise FologicError(f"max_length is a whole number of at least 1, not {max_length!r}")
    sentences = as_sentences(sentence)
    target = pick_device(device)

    lowering = Lowering(
        to_circuits(sentences), TensorAlphabet.of(alphabet, *sentences), int(max_length)
    )
    tokenizer = pick_tokenizer(
        tokenizer, lowering.alphabet.symbols, classifier=len(sentences) > 1, words=words
    )
    layout = Layout(lowering)
    _check_size(lowering, layout)
    bits = bits_needed(layout, lowering.max_length)
    if dtype is None:
        dtype = torch.float32 if bits <= significand_bits(torch.float32) else torch.float64
    check_dtype(dtype, bits, max_length)

    arrays = weights.tensors(lowering, layout)
    state = {name: torch.from_numpy(array).to(dtype) for name, array in arrays}
    made = {"bits": bits, "tokenizer": tokenizer, "compiled_sha256": fingerprint(state)}
    model = Transformer(_config(lowering, layout) | made)
    model.load_state_dict({name: state[name].to(target) for name in state}, assign=True)
    return model


def _check_size(lowering: Lowering, layout: Layout) -> None:
    layers, d = len(layout.blocks), layout.width
    if layers > MAX_LAYERS:
        raise LimitError(f"the model needs {layers:,} layers, and the most is {MAX_LAYERS:,}")
    size = d * (layers * (4 * d + 2 * layout.hidden) + len(lowering.alphabet) + lowering.positions)
    if size > MAX_PARAMETERS:
        raise LimitError(
            f"the model needs {size:,} parameters, in {layers:,} layers of width {d:,}, "
            f"and the most is {MAX_PARAMETERS:,}"
        )


def _config(lowering: Lowering, layout: Layout) -> Config:
    labels, definitions = describe([channel.form for channel in layout.channels])
    return {
        "max_length": lowering.max_length,
        "layers": len(layout.blocks),
        "layer": {
            "d_model": layout.width,
            "nhead": 1,
            "dim_feedforward": layout.hidden,
            "dropout": 0.0,
            "layer_norm_eps": weights.EPS,
            "norm_first": True,
        },
        "counting_layer": layout.counting,
        "positions": lowering.positions,
        "outputs": len(layout.logits),
        "alphabet": list(lowering.alphabet.symbols),
        "open": lowering.alphabet.open,
        "channels": [
            Channel(c.slot, c.first, c.last, c.scale / weights.STREAM, label)._asdict()
            for c, label in zip(layout.channels, labels, strict=True)
        ],
        "definitions": definitions,
    }
