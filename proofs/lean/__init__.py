"""The proof of Theorem 1 in Lean. `Statements.lean` says what is proved."""
