"""Theorem 1, checked `on_data`, `at_random`, `exhaustively` and `on_strings`.

Prefixes are texts, tokenised as rows are. An alphabet is a list of words. With `separated=False`
rows have no separator, as in the paper, and with `padded=False` T′ does without f.
"""
