"""The construction of Theorem 1: f, and the classifier T′."""
