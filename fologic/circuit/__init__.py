"""The normal form: a circuit over counts, which `circuit.py` describes."""

from fologic.circuit.normalise.sentences import to_circuit, to_circuits
from fologic.circuit.readable import normalize

__all__ = ["normalize", "to_circuit", "to_circuits"]
