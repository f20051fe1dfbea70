"""Labelled data sets: drawing them from a sentence, reading them and scoring them."""

from fologic.sampling.labelled import Example, read_labelled

__all__ = ["Example", "read_labelled"]
