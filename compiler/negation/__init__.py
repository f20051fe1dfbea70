"""The construction of Theorem 1: f, and the classifier T′."""

from fologic.compiler.negation.construction import OMEGA, Construction
from fologic.compiler.negation.engines import (
    ENGINES,
    KernelEngine,
    NegationAware,
    SentenceEngine,
    TransformerEngine,
)
from fologic.compiler.negation.equations import paper_sentence
from fologic.compiler.negation.padding import pad
from fologic.compiler.negation.runs import PrefixRun, find_run
from fologic.compiler.negation.sentence import negation_sentence

__all__ = [
    "ENGINES",
    "OMEGA",
    "Construction",
    "KernelEngine",
    "NegationAware",
    "PrefixRun",
    "SentenceEngine",
    "TransformerEngine",
    "find_run",
    "negation_sentence",
    "pad",
    "paper_sentence",
]
