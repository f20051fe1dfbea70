"""Formulas as LaTeX's mathematics, using amsmath alone, so that MathJax reads it too."""

import re
from collections.abc import Mapping
from typing import ClassVar

from fologic.export.paper import PaperPrinter
from fologic.logic.escapes import LITERAL, SIGNS, literal
from fologic.logic.syntax import Node, Rational, formula, size

MAX_DISPLAYED = 1000  # parts of a formula; a browser stalls on many more
_SHORT_NAME = re.compile(r"([A-Za-zα-ωΓ-Ω])(['′]*)(?:_\{?([A-Za-z0-9]+)\}?|([0-9]+))?")


class LatexPrinter(PaperPrinter):
    signs: ClassVar[Mapping[str, str]] = {
        **{sign: SIGNS[sign] for sign in "⊤⊥∧∨→↔≠≤≥#{}"},
        **{sign: f"{SIGNS[sign]} " for sign in "¬∃∀"},  # a letter may follow
        "*": "",
        "MOD": r"\mathrm{MOD}",
        "if": r"\mathrm{if}",
        "let ": "",
    }

    def name(self, name: str) -> str:
        if short := _SHORT_NAME.fullmatch(name):
            letter = LITERAL.get(short[1], short[1])
            primes, index = "'" * len(short[2]), short[3] or short[4]
            return f"{letter}{primes}_{{{index}}}" if index else letter + primes
        return literal("textit", name)

    def number(self, number: Rational) -> str:
        if number.denominator == 1:
            return str(number)
        return rf"\tfrac{{{number.numerator}}}{{{number.denominator}}}"

    def symbol(self, symbol: str) -> str:
        if len(symbol) == 1 and symbol.isascii() and symbol.isalnum():
            return symbol
        return self.quoted(symbol)

    def quoted(self, text: str) -> str:
        return literal("texttt", super().quoted(text))

    def subscript(self, text: str) -> str:
        return f"{{{text}}}"


def to_latex(node: Node | str) -> str:
    """For mathematics mode. Shared parts are defined first, each on a line of its own."""
    lines = list(LatexPrinter().lines({}, node if isinstance(node, Node) else formula(node)))
    if len(lines) == 1:
        return lines[0]
    rows = " \\\\\n".join(f"& {line}" for line in lines)
    return f"\\begin{{aligned}}\n{rows}\n\\end{{aligned}}"


def for_notebook(node: Node) -> str:
    if (parts := size([node])) > MAX_DISPLAYED:
        return rf"$\text{{{parts:,} parts, too many to typeset; print it to see them}}$"
    return rf"$\displaystyle {to_latex(node)}$"
