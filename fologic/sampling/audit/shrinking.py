"""Making a failure shorter, by large steps first."""

from collections.abc import Iterator
from random import Random

from fologic.sampling.audit.queries import Queries, complexity

_PLACES = 12  # that are tried for each size of step


def shrink(queries: Queries, min_length: int, rng: Random) -> None:
    """Replace the simplest failure until no step of any size leads to a simpler one."""
    start = None
    while queries.failure is not None and queries.failure != start:
        start = queries.failure
        size = len(start)
        while size and queries.left:
            code = queries.failure
            limit, steps = complexity(code), _steps(code, min(size, len(code)), rng)
            queries.ask(s for s in steps if len(s) >= min_length and complexity(s) < limit)
            if len(queries.failure) == len(code):
                size //= 2


def _steps(code: str, size: int, rng: Random) -> Iterator[str]:
    last = len(code) - size
    present = sorted(set(code))
    yield "".join(sorted(code))
    for start in [0, last, *rng.sample(range(last + 1), min(_PLACES, last + 1))]:
        before, part, after = code[:start], code[start : start + size], code[start + size :]
        yield before + after
        yield before + "".join(sorted(part)) + after
    for start in rng.choices(range(last + 1), k=_PLACES // 3):
        yield code[:start] + code[start : start + 1] * size + code[start + size :]
    # A failure on the border survives only if several counts fall together.
    some = rng.sample(present, min(len(present), 4))
    amounts = [dict.fromkeys(present, size), *({letter: size} for letter in some)]
    amounts += [{letter: rng.randint(0, 3) * size for letter in some} for _ in range(_PLACES // 3)]
    for amount in amounts:
        yield _without_first(code, amount)
        yield _without_first(code[::-1], amount)[::-1]


def _without_first(code: str, amounts: dict[str, int]) -> str:
    for letter, amount in amounts.items():
        code = code.replace(letter, "", amount)
    return code
