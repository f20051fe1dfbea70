"""The normal form: a circuit over counts."""
