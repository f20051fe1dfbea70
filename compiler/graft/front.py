"""The layers in front of T, which find the run of prefixes and delete it."""

from typing import NamedTuple

import torch
from torch import Tensor

from fologic.compiler.graft.blocks import (
    FAINT,
    EmbeddingBlock,
    Layer,
    Rescale,
    Stream,
    lookup,
    new_layer,
)
from fologic.compiler.graft.families import Original, first_position
from fologic.compiler.graft.gadgets import (
    Positions,
    binary,
    enough_precision,
    exact_table,
    nan_unless,
    relu,
    step,
    table,
)
from fologic.compiler.graft.matching import Match, Matcher
from fologic.compiler.graft.spelling import Spelling
from fologic.compiler.graft.trunk import Flags
from fologic.compiler.graft.vectors import Channel, Vector, stack, tensor

_LAYERS_AFTER_MATCHING = 3
_FADE = 2.0**-26  # leaves nothing of a word in float32


class Chain(NamedTuple):
    """The separator and the prefixes are links, each of which points to the position after it."""

    start: Channel  # of the hypothesis
    in_hypothesis: Channel
    may_end_run: Channel  # 2 at a link from the separator on that no prefix follows, or else less
    run_length: Channel  # if the run ends with this link; 0 in the premise
    precise: Channel


class Front:
    """Builds the layers in order: match, link, measure and move.

    The last feed-forward block is left open for `Trunk.enter`, with the `flags` and T's own
    `position_embedding`.
    """

    def __init__(
        self, t: Original, spelling: Spelling, pad_id: int | None, most_layers: int
    ) -> None:
        self.t, self.spelling, self.stream = t, spelling, Stream(t.width)
        self._embed(pad_id)
        matcher = Matcher(self.stream, self.embeddings, self.positions, spelling)
        match = matcher.match(t.heads, most_layers - _LAYERS_AFTER_MATCHING)
        self.layers = matcher.layers
        self._measure(match, self._link(match))
        self._move()

    def _new_layer(self) -> Layer:
        self.layers.append(new_layer())
        return self.layers[-1]

    def _embed(self, pad_id: int | None) -> None:
        words, types = self.t.embedding("word"), self.t.embedding("token_type")
        assert words is not None
        sizes = len(words), self.t.config.max_position_embeddings
        block = self.embeddings = EmbeddingBlock(*sizes, 0 if types is None else len(types))
        block.write(self.stream.text, lookup(_centred(words), block.word))
        if types is not None:
            block.write(self.stream.text, lookup(_centred(types), block.type))

        ids = torch.arange(len(words))
        self.positions = Positions(self.stream, block, ids != (-1 if pad_id is None else pad_id))
        continues = lookup(torch.isin(ids, tensor(self.spelling.continuations)), block.word)
        self.continues = self.stream.keep(block, "carries a word on", continues)

    def _link(self, match: Match) -> Chain:
        """Each link looks at what follows it."""
        attention, feed = self._new_layer()
        at, keep, here = self.positions, self.stream.keep, self.positions.here
        following = at.ahead(attention, match.length, stack(match.prefix, self.continues))
        prefix_follows = keep(attention, "a prefix follows", following[0])
        word_goes_on = keep(attention, "the word goes on", following[1])
        start = keep(attention, "start", at.first(attention, match.separator, here + match.length))

        # In "it is false thatch", the last word goes on, and so the link is void.
        void = match.ends_in_word + word_goes_on - 1
        is_last = step(feed, 2 * (match.prefix + match.separator) - prefix_follows - 1)
        is_void_instead = step(feed, void + prefix_follows - 1)
        from_separator = step(feed, here - start + len(self.spelling.separator) + 1)
        void_length = relu(feed, match.length - self.spelling.longest * (1 - void))

        # Its large terms cancel exactly only in a slot of their own, so they are not balanced.
        precise = keep(feed, "precise enough", stack(1))
        feed.write(precise, enough_precision(feed) - 1)
        self.stream.erase(feed, prefix_follows, word_goes_on, self.continues)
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
        if_pad = at.far * (1 - at.real)
        before_start = chain.start - here - at.far * (1 - match.counts)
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
        faded = text.at_scale(FAINT * _FADE)
        self.layers[-1].feed.norm = Rescale({text: faded})
        attention, feed = self._new_layer()
        parts = (faded[start : start + size] for start in range(0, len(text), size))
        moved = [self.positions.ahead(attention, self.shift, part) for part in parts]
        attention.write(text, stack(*moved))
        attention.norm = Rescale({text: text.at_scale(1)})

        self.position_embedding: Vector = stack([0] * len(text))
        if self.rank is not None and (rows := self._position_rows()) is not None:
            self.position_embedding = exact_table(feed, self.rank, rows)

    def _position_rows(self) -> Tensor | None:
        rows = self.t.embedding("position")
        return None if rows is None else rows[first_position(self.t.config) :]


def _centred(rows: Tensor) -> Tensor:
    return rows - rows.mean(1, keepdim=True)
