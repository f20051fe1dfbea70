"""Property tests of Theorem 1."""
