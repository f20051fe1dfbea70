"""The proof of Theorem 1, checked lemma by lemma: as printed, read over integers, and repaired."""

from fologic.proofs.lemmas.report import ProofReport, prove

__all__ = ["ProofReport", "prove"]
