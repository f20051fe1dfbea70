"""Eliminating the variables of a sentence."""
