"""The first layers, which find at each position the prefix or separator that starts there."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fologic.compiler.graft.blocks import (
    EmbeddingBlock,
    FeedForward,
    Layer,
    Stream,
    lookup,
    new_layer,
)
from fologic.compiler.graft.gadgets import (
    CirclePoint,
    Positions,
    Word,
    circle,
    longest_match,
    longest_start,
)
from fologic.compiler.graft.spelling import Spelling
from fologic.compiler.graft.vectors import Channel, tensor

# LayerNorm shifts every slot by a rounding error of the positions, which a point must outweigh.
_RADIUS = 16

Values = Mapping[Word, Sequence[float]]


class Match(NamedTuple):
    """What starts at a position. Where nothing does, all are 0."""

    length: Channel
    prefix: Channel
    counts: Channel  # a prefix, unless it is a space before one that is matched too
    ends_in_word: Channel
    separator: Channel


class Matcher:
    """Each head reads the letter at one offset, whichever prefix it may belong to."""

    def __init__(
        self, stream: Stream, embeddings: EmbeddingBlock, positions: Positions, spelling: Spelling
    ) -> None:
        self.stream, self.positions, self.spelling = stream, positions, spelling
        self.layers: list[Layer] = []
        kinds = max(spelling.letters.values()) + 1
        points = tensor(0).repeat(len(embeddings.word), 2)
        points[[*spelling.letters]] = circle(kinds)[[*spelling.letters.values()]]
        letter = stream.keep(embeddings, "letter", lookup(points, embeddings.word), _RADIUS)
        self.letter = CirclePoint(letter, kinds)

    def match(self, heads: int, most_layers: int) -> Match:
        """If the heads are too few, a layer hands the next a state for the letters it has read."""
        offsets = range(1, self.spelling.longest)
        layers = min(most_layers, max(1, math.ceil(len(offsets) / heads)))
        each = math.ceil(len(offsets) / layers)
        values, state = _matches(self.spelling), self.letter
        for number in range(layers - 1):
            feed, symbols = self._read(state, offsets[number * each :][:each])
            states, values = split_words(values, len(symbols))
            points = circle(max(states.values()) + 1).tolist()
            point = longest_match(feed, symbols, {word: points[n] for word, n in states.items()})
            state = CirclePoint(self.stream.keep(feed, "state", point, _RADIUS), len(points))

        feed, symbols = self._read(state, offsets[(layers - 1) * each :])
        found = longest_match(feed, symbols, values)
        self.stream.erase(feed, self.letter.point)
        return Match(
            *(self.stream.keep(feed, name, found[n]) for n, name in enumerate(Match._fields))
        )

    def _read(
        self, state: CirclePoint, offsets: Sequence[int]
    ) -> tuple[FeedForward, list[CirclePoint]]:
        """A new layer, whose feed-forward block sees the state and the letters at the offsets."""
        attention, feed = layer = new_layer()
        self.layers.append(layer)
        symbols = [state]
        for offset in offsets:
            ahead = self.positions.ahead(attention, offset, self.letter.point)
            point = self.stream.keep(attention, f"letter at +{offset}", ahead, _RADIUS)
            symbols.append(CirclePoint(point, self.letter.kinds))
        self.stream.erase(feed, *(symbol.point for symbol in symbols if symbol is not self.letter))
        return feed, symbols


def _matches(spelling: Spelling) -> Values:
    """The fields of a `Match`, for each word."""
    values = {spelling.separator: (len(spelling.separator), 0, 0, 0, 1)}
    for word, prefix in spelling.prefixes.items():
        counts = not any(word[skipped:] in spelling.prefixes for skipped in range(1, len(word)))
        values[word] = len(word), 1, counts, prefix.ends_in_word, 0
    return values


def split_words(values: Values, size: int) -> tuple[dict[Word, int], Values]:
    """Two tables that match in turn as `values` does at once.

    The first gives a state to the first `size` symbols. The second has words of a state and the
    symbols after those. Starts that can go on in the same ways share a state.
    """
    endings: dict[Word, dict[Word, Sequence[float]]] = defaultdict(dict)
    for word, value in values.items():
        endings[word[:size]][word[size:]] = value
    for start, ways in endings.items():
        if shorter := longest_start(start, values):
            ways[()] = values[shorter]
    ways_of = {start: tuple(sorted(ways.items())) for start, ways in endings.items()}
    state = {ways: number for number, ways in enumerate(dict.fromkeys(ways_of.values()))}
    rest = {(number, *word): value for ways, number in state.items() for word, value in ways}
    return {start: state[ways] for start, ways in ways_of.items()}, rest
