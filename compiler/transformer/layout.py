"""From gates to a plan: which layer computes each atom, and which slot carries each value.

Each atom is computed as early as it can be. The residual stream is seen at numbered points: 0 after
the embedding, 2l + 1 after the attention of layer l, and 2l + 2 after its feed-forward block.

With no mask, one layer takes every count, and only CLS matters after it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import gcd
from typing import NamedTuple

from fologic.compiler.transformer.gates import Atom, Form, Gadget, Neuron, linear, opposite
from fologic.compiler.transformer.lowering import Lowering
from fologic.compiler.transformer.sources import Attended

REFERENCE = 0  # the slot that stays empty
MAX_BOOST = 32

Direction = tuple[tuple[Atom, int], ...]  # a form with no constant, in lowest terms


class PlannedChannel:
    """A slot while it holds `form`, divided by `scale`: from the point `first` to `last`."""

    def __init__(self, form: Form, first: int, last: int = 0) -> None:
        self.form, self.first, self.last = form, first, last
        self.scale = max(form.size, 1)
        self.slot = REFERENCE


Read = dict[PlannedChannel, int]  # Σ coefficient · the channel's value
BIAS = PlannedChannel(Form({}, 1), 0)  # the number 1, which needs no slot


class PlannedHead(NamedTuple):
    offset: int  # how far back it looks, or 0 if it attends uniformly
    written: list[PlannedChannel]


@dataclass
class PlannedLayer:
    heads: list[PlannedHead] = field(default_factory=list)
    gates: list[Gadget] = field(default_factory=list)
    written: list[PlannedChannel] = field(default_factory=list)  # by the gates
    # Each with its slot's next user.
    erased: dict[PlannedChannel, PlannedChannel] = field(default_factory=dict)

    @property
    def neurons(self) -> int:
        return sum(len(gate.neurons) for gate in self.gates) + len(self.erased) + bool(self.erased)


class Layout:
    def __init__(self, lowering: Lowering) -> None:
        self.logits, self.causal = lowering.logits, lowering.causal
        atoms = _atoms_under(self.logits)
        gates = [atom for atom in atoms if isinstance(atom, Gadget)]
        # The first layer that counts. With no mask it waits for any table times a region.
        self.counting = int(not self.causal and not all(gate.averaged for gate in gates))
        self._points = _points(atoms, self.counting)
        self.layers = [PlannedLayer() for _ in range((max([1, *self._points.values()]) + 1) // 2)]
        end = 2 * len(self.layers)
        self.unit = PlannedChannel(Form({}, 1, averaged=True), 2 * self.counting + 1, end)
        # No stored value is more than this in size.
        self.ceiling = BIAS if self.causal else self.unit
        # A ceiling of 1/(n + 1) would leave the stream faint, so averages are stored larger.
        self.boost = (
            1 if self.causal else min(MAX_BOOST, 1 << (lowering.max_length // 4).bit_length())
        )

        self.channels: list[PlannedChannel] = []
        self.reads: dict[Form, Read] = {}
        self.summands: dict[PlannedChannel, Form] = {}  # what attention reads to write each channel
        self.place: tuple[Form, ...] = ()  # and what it reads to find an earlier position
        self._in_place: dict[PlannedChannel, PlannedChannel] = {}
        self._pieces: dict[Form, list[tuple[int, Direction]]] = {}
        self._last_reads: list[dict[Direction, int]] = [{} for _ in range(end + 1)]  # by point

        self._attend(self.unit, opposite(lowering.embeddings.is_token))
        for logit in self.logits:
            self._want(logit, end)
        for gate in gates:
            self.layers[self._points[gate] // 2 - 1].gates.append(gate)
            for form in gate.inputs:
                self._want(form, self._points[gate] - 1)
        if shifts := [self._points[atom] for atom in atoms if _offset(atom)]:
            self.place = lowering.embeddings.place
            for form in self.place:
                self._want(form, max(shifts) - 1)
        self._store()
        self._share_out_heads(self._allocate())
        self.hidden = max(1, *(layer.neurons for layer in self.layers))

    def unit_of(self, form: Form) -> PlannedChannel:
        return self.unit if form.averaged else BIAS

    def read(self, gate: Gadget, neuron: Neuron) -> Read:
        """What a neuron reads."""
        total = {self.unit_of(gate.inputs[0]): neuron.constant}
        for factor, form in zip(neuron.coefficients, gate.inputs, strict=True):
            for channel, coefficient in self.reads[form].items():
                total[channel] = total.get(channel, 0) + factor * coefficient
        return {channel: c for channel, c in total.items() if c}

    def query(self, offset: int) -> Read:
        """2t, where t is the position to attend to. The score 2tj - j² is highest at j = t."""
        return dict.fromkeys(self.reads[self.place[0]], 2) | {BIAS: -2 * offset}

    def _want(self, form: Form, point: int) -> None:
        """Note that the form is read at this point."""
        if form not in self._pieces:
            self._pieces[form] = list(_split(form, self._points))
        for _, part in self._pieces[form]:
            last_reads = self._last_reads[self._points[part[0][0]]]
            last_reads[part] = max(last_reads.get(part, 0), point)

    def _attend(self, channel: PlannedChannel, summand: Form) -> None:
        self.summands[channel] = summand
        if self.causal:
            self._want(summand, channel.first - 1)
            return
        # CLS starts empty, so the average can go to the slot that its summand has at the tokens.
        first = max((self._points[atom] for atom in summand.terms), default=0)
        own = self._in_place[channel] = PlannedChannel(
            Form(summand.terms), first, channel.first - 1
        )
        self.reads[summand] = self._with_constant({own: 1}, summand)
        self.channels.append(own)

    def _store(self) -> None:
        """Choose the channels, the latest first, since attention adds to what is wanted before."""
        stored: dict[Direction, Read] = {}
        self.channels.append(self.unit)
        for point, last_reads in reversed(list(enumerate(self._last_reads))):
            channels: dict[Direction, PlannedChannel] = {}
            for part, pieces in _cheapest(list(last_reads)).items():
                for _, piece in pieces:
                    if piece not in channels:
                        channels[piece] = PlannedChannel(Form(dict(piece)), point)
                    channels[piece].last = max(channels[piece].last, last_reads[part])
                stored[part] = {channels[piece]: c for c, piece in pieces}
            self.channels += channels.values()
            if point % 2:
                for piece, channel in channels.items():
                    self._attend(channel, linear((c, atom.inputs[0]) for atom, c in piece))
        self.channels.sort(key=lambda channel: channel.first)
        for form, parts in self._pieces.items():
            read = {channel: k * c for k, part in parts for channel, c in stored[part].items()}
            self.reads[form] = self._with_constant(read, form)

    def _with_constant(self, read: Read, form: Form) -> Read:
        return read | {self.unit_of(form): form.constant} if form.constant else read

    def _allocate(self) -> int:
        """Give each channel an empty slot, or else one whose last reader has run. Count them."""
        embedded = [channel for channel in self.channels if channel.first < self.unit.first]
        for slot, channel in enumerate(embedded, REFERENCE + 1):
            channel.slot = slot
        slots, taken = len(embedded) + 1, set(self._in_place.values())
        empty = [] if self.causal else [c.slot for c in embedded if c not in taken]  # at CLS
        written, ending = defaultdict(list), defaultdict(list)
        for channel in self.channels:
            written[channel.first].append(channel)
            if self.causal or channel.form.averaged:
                ending[channel.last].append(channel)
        for index, layer in enumerate(self.layers):
            layer.written = written[2 * index + 2]

        spent: list[PlannedChannel] = []
        for point in range(self.unit.first, 2 * len(self.layers) + 1):
            if not point % 2:  # only a feed-forward block can erase
                spent += ending[point - 2] + ending[point - 1]
            for channel in written[point]:
                if channel in self._in_place:
                    channel.slot = self._in_place[channel].slot
                elif empty:
                    channel.slot = empty.pop()
                elif spent:
                    self.layers[point // 2 - 1].erased[spent[-1]] = channel
                    channel.slot = spent.pop().slot
                else:
                    channel.slot, slots = slots, slots + 1
        return slots

    def _share_out_heads(self, slots: int) -> None:
        """Each offset takes a head, or several if it has more channels than a head can carry."""
        groups: list[dict[int, list[PlannedChannel]]] = [defaultdict(list) for _ in self.layers]
        for channel in self.summands:
            offset = max(map(_offset, channel.form.terms), default=0)
            groups[channel.first // 2][offset].append(channel)
        self.head_size = size = max(2, -(-slots // max(map(len, groups))))
        for layer, group in zip(self.layers, groups, strict=True):
            layer.heads = [
                PlannedHead(offset, channels[start : start + size])
                for offset, channels in sorted(group.items())
                for start in range(0, len(channels), size)
            ]
        self.heads = max(len(layer.heads) for layer in self.layers)
        self.width = self.heads * size


def _atoms_under(forms: Iterable[Form]) -> list[Atom]:
    found = dict.fromkeys(atom for form in forms for atom in form.terms)
    pending = list(found)
    for above in pending:
        for form in above.inputs:
            new = [atom for atom in form.terms if atom not in found]
            found |= dict.fromkeys(new)
            pending += new
    return pending


def _points(atoms: list[Atom], counting: int) -> dict[Atom, int]:
    """The point at which each atom is first known. Any other is embedded, at 0."""
    points: dict[Atom, int] = defaultdict(int)
    for atom in sorted(atoms, key=lambda atom: atom.rank):
        ready = max((points[below] for form in atom.inputs for below in form.terms), default=0)
        if isinstance(atom, Gadget):
            points[atom] = ready // 2 * 2 + 2
        elif isinstance(atom, Attended):
            points[atom] = 2 * max((ready + 1) // 2, counting) + 1
    return points


def _offset(atom: Atom) -> int:
    return atom.offset if isinstance(atom, Attended) else 0


def _split(form: Form, points: dict[Atom, int]) -> Iterator[tuple[int, Direction]]:
    """The form, less its constant, as multiples of parts that one block or head each can write."""
    by_writer = defaultdict(list)
    for atom in sorted(form.terms, key=lambda atom: atom.rank):
        by_writer[points[atom], _offset(atom)].append((atom, form.terms[atom]))
    for terms in by_writer.values():
        factor = gcd(*(c for _, c in terms)) * (1 if terms[0][1] > 0 else -1)
        yield factor, tuple((atom, c // factor) for atom, c in terms)


def _cheapest(parts: list[Direction]) -> dict[Direction, list[tuple[int, Direction]]]:
    """Each part as a sum of stored ones: itself, or its atoms.

    Among parts that are linked by shared atoms, whichever are fewer get stored.
    """
    leaders: dict[Atom, Atom] = {}

    def leader(atom: Atom) -> Atom:
        while (above := leaders.setdefault(atom, atom)) is not atom:
            leaders[atom] = atom = leaders[above]
        return atom

    for part in parts:
        for atom, _ in part:
            leaders[leader(atom)] = leader(part[0][0])
    atoms_in = Counter(map(leader, leaders))
    parts_in = Counter(leader(part[0][0]) for part in parts)
    whole = {group for group, size in parts_in.items() if size < atoms_in[group]}
    return {
        part: [(1, part)] if leader(part[0][0]) in whole else [(c, ((a, 1),)) for a, c in part]
        for part in parts
    }
