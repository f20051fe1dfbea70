"""Sentences in other forms: LaTeX, SMT-LIB and the textbook normal form."""

from fologic.export.latex import to_latex
from fologic.export.paper import to_paper_text
from fologic.export.smtlib import to_smtlib
from fologic.export.textbook import textbook_form

__all__ = ["textbook_form", "to_latex", "to_paper_text", "to_smtlib"]
