"""The checker's question as a script for any SMT solver."""

import json
from collections.abc import Iterable

from fologic.checker.encoding import Encoding
from fologic.checker.space import Space, symbols_for
from fologic.circuit import to_circuit
from fologic.logic.syntax import Formula, all_of


def to_smtlib(sentence: Formula, alphabet: Iterable[str] | None = None) -> str:
    """A QF_LIA script that is satisfiable exactly when the sentence accepts some string."""
    circuit, symbols = to_circuit(sentence), symbols_for(sentence, alphabet)
    encoding = Encoding(Space(circuit, symbols, None))
    legend = ["n is the length of the string."]
    if alphabet is None:
        legend.append(f"{json.dumps(symbols[-1])} stands for any symbol that is not named.")
    for (cell, _, classes), names in zip(encoding.space.blocks, encoding.tally, strict=True):
        legend += f"Of the positions p where {all_of(cell.conditions)}:".splitlines()
        for name, alike in zip(names, classes.values(), strict=True):
            # Symbols appear in comments alone, with their line breaks escaped.
            legend.append(f"  {name} hold {' or '.join(map(json.dumps, alike))}")
    comments = [f"; {line}" for line in legend]
    return "\n".join([*comments, "(set-logic QF_LIA)", *encoding.lines(), "(check-sat)"])
