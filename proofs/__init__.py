"""Checks of Theorem 1 and of its proof."""
