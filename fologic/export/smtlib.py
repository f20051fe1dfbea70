"""The checker's question as a script for any SMT solver."""

import json
from collections.abc import Sequence

from fologic.checker.counts.encoding import Encoding
from fologic.checker.counts.space import Space, counting_circuit
from fologic.checker.machines.clauses import Clauses
from fologic.checker.machines.machine import Machine
from fologic.checker.machines.recogniser import recogniser_of
from fologic.circuit import to_formulas
from fologic.circuit.nodes import Bit
from fologic.logic.alphabet import Alphabet, AlphabetLike
from fologic.logic.parser import as_formula
from fologic.logic.syntax import FormulaLike


def to_smtlib(sentence: FormulaLike, alphabet: AlphabetLike = None) -> str:
    """A QF_LIA script that is satisfiable exactly when the sentence accepts some string.

    With order or a pattern it is Horn clauses, which then have no solution.
    """
    sentence = as_formula(sentence)
    given = Alphabet.of(alphabet, sentence)
    symbols = given.closed(sentence).symbols
    if (circuit := counting_circuit(sentence)) is None:
        legend, script = _horn(recogniser_of(sentence, symbols).machine)
    else:
        legend, script = _counts(circuit, symbols)
    if given.open:
        legend.insert(1, f"{json.dumps(symbols[-1])} stands for any symbol that is not named.")
    return "\n".join([*(f"; {line}" for line in legend), *script, "(check-sat)"])


def _counts(circuit: Bit, symbols: Sequence[str]) -> tuple[list[str], list[str]]:
    encoding = Encoding(Space(circuit, symbols, None))
    legend = ["n is the length of the string."]
    for (cell, _, classes), names in zip(encoding.space.sectors, encoding.tally, strict=True):
        legend += f"Of the positions p where {to_formulas([cell.region])[0]}:".splitlines()
        for name, alike in zip(names, classes.values(), strict=True):
            legend.append(f"  {name} hold {_listed(alike)}")
    return legend, ["(set-logic QF_LIA)", *encoding.lines()]


def _horn(machine: Machine) -> tuple[list[str], list[str]]:
    legend = [
        "Horn clauses: unsat means that some string is accepted, and sat that none is.",
        "A counter machine reads a symbol s, and its registers change from x to y.",
    ]
    if machine.guesses:
        legend.append("It guesses each g, a value of the whole string, and checks it at the end.")
    legend += [f"  s = {s} is {_listed(alike)}" for s, alike in enumerate(machine.classes.values())]
    return legend, ["(set-logic HORN)", *Clauses(machine).horn()]


def _listed(symbols: Sequence[str]) -> str:
    """Symbols appear in comments alone, with their line breaks escaped."""
    return " or ".join(map(json.dumps, symbols))
