"""Searching for the strings that a model gets wrong, guided by the language."""

from fologic.sampling.audit.findings import Audit, LengthBand
from fologic.sampling.audit.search import search

__all__ = ["Audit", "LengthBand", "search"]
