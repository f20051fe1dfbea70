"""Sentences as weights for a stock transformer encoder."""

from fologic.compiler.transformer.compile import to_transformer
from fologic.compiler.transformer.lens import to_transformer_lens
from fologic.compiler.transformer.model import Transformer
from fologic.compiler.transformer.onnx import to_onnx
from fologic.compiler.transformer.stream import plot_stream, residual_stream

__all__ = [
    "Transformer",
    "plot_stream",
    "residual_stream",
    "to_onnx",
    "to_transformer",
    "to_transformer_lens",
]
