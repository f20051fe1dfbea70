"""Sentences in other forms: LaTeX, SMT-LIB and the textbook normal form."""

from fologic.export.textbook import textbook_form

__all__ = ["textbook_form"]
