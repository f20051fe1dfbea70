"""Sentences as exact tensor programs."""

from fologic.compiler.program.module import Program, compile_formula

__all__ = ["Program", "compile_formula"]
