"""Benchmarks beside programs that need an environment of their own."""
