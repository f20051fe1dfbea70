"""The proof of Theorem 1, checked lemma by lemma: as printed, read over integers, and repaired."""

from fologic.proofs.lemmas.report import Report, prove

__all__ = ["Report", "prove"]
