"""Deciding sentences over all string lengths."""
