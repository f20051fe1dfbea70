"""Strings of many shapes, in each class and on the borders. Only the language is consulted."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, pairwise, product
from random import Random

from fologic.errors import FologicError
from fologic.regular.sentences import automata_of
from fologic.sampling.audit.counters import Counters
from fologic.sampling.audit.target import TargetLanguage
from fologic.sampling.audit.tours import tours
from fologic.sampling.sampler import Sample

_SHORT = 256  # strings that are sorted into classes, to be pumped
_SAMPLED, _SAMPLED_LENGTHS = 48, 16  # rows of each class at first; the lengths at each end
_SAMPLER_SECONDS = 5
_TRIES = 12

# From a code: a function that gives it after some number of edits, and the most edits.
_Way = tuple[Callable[[int], str], int]


class Shapes:
    """Each method gives codes of at most the longest length. One may be shorter than the least."""

    def __init__(self, target: TargetLanguage, lengths: range, rng: Random) -> None:
        self.target, self.lengths, self.rng = target, lengths, rng
        self.counters = Counters(target)
        automata = automata_of(target.classes, target.alphabet).values()
        # An automaton of one state, such as that of every string, has nothing to tell.
        self._automata = [automaton for automaton in automata if len(automaton) > 1]
        self._seeds: list[list[str]] = [[] for _ in target.classes]
        self._members: list[list[str]] = [[] for _ in target.classes]
        self._keep(self._seeds, islice(every_string(target.letters, range(lengths.stop)), _SHORT))
        self._keep(self._seeds, islice(self.edges(), _SHORT))
        self._keep(self._members, self._sampled())

    def _keep(self, classes: list[list[str]], codes: Iterator[str]) -> None:
        for code in codes:
            if len(code) < self.lengths.stop:
                classes[self.target.label(code)].append(code)

    def _sampled(self) -> Iterator[str]:
        """Members of each class, however rare it is."""
        for sentence in self.target.classes:
            for lengths in (self.lengths[-_SAMPLED_LENGTHS:], self.lengths):
                # A class may be empty, or beyond the sampler. The report counts its queries.
                with suppress(FologicError):
                    rows = Sample(
                        sentence,
                        self.target.alphabet.symbols,
                        rows=_SAMPLED // 2,
                        lengths=lengths,
                        accepted=1,
                        seed=self.rng.getrandbits(32),
                        timeout=_SAMPLER_SECONDS,
                    )
                    yield from (self.target.code(row.string) for row in rows)

    def narrow(self, longest: int) -> None:
        """Keep to shorter strings from now on."""
        self.lengths = range(self.lengths.start, longest + 1)
        for codes in (*self._seeds, *self._members):
            codes[:] = [code for code in codes if len(code) <= longest]

    def length(self) -> int:
        """Often the longest, since most faults grow with length; sometimes near a power of two."""
        rng, longest = self.rng, self.lengths[-1]
        power = 2 ** rng.randint(0, longest.bit_length()) + rng.randint(-1, 1)
        options = longest, longest - rng.randrange(4), rng.choice(self.lengths), power
        [chosen] = rng.choices([*options, int((longest + 1) ** rng.random())], [2, 2, 4, 1, 1])
        return min(max(chosen, self.lengths.start), longest)

    def edges(self) -> Iterator[str]:
        for automaton in self._automata:
            yield from map(self.target.code, tours(automaton, self.rng))

    def uniform(self, length: int) -> str:
        return "".join(self.rng.choices(self.target.letters, k=length))

    def blocks(self, length: int) -> str:
        """A few runs of one symbol each, which may be of any lengths."""
        rng, strongest = self.rng, self.counters.strongest
        letters = strongest if strongest and rng.random() < 0.5 else self.target.letters
        cuts = sorted(rng.choices(range(length + 1), k=rng.choice([0, 1, 1, 2, 3, 5])))
        return "".join(rng.choice(letters) * (j - i) for i, j in pairwise([0, *cuts, length]))

    def skewed(self, length: int) -> str:
        """Any proportions of the symbols, in random order."""
        return "".join(self.rng.sample(self.blocks(length), length))

    def pumped(self, length: int) -> str:
        """A short string with up to three of its parts repeated, if possible within its class."""
        rng, code = self.rng, ""
        pools = [
            seeds or members for seeds, members in zip(self._seeds, self._members, strict=True)
        ]
        label = rng.choice([label for label, pool in enumerate(pools) if pool])
        for _ in range(_TRIES):
            seed = pools[label][int(len(pools[label]) * rng.random() ** 2)]
            ends = range(len(seed) + 1)
            cuts = [0, *sorted(rng.choices(ends, k=2 * rng.randint(1, 3))), len(seed)]
            if rng.random() < 0.2:  # every symbol is stretched
                cuts = [cut for cut in ends for _ in range(2)]
            parts = [seed[i:j] for i, j in pairwise(cuts)]
            if grown := sum(map(len, parts[1::2])):
                times = 1 + max(0, length - len(seed)) // grown
                code = "".join(part * (times if n % 2 else 1) for n, part in enumerate(parts))
                if self.target.label(code) == label:
                    break
        return code

    def member(self, length: int) -> str:
        """From the sampler, of a class that is chosen evenly, and of about this length."""
        pool = self.rng.choice(self._members)
        some = self.rng.choices(pool, k=3) if pool else [self.pumped(length)]
        return min(some, key=lambda code: abs(len(code) - length))

    def any(self, length: int) -> str:
        shapes = self.pumped, self.member, self.blocks, self.skewed, self.uniform
        return self.rng.choices(shapes, [4, 2, 2, 1, 1])[0](length)

    def border(self, code: str) -> list[str]:
        """Two strings of different classes and one edit apart, found from this one; or none."""
        rng, label = self.rng, self.target.label(code)
        for _ in range(_TRIES):
            way = rng.choice([self._edited, self._edited, self._spliced, self._shuffled])
            at, high = way(code)
            if len(end := at(high)) < self.lengths.stop and self.target.label(end) != label:
                low = 0
                while high - low > 1:
                    middle = (low + high) // 2
                    same = self.target.label(at(middle)) == label
                    low, high = (middle, high) if same else (low, middle)
                return [at(high), at(low)]
        return []

    def _edited(self, code: str) -> _Way:
        rng, letter = self.rng, self.rng.choice(self.target.letters)
        place = rng.choices([0, len(code), rng.randint(0, len(code))], [1, 1, 6])[0]
        place = max(0, min(place, len(code) - rng.randrange(2)))
        before, here, after = code[:place], code[place : place + 1], code[place + 1 :]
        edits = before + letter + after, before + letter + here + after, before + after
        edited = rng.choice([*edits, swapped(code, place)])
        return (code, edited).__getitem__, 1

    def _spliced(self, code: str) -> _Way:
        other, way = self.any(len(code)), self.rng.choice([1, -1])
        start, end = code[::way], other[::way]
        return lambda edits: (end[:edits] + start[edits:])[::way], max(len(code), len(other))

    def _shuffled(self, code: str) -> _Way:
        """By exchanges, which keep the counts."""
        places = self.rng.sample(range(len(code)), len(code))

        def at(edits: int) -> str:
            letters = list(code)
            for i, j in zip(places[:edits], places[::-1], strict=False):
                letters[i], letters[j] = letters[j], letters[i]
            return "".join(letters)

        return at, len(code) // 2


def every_string(letters: str, lengths: range) -> Iterator[str]:
    return ("".join(each) for length in lengths for each in product(letters, repeat=length))


def swapped(code: str, place: int) -> str:
    """The symbol there changes places with the nearest one that differs, if there is one."""
    letter = code[place : place + 1]
    later, earlier = len(code) - len(code[place:].lstrip(letter)), len(code[:place].rstrip(letter))
    others = [other for other in (later, earlier - 1) if 0 <= other < len(code)]
    if not letter or not others:
        return code
    i, j = sorted([place, min(others, key=lambda other: abs(other - place))])
    return code[:i] + code[j] + code[i + 1 : j] + code[i] + code[j + 1 :]
