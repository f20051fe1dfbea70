"""The proof of Theorem 1, checked lemma by lemma."""
