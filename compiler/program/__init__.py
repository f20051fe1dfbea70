"""Sentences as exact tensor programs."""
