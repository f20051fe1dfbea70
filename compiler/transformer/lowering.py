"""From circuits to gates, for one alphabet and strings up to one length.

Under a causal mask each position is the end of a string, so a total is a prefix count.
"""

from collections.abc import Sequence
from typing import assert_never, cast

from fologic.circuit import nodes
from fologic.circuit.nodes import Bit, Choice, Gate, Last, Prefix, Residue, Shift, Total, Wire
from fologic.circuit.threshold import Activation, as_threshold
from fologic.compiler.transformer import gates
from fologic.compiler.transformer.gates import Atom, Form, Step, linear, number
from fologic.compiler.transformer.sources import Attended, Embeddings, OfSymbol
from fologic.logic.alphabet import Alphabet
from fologic.logic.dag import walk
from fologic.logic.syntax import Weights

_CONNECTIVES = (nodes.Negation, nodes.Conjunction, nodes.Disjunction, nodes.Equivalence)


class Lowering:
    """`logits` has an averaged form for each circuit."""

    def __init__(
        self, circuits: Sequence[Bit], alphabet: Alphabet, max_length: int, causal: bool
    ) -> None:
        self.max_length, self.causal = max_length, causal
        wires, regions = _wires_and_regions(circuits)
        shifts = any(isinstance(wire, Shift) and wire.offset < max_length for wire in wires)
        self.embeddings = Embeddings(alphabet, {*regions}, max_length, causal=causal, shifts=shifts)
        self._counts: dict[tuple[Form, Form | None], Form] = {}
        self._twins: dict[Atom, Form] = {}  # the same value in the other unit

        forms: dict[Wire, Form] = {region: self.embeddings.region(region) for region in regions}
        for wire in wires:
            forms[wire] = self._lowered(wire, [forms[operand] for operand in wire.children])
        self.logits = [self._averaged(gates.logit(forms[circuit])) for circuit in circuits]

    def _lowered(self, wire: Wire, operands: list[Form]) -> Form:
        if isinstance(wire, Gate):
            return self._gate(wire, operands)
        match wire:
            case Weights():
                return self.embeddings.table(wire)
            case Residue():
                return self.embeddings.region(wire)
            case Total() | Prefix():
                return self._count(wire, *operands)
            case Shift(bit, offset):
                if offset >= self.max_length or not operands[0].high:
                    return number(0)
                source = self._at_tokens(bit, operands[0])
                return Form({Attended(wire, 0, 1, (source,), offset=offset): 1})
            case Last(bit):
                return self._at_tokens(bit, operands[0]) if operands[0].at_cls else operands[0]
        assert_never(wire)

    def _gate(self, gate: Gate, operands: list[Form]) -> Form:
        threshold = as_threshold(gate)
        if isinstance(threshold, Choice):
            condition, then, otherwise = operands
            if condition.terms and then.terms != otherwise.terms:
                # A switch cannot change its unit later, and it may be compared with a count.
                return gates.choose(gate, *map(self._averaged, operands))
            return gates.choose(gate, *self._in_one_unit(operands))
        terms = zip(threshold.coefficients, self._in_one_unit(operands), strict=True)
        form = linear(terms, threshold.constant)
        match threshold.activation:
            case Activation.IDENTITY:
                return form
            case Activation.POSITIVE:
                return gates.positive(cast(Bit, gate), form)
            case Activation.ZERO:
                return gates.zero(cast(Bit, gate), form)
        assert_never(threshold.activation)

    def _count(self, count: Total | Prefix, region: Form, table: Form) -> Form:
        if not region.high or not table.terms:
            return number(0)
        key = table, region if region.terms else None
        if key not in self._counts:
            if table is self.embeddings.is_token:
                summand = self._at_tokens(count.region, region)
            else:
                node = Choice(count.region, count.weights, nodes.Affine((), 0))
                inside = self._plain(count.region, region)
                summand = gates.choose(node if self.causal else count, inside, table, number(0))
            most = self.embeddings.region_sizes.get(region, self.max_length)
            low, high, size = most * table.low, most * table.high, table.reach * self.causal
            average = Attended(count, low, high, (summand,), averaged=True, size=size)
            self._counts[key] = Form({average: 1})
        return self._counts[key]

    def _at_tokens(self, bit: Bit, truth: Form) -> Form:
        """A truth value for attention to read: its unit is 1, and CLS has 0."""
        is_cls = gates.opposite(self.embeddings.is_token)
        return linear([(1, self._plain(bit, truth)), (-truth.at_cls, is_cls)])

    def _in_one_unit(self, forms: list[Form]) -> list[Form]:
        """A step gives either unit in the same layer, so steps are the ones to give way."""
        averaged = [form for form in forms if form.averaged]
        if not averaged or all(form.averaged or not form.terms for form in forms):
            return forms
        if all(map(_is_of_steps, averaged)):
            return [self._twin(form) if form.averaged else form for form in forms]
        return [*map(self._averaged, forms)]

    def _plain(self, bit: Bit, truth: Form) -> Form:
        """A truth value with the unit 1."""
        if not truth.averaged:
            return truth
        return self._twin(truth if _is_of_steps(truth) else Form({gates.step(bit, truth): 1}))

    def _averaged(self, form: Form) -> Form:
        return form if form.averaged else self._twin(form)

    def _twin(self, form: Form) -> Form:
        """The same value in the other unit, for a form of steps, truth values and tables."""
        twin = linear(((c, self._twin_of(atom)) for atom, c in form.terms.items()), form.constant)
        return Form(twin.terms, twin.constant, averaged=not form.averaged)

    def _twin_of(self, atom: Atom) -> Form:
        if atom not in self._twins:
            if isinstance(atom, OfSymbol) and (atom.low, atom.high) != (0, 1):
                self._twins[atom] = self._twin(linear(self.embeddings.digits(atom)))
            else:
                itself = Form({atom: 1})
                step = atom if isinstance(atom, Step) else gates.step(atom.node, itself)
                twin = gates.in_other_unit(step, self.max_length)
                self._twins |= {atom: Form({twin: 1}), twin: itself}
        return self._twins[atom]


def _is_of_steps(form: Form) -> bool:
    return all(isinstance(atom, Step) for atom in form.terms)


def _wires_and_regions(circuits: Sequence[Bit]) -> tuple[list[Wire], list[Bit]]:
    """The wires, operands first, down to the regions: bits that depend on the position alone."""
    wires: list[Wire] = []
    positional: set[Wire] = set()
    for wire in walk(circuits):
        joined = isinstance(wire, _CONNECTIVES) and positional.issuperset(wire.children)
        if joined or isinstance(wire, Residue):
            positional.add(wire)
        else:
            wires.append(wire)
    read = (operand for wire in wires for operand in wire.children if operand in positional)
    return wires, list(dict.fromkeys(read))
