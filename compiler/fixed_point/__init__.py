"""A fixed-point transformer encoder, and the sentence that equals it on every string."""

from fologic.compiler.fixed_point.extraction import extract
from fologic.compiler.fixed_point.model import FORMAT, FixedPointEncoder, load
from fologic.compiler.fixed_point.shape import Shape
from fologic.compiler.fixed_point.training import train

__all__ = ["FORMAT", "FixedPointEncoder", "Shape", "extract", "load", "train"]
