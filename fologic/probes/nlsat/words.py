"""The words that name variables."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from random import Random
from typing import TypeVar

from fologic.errors import LimitError

T = TypeVar("T")


@cache
def word_list(name: str) -> tuple[str, ...]:
    return tuple((files(__package__) / f"{name}.txt").read_text(encoding="utf-8").split())


def choose(name: str, count: int, random: Random) -> list[str]:
    """Distinct words of a list."""
    return _sample(word_list(name), count, random, name)


def choose_pairs(first: str, second: str, count: int, random: Random) -> list[tuple[str, str]]:
    """Distinct pairs of words, one of each list."""
    heads, tails = word_list(first), word_list(second)
    places = _sample(range(len(heads) * len(tails)), count, random, "variables")
    return [(heads[place // len(tails)], tails[place % len(tails)]) for place in places]


def _sample(population: Sequence[T], count: int, random: Random, what: str) -> list[T]:
    if count > len(population):
        raise LimitError(
            f"this needs {count:,} {what}, and there are words for {len(population):,}"
        )
    return random.sample(population, count)
