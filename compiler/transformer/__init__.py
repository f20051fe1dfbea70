"""Sentences as weights of a stock transformer encoder."""
