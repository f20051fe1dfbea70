"""The normal form: a circuit over counts, which `circuit.py` describes."""

from fologic.normal.circuit import to_circuit, to_circuits
from fologic.normal.readable import normalize

__all__ = ["normalize", "to_circuit", "to_circuits"]
