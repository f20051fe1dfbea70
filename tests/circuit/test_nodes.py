"""The typed circuit: its translations, its bounds and its threshold gates."""

import pickle
import random

import pytest

from fologic import FologicError, reference
from fologic.circuit import to_circuit, to_formulas
from fologic.circuit.bounds import bounds, largest_value
from fologic.circuit.evaluator import compile_circuits
from fologic.circuit.nodes import ALWAYS, Positive, Residue, Total
from fologic.circuit.stages import gates_of, residues_of, totals_of
from fologic.circuit.threshold import Activation, Threshold, as_threshold
from fologic.logic.syntax import ONES
from tests.generators import random_sentence, random_string

ACTIVATIONS = {
    Activation.IDENTITY: lambda x: x,
    Activation.POSITIVE: lambda x: x > 0,
    Activation.ZERO: lambda x: x == 0,
}


@pytest.mark.parametrize("seed", range(3))
def test_every_wire_has_the_value_that_each_view_of_it_gives(seed):
    rng = random.Random(seed)
    for _ in range(40):
        sentence, string = random_sentence(rng), random_string(rng, longest=6)
        circuit = to_circuit(sentence)
        expected = reference.evaluate(sentence, string)
        assert reference.evaluate(*to_formulas([circuit]), string) == expected
        wires = [ALWAYS, *totals_of([circuit]), *gates_of([circuit])]
        values = dict(zip(wires, compile_circuits(wires)(string), strict=True))
        intervals, largest = bounds(wires, 6), largest_value(wires, 6)
        for wire, value in values.items():
            assert intervals[wire].low <= value <= intervals[wire].high and abs(value) <= largest
        for gate in gates_of([circuit]):
            if isinstance(lowered := as_threshold(gate), Threshold):
                pairs = zip(lowered.coefficients, gate.children, strict=True)
                total = sum(c * values[operand] for c, operand in pairs) + lowered.constant
                assert ACTIVATIONS[lowered.activation](total) == values[gate]


def test_a_source_of_another_stage_is_never_misread():
    with pytest.raises(ValueError, match="only at a position"):
        totals_of([Residue(0, 2)])
    with pytest.raises(FologicError, match="only sentences of FOC"):
        residues_of(Positive(Total(ALWAYS, ONES)))


def test_a_pickled_circuit_is_the_same_circuit():
    circuit = to_circuit("exists p. Q_a(p-1) and #q<=p[MOD^0_2(q)] > #b")
    assert pickle.loads(pickle.dumps(circuit)) is circuit
