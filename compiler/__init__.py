"""Sentences as tensor programs and transformer weights."""
