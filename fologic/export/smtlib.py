"""The checker's question as a script for any SMT solver."""

import json

from fologic.checker.encoding import Encoding
from fologic.checker.space import Space
from fologic.circuit import to_circuit, to_formulas
from fologic.logic.alphabet import Alphabet, AlphabetLike
from fologic.logic.parser import as_formula
from fologic.logic.syntax import FormulaLike


def to_smtlib(sentence: FormulaLike, alphabet: AlphabetLike = None) -> str:
    """A QF_LIA script that is satisfiable exactly when the sentence accepts some string."""
    sentence = as_formula(sentence)
    given = Alphabet.of(alphabet, sentence)
    symbols = given.closed(sentence).symbols
    encoding = Encoding(Space(to_circuit(sentence), symbols, None))
    legend = ["n is the length of the string."]
    if given.open:
        legend.append(f"{json.dumps(symbols[-1])} stands for any symbol that is not named.")
    for (cell, _, classes), names in zip(encoding.space.sectors, encoding.tally, strict=True):
        legend += f"Of the positions p where {to_formulas([cell.region])[0]}:".splitlines()
        for name, alike in zip(names, classes.values(), strict=True):
            # Symbols appear in comments alone, with their line breaks escaped.
            legend.append(f"  {name} hold {' or '.join(map(json.dumps, alike))}")
    comments = [f"; {line}" for line in legend]
    return "\n".join([*comments, "(set-logic QF_LIA)", *encoding.lines(), "(check-sat)"])
