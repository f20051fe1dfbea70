"""What to ask a model, and in what order. No strategy knows the model's answers."""

from collections.abc import Callable, Iterator
from itertools import chain, combinations_with_replacement, count, cycle, islice, pairwise

from fologic.sampling.audit.shapes import Shapes, every_string, swapped

RANDOM = "random strings"

_POOL = 32  # strings from which the most extreme or the most sensitive is picked
_PROBES = 24  # substitutions that measure how sensitive a string is


def candidates(shapes: Shapes) -> Iterator[tuple[str, str]]:
    """Codes with their strategy's name. The strategies take turns, until every string has come."""
    streams = [
        ("extreme values of the counters", _extremes(shapes), 1),
        ("the border between the classes", _borders(shapes, shapes.length), 4),
        ("every edge of the automaton", shapes.edges(), 2),
        ("varied shapes", (shapes.any(shapes.length()) for _ in count()), 2),
        ("a substitution at every position", _sweeps(shapes, _substituted), 3),
        ("a swap at every position", _sweeps(shapes, lambda _, *where: swapped(*where)), 2),
        ("the border at every length", _borders(shapes, _every_length(shapes).__next__), 2),
        ("every vector of counts", _count_vectors(shapes), 2),
        (RANDOM, (shapes.uniform(shapes.rng.choice(shapes.lengths)) for _ in count()), 2),
        ("every window", windows(shapes.target.letters, shapes.lengths[-1]), 4),
    ]
    for short in every_string(shapes.target.letters, shapes.lengths):
        for name, stream, share in streams:
            yield from (
                (code, name) for code in islice(stream, share) if len(code) in shapes.lengths
            )
        yield short, "every short string"


def _count_vectors(shapes: Shapes) -> Iterator[str]:
    for length in shapes.lengths:
        for letters in combinations_with_replacement(shapes.target.letters, length):
            yield "".join(shapes.rng.choice([letters, shapes.rng.sample(letters, length)]))


def windows(letters: str, length: int) -> Iterator[str]:
    """Strings of one length that hold every window of one symbol, then of two, and so on."""
    for width in range(1, length + 1):
        code = ""
        for part in _de_bruijn(letters, width):
            code += part
            while len(code) >= length:
                yield code[:length]
                code = code[length - width + 1 :]
        yield code.ljust(length, letters[0])


def _de_bruijn(letters: str, width: int) -> Iterator[str]:
    """The parts of a shortest string with every window: Lyndon words, by Duval's algorithm."""
    word, after = letters[0], dict(pairwise(letters))
    while word:
        if width % len(word) == 0:
            yield word
        if word := (word * width)[:width].rstrip(letters[-1]):
            word = word[:-1] + after[word[-1]]
    yield letters[0] * (width - 1)


def _every_length(shapes: Shapes) -> Iterator[int]:
    return cycle(shapes.rng.sample(shapes.lengths, len(shapes.lengths)))


def _borders(shapes: Shapes, length: Callable[[], int]) -> Iterator[str]:
    while True:
        code = shapes.any(length())
        yield from shapes.border(code) or [code]


def _pool(shapes: Shapes, length: int) -> list[list[str]]:
    """Strings and their borders, for each class that has any."""
    classes: dict[int, list[str]] = {}
    for _ in range(_POOL):
        start = shapes.any(length)
        for code in (start, *shapes.border(start)):
            classes.setdefault(shapes.target.label(code), []).append(code)
    return [classes[label] for label in sorted(classes, reverse=True)]


def _extremes(shapes: Shapes) -> Iterator[str]:
    """In each class, the strings with the greatest and least value of each counter."""
    for length in chain([shapes.lengths[-1]], iter(shapes.length, None)):
        found = []
        for codes in _pool(shapes, length):
            codes.sort(key=len, reverse=True)  # so that the longest of equals is taken
            for values in zip(*map(shapes.counters.of, codes), strict=True):
                found += [codes[values.index(end(values))] for end in (max, min)]
        found = list(dict.fromkeys(found))
        yield from found
        for code in found * 4:
            yield from shapes.border(code)


def _sweeps(shapes: Shapes, edit: Callable[[Shapes, str, int], str]) -> Iterator[str]:
    """One edit at each position in turn, of strings whose class most often turns on one symbol."""
    rng, label = shapes.rng, shapes.target.label

    def sensitivity(code: str) -> int:
        """Estimates the number of positions at which a substitution changes the class."""
        own, places = label(code), rng.choices(range(len(code)), k=_PROBES) if code else []
        return len(code) * sum(label(_substituted(shapes, code, p)) != own for p in places)

    for turn in count():
        length = shapes.length() if turn > 1 else shapes.lengths[-1]
        ranked = [
            max((sensitivity(code), code) for code in codes) for codes in _pool(shapes, length)
        ]
        _, code = max(ranked) if turn % 2 == 0 else rng.choice(ranked)
        if edit is not _substituted and len(set(code)) == 1:  # it has nothing to swap
            code = _substituted(shapes, code, 0)
        yield code
        yield from (edit(shapes, code, place) for place in rng.sample(range(len(code)), len(code)))


def _substituted(shapes: Shapes, code: str, place: int) -> str:
    letters = shapes.target.letters
    others = shapes.rng.sample(letters, min(2, len(letters)))
    letter = others[-1] if others[0] == code[place] else others[0]
    return code[:place] + letter + code[place + 1 :]
