"""Sentences as tensor programs and transformer weights."""

from fologic.compiler.program import Program, compile_formula
from fologic.compiler.runtime.tokens import TensorAlphabet as Alphabet
from fologic.compiler.transformer import Transformer, to_transformer

__all__ = ["Alphabet", "Program", "Transformer", "compile_formula", "to_transformer"]
