"""From gates to a plan: which block computes each gate, and which slot carries each value.

Each gate runs as early as it can. The residual stream is seen at numbered points: 0 after the
embedding, 2l + 1 after the attention of layer l, and 2l + 2 after its feed-forward block.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import gcd

from fologic.compiler.transformer.gates import Atom, Form, Gadget, Neuron, linear
from fologic.compiler.transformer.lowering import Average, Lowering

REFERENCE, UNIT = 0, 1  # the slot that stays empty, and the one that holds the unit

Direction = tuple[tuple[Atom, int], ...]  # a form with no constant, in lowest terms


@dataclass(eq=False)
class Channel:
    """A slot while it holds `form`, divided by `scale`: from the point `first` to `last`."""

    form: Form
    first: int
    last: int = 0
    slot: int = UNIT
    replaces: "Channel | None" = None  # which the block that writes this one erases

    @property
    def scale(self) -> int:
        return max(self.form.reach, 1)


Read = dict[Channel, int]  # Σ coefficient · the channel's value


@dataclass
class FeedForward:
    """A feed-forward block."""

    unit: Channel
    gates: list[Gadget] = field(default_factory=list)
    written: list[Channel] = field(default_factory=list)

    @property
    def erased(self) -> list[Channel]:
        return [channel.replaces for channel in self.written if channel.replaces]

    @property
    def size(self) -> int:
        return sum(len(gate.neurons) for gate in self.gates) + len(self.erased) + bool(self.erased)


class Layout:
    """One layer counts. Before it comes another only if a table is multiplied by a region."""

    def __init__(self, lowering: Lowering) -> None:
        self.logits = lowering.logits
        self.reads: dict[Form, Read] = {}
        atoms = _atoms_under(self.logits)
        summands = [atom.summand for atom in atoms if isinstance(atom, Average)]
        products = [atom for atom in _atoms_under(summands) if isinstance(atom, Gadget)]
        self.counting = int(bool(products))  # the index of the layer whose attention counts
        self.is_token = Channel(Form({lowering.is_token: 1}), 0, 2 * self.counting)
        self.unit = Channel(Form({}, 1), 2 * self.counting + 1)
        totals = self._schedule([atom for atom in atoms if isinstance(atom, Gadget)])

        # Attention averages each summand in place. At the CLS position these slots start empty.
        self.summands = {total: self._summand(total) for total in totals}
        self.factors: list[Channel] = []
        if products:
            self._multiply(products)
        self.width = UNIT + 1
        for channel in [*self.summands.values(), *self.factors]:
            channel.slot, self.width = self.width, self.width + 1
        for total, summand in self.summands.items():
            total.slot = summand.slot
        self._allocate(totals)
        self.hidden = max(1, *(block.size for block in self.blocks))

    @property
    def embedded(self) -> list[Channel]:
        """The channels that exist before counting."""
        return [self.is_token, *self.summands.values(), *self.factors]

    @property
    def channels(self) -> list[Channel]:
        written = (channel for block in self.blocks[self.counting :] for channel in block.written)
        return [*self.embedded, self.unit, *self.summands, *written]

    def read(self, gate: Gadget, neuron: Neuron, unit: Channel) -> Read:
        """What a neuron reads."""
        total = defaultdict(int, {unit: neuron.constant})
        for factor, form in zip(neuron.coefficients, gate.inputs, strict=True):
            for channel, coefficient in self.reads[form].items():
                total[channel] += factor * coefficient
        return {channel: c for channel, c in total.items() if c}

    def _schedule(self, gates: list[Gadget]) -> list[Channel]:
        """Fill the blocks from the counting layer on, and return the channels of the counts."""
        depth = max([1, *(gate.depth for gate in gates)])
        self.blocks = [FeedForward(self.unit) for _ in range(depth)]
        start = 2 * self.counting
        self.unit.last = start + 2 * depth
        last_read = dict.fromkeys(self.logits, self.unit.last)
        for gate in gates:
            self.blocks[gate.depth - 1].gates.append(gate)
            for form in gate.inputs:
                last_read[form] = max(last_read.get(form, 0), start + 2 * gate.depth - 1)

        pieces = {form: list(_split(form)) for form in last_read}
        wanted = dict.fromkeys(part for found in pieces.values() for _, part in found)
        stored = _cheapest(list(wanted))
        channels = {
            part: Channel(Form(dict(part)), start + max(1, 2 * part[0][0].depth))
            for part in dict.fromkeys(p for found in stored.values() for _, p in found)
        }
        for form, last in last_read.items():
            read = {channels[p]: k * c for k, part in pieces[form] for c, p in stored[part]}
            for channel in read:
                channel.last = max(channel.last, last)
            self.reads[form] = read | {self.unit: form.constant}
        for channel in channels.values():
            if channel.form.depth:
                self.blocks[channel.form.depth - 1].written.append(channel)
        return [channel for channel in channels.values() if not channel.form.depth]

    def _summand(self, total: Channel) -> Channel:
        form = linear((c, atom.summand) for atom, c in total.form.terms.items())  # type: ignore[attr-defined]
        return Channel(form, 2 * form.depth, 2 * self.counting)

    def _multiply(self, products: list[Gadget]) -> None:
        """Put the block that multiplies tables by regions in front."""
        forms = [form for product in products for form in product.inputs]
        factors = {atom: Channel(Form({atom: 1}), 0, 1) for form in forms for atom in form.terms}
        self.reads |= {form: {factors[atom]: 1 for atom in form.terms} for form in forms}
        self.factors = list(factors.values())
        written = [summand for summand in self.summands.values() if summand.form.depth]
        self.blocks.insert(0, FeedForward(self.is_token, products, written))

    def _allocate(self, totals: list[Channel]) -> None:
        """Give each later channel an empty slot, or else one whose last reader has run."""
        empty = [factor.slot for factor in self.factors]
        ending: dict[int, list[Channel]] = defaultdict(list)
        spent: list[Channel] = []
        for channel in totals:
            ending[channel.last].append(channel)
        for layer, block in enumerate(self.blocks[self.counting :], self.counting):
            spent += ending[2 * layer + 1]
            for channel in block.written:
                if empty:
                    channel.slot = empty.pop()
                elif spent:
                    channel.replaces = spent.pop()
                    channel.slot = channel.replaces.slot
                else:
                    channel.slot, self.width = self.width, self.width + 1
                ending[channel.last].append(channel)


def _atoms_under(forms: Iterable[Form]) -> list[Atom]:
    found = dict.fromkeys(atom for form in forms for atom in form.terms)
    pending = list(found)
    for gate in pending:
        for form in gate.inputs if isinstance(gate, Gadget) else ():
            new = [atom for atom in form.terms if atom not in found]
            found |= dict.fromkeys(new)
            pending += new
    return pending


def _split(form: Form) -> Iterator[tuple[int, Direction]]:
    """The form, less its constant, as multiples of parts that one block each can write."""
    by_depth = defaultdict(list)
    for atom in sorted(form.terms, key=lambda atom: atom.rank):
        by_depth[atom.depth].append((atom, form.terms[atom]))
    for terms in by_depth.values():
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
