"""Pretrained models on problems. The package leaves these out, as they are slow to import."""

from fologic.probes.nlsat.probing import probe
from fologic.probes.nlsat.training import train

__all__ = ["probe", "train"]
