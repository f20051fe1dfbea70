"""Sentences as tensor programs and transformer weights."""

from fologic.compiler.alphabet import Alphabet
from fologic.compiler.program import Program, compile_formula

__all__ = ["Alphabet", "Program", "compile_formula"]
