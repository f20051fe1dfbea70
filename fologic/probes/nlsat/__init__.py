"""Satisfiability problems in English."""

from fologic.probes.nlsat.checking import answer_of, check_file, render_dimacs
from fologic.probes.nlsat.generation import Recipe, generate, write_data_set
from fologic.probes.nlsat.parser import Theory, parse_english
from fologic.probes.nlsat.phase import phase_curve
from fologic.probes.nlsat.problems import Shape, critical_ratio

__all__ = [
    "Recipe",
    "Shape",
    "Theory",
    "answer_of",
    "check_file",
    "critical_ratio",
    "generate",
    "parse_english",
    "phase_curve",
    "render_dimacs",
    "write_data_set",
]
