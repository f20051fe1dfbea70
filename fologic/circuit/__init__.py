"""The typed circuit that every back end reads, which `nodes.py` describes."""

from fologic.circuit.normalise.readable import normalize
from fologic.circuit.translation import to_circuit, to_circuits, to_formulas

__all__ = ["normalize", "to_circuit", "to_circuits", "to_formulas"]
