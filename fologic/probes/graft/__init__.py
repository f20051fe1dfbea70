"""Theorem 1 for pretrained encoders: write T′ as a stock checkpoint, or check it on data."""

from fologic.probes.graft.checkpoint import graft
from fologic.probes.graft.theorem import check_model

__all__ = ["check_model", "graft"]
