"""Sentences as weights for a stock transformer encoder."""

from fologic.compiler.transformer.compile import to_transformer
from fologic.compiler.transformer.model import Transformer

__all__ = ["Transformer", "to_transformer"]
