"""Natural language inference: rows, tokens, negation prefixes and classifiers."""
