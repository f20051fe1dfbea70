"""Seeded random sentences and strings, for property tests."""

from itertools import product

from fologic.proofs.properties.random_sentence import random_sentence

__all__ = ["all_strings", "random_sentence", "random_string"]


def all_strings(alphabet, longest):
    return ["".join(s) for n in range(longest + 1) for s in product(alphabet, repeat=n)]


def random_string(rng, alphabet="abc", longest=8):
    return "".join(rng.choices(alphabet, k=rng.randint(0, longest)))
