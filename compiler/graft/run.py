"""The layers in front of T, which find the run of prefixes and delete it."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from fologic.compiler.graft.blocks import (
    FAINT,
    Embeddings,
    Layer,
    Rescale,
    Stream,
    lookup,
    new_layer,
)
from fologic.compiler.graft.families import Original, first_position
from fologic.compiler.graft.forms import Channel, Form, stack, tensor
from fologic.compiler.graft.gadgets import (
    Positions,
    Symbol,
    Word,
    binary,
    circle,
    enough_precision,
    exact_table,
    longest_match,
    longest_start,
    nan_unless,
    relu,
    step,
    table,
)
from fologic.compiler.graft.spelling import Spelling
from fologic.compiler.graft.trunk import Flags

LAYERS_AFTER_MATCHING = 3

_FADE = 2.0**-26  # leaves nothing of a word in float32

Values = Mapping[Word, Sequence[float]]


class Match(NamedTuple):
    """What starts at a position. Where nothing does, all are 0."""

    length: Channel
    prefix: Channel
    counts: Channel  # a prefix, unless it is a space before one that is matched too
    ends_in_word: Channel
    separator: Channel


class Chain(NamedTuple):
    """The separator and the prefixes are links, each of which points to the position after it."""

    start: Channel  # of the hypothesis
    in_hypothesis: Channel
    may_end_run: Channel  # 2 at a link from the separator on that no prefix follows, or else less
    run_length: Channel  # if the run ends with this link; 0 in the premise
    precise: Channel


class Front:
    """Builds the layers in order. The text stays faint, and T's positions are not yet in it."""

    def __init__(self, t: Original, spelling: Spelling, pad_id: int | None, most: int) -> None:
        self.t, self.spelling, self.stream = t, spelling, Stream(t.width)
        self.layers: list[Layer] = []
        self._embed(pad_id)
        match = self._match(most - LAYERS_AFTER_MATCHING)
        self._measure(match, self._link(match))
        self._move()

    def _new_layer(self) -> Layer:
        self.layers.append(new_layer())
        return self.layers[-1]

    def _embed(self, pad_id: int | None) -> None:
        words, types = self.t.embedding("word"), self.t.embedding("token_type")
        assert words is not None
        sizes = len(words), self.t.config.max_position_embeddings
        block = self.embeddings = Embeddings(*sizes, 0 if types is None else len(types))
        block.write(self.stream.text, lookup(_centred(words), block.word))
        if types is not None:
            block.write(self.stream.text, lookup(_centred(types), block.type))

        ids, letters = torch.arange(len(words)), self.spelling.letters
        self.positions = Positions(self.stream, block, ids != (-1 if pad_id is None else pad_id))
        self.kinds = max(letters.values()) + 1
        points = tensor(0).repeat(len(words), 2)
        points[[*letters]] = circle(self.kinds)[[*letters.values()]]
        self.letter = self.stream.keep(block, "letter", lookup(points, block.word))
        continues = lookup(torch.isin(ids, tensor(self.spelling.continuations)), block.word)
        self.continues = self.stream.keep(block, "carries a word on", continues)

    def _match(self, most_layers: int) -> Match:
        """Each head reads the letter at one offset, whichever prefix it may belong to.

        If the heads are too few, a layer hands the next one a state for the letters it has read.
        """
        separator, prefixes = self.spelling.separator, self.spelling.prefixes
        values = {separator: (len(separator), 0, 0, 0, 1)}
        for word, prefix in prefixes.items():
            counts = not any(word[skipped:] in prefixes for skipped in range(1, len(word)))
            values[word] = len(word), 1, counts, prefix.ends_in_word, 0
        offsets = range(1, self.spelling.longest)
        layers = min(most_layers, max(1, math.ceil(len(offsets) / self.t.heads)))
        each = math.ceil(len(offsets) / layers)

        known: Values = values
        state = Symbol(self.letter, self.kinds)
        for number in range(layers - 1):
            layer, symbols = self._read(state, offsets[number * each :][:each])
            states, known = split_words(known, len(symbols))
            kinds = max(states.values()) + 1
            points = circle(kinds).tolist()
            point = longest_match(layer.feed, symbols, {w: points[n] for w, n in states.items()})
            state = Symbol(self.stream.keep(layer.feed, "state", point), kinds)
        layer, symbols = self._read(state, offsets[(layers - 1) * each :])
        found = longest_match(layer.feed, symbols, known)
        self.stream.erase(layer.feed, self.letter)
        kept = (self.stream.keep(layer.feed, f, found[n]) for n, f in enumerate(Match._fields))
        return Match(*kept)

    def _read(self, state: Symbol, offsets: Sequence[int]) -> tuple[Layer, list[Symbol]]:
        """A new layer, whose feed-forward block sees the state and the letters at the offsets."""
        layer, letters = self._new_layer(), []
        for offset in offsets:
            letter = self.positions.ahead(layer.attention, offset, self.letter)
            letters.append(self.stream.keep(layer.attention, f"letter at +{offset}", letter))
        self.stream.erase(layer.feed, *letters, *{state.point} - {self.letter})
        return layer, [state, *(Symbol(letter, self.kinds) for letter in letters)]

    def _link(self, match: Match) -> Chain:
        """Each link looks at what follows it."""
        attention, feed = self._new_layer()
        at, keep, here = self.positions, self.stream.keep, self.positions.here
        following = at.ahead(attention, match.length, stack(match.prefix, self.continues))
        following = keep(attention, "what follows", following)
        start = keep(attention, "start", at.first(attention, match.separator, here + match.length))

        # In "it is false thatch", the last word goes on, and so the link is void.
        void = match.ends_in_word + following[1] - 1
        is_last = step(feed, 2 * (match.prefix + match.separator) - following[0] - 1)
        is_void_instead = step(feed, void + following[0] - 1)
        from_separator = step(feed, here - start + len(self.spelling.separator) + 1)
        void_length = relu(feed, match.length - self.spelling.longest * (1 - void))

        # Its large terms cancel exactly only in a slot of their own, so they are not balanced.
        precise = keep(feed, "precise enough", stack(1))
        feed.write(precise, enough_precision(feed) - 1)
        self.stream.erase(feed, following, self.continues)
        self.stream.erase(feed, match.prefix, match.ends_in_word, match.separator)
        return Chain(
            start,
            keep(feed, "in the hypothesis", step(feed, here - start + 1)),
            keep(feed, "may end the run", is_last + is_void_instead + from_separator),
            keep(feed, "run length", relu(feed, here + match.length - start) - void_length),
            precise,
        )

    def _measure(self, match: Match, chain: Chain) -> None:
        """The first link that may end the run does. Then each position learns its part."""
        attention, feed = self._new_layer()
        at, keep, here = self.positions, self.stream.keep, self.positions.here
        shift = at.first(attention, chain.may_end_run, chain.run_length, asking=chain.in_hypothesis)
        self.shift = keep(attention, "shift", shift)
        first = keep(attention, "first position", at.first(attention, at.real, here))
        last = keep(attention, "last position", at.last(attention, at.real, here))

        nan_unless(feed, chain.precise)
        self.stream.erase(feed, chain.in_hypothesis, chain.may_end_run, chain.run_length)
        self.stream.erase(feed, match.length, match.counts, chain.start, first, last)
        if_pad, before_start = at.far * (1 - at.real), chain.start - here
        before_start -= at.far * (1 - match.counts)
        in_run = step(feed, before_start + self.shift) - step(feed, before_start)
        self.flags = Flags(
            gone=keep(feed, "gone", step(feed, here + self.shift - last + if_pad)),
            first=keep(feed, "is first", step(feed, first + 1 - here - if_pad)),
            counted=keep(feed, "starts a prefix of the run", in_run),
        )
        self.rank = None  # a token's place in the row, whatever pads stand before it
        if (rows := self._position_rows()) is not None:
            self.rank = keep(feed, "bits of the rank", table(feed, here - first, binary(len(rows))))

    def _move(self) -> None:
        """Each position takes the word `shift` ahead, in place of its own, which has faded."""
        text, size = self.stream.text, self.t.head_size
        faded, self.text = text.at_scale(FAINT * _FADE), text.at_scale(1)
        self.layers[-1].feed.norm = Rescale({text: faded})
        attention, feed = self._new_layer()
        parts = (faded[start : start + size] for start in range(0, len(text), size))
        moved = [self.positions.ahead(attention, self.shift, part) for part in parts]
        attention.write(text, stack(*moved))
        attention.norm = Rescale({text: self.text})

        self.position_embedding: Form = stack([0] * len(text))
        if self.rank is not None and (rows := self._position_rows()) is not None:
            self.position_embedding = exact_table(feed, self.rank, rows)

    def _position_rows(self) -> Tensor | None:
        rows = self.t.embedding("position")
        return None if rows is None else rows[first_position(self.t.config) :]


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


def _centred(rows: Tensor) -> Tensor:
    return rows - rows.mean(1, keepdim=True)
