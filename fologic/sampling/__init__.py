"""Labelled data sets: drawing them from a sentence, reading them and scoring them."""

from fologic.sampling.examples import Example
from fologic.sampling.flare import write_flare
from fologic.sampling.labelled import read_labelled, write_json_lines
from fologic.sampling.sampler import Sample as sample
from fologic.sampling.scoring import Score, score

__all__ = [
    "Example",
    "Score",
    "read_labelled",
    "sample",
    "score",
    "write_flare",
    "write_json_lines",
]
