"""What each channel holds, in the notation of the logic."""

from typing import Any

from fologic.circuit import to_formulas
from fologic.circuit.nodes import Affine, Bit, Choice, Number, affine
from fologic.circuit.normalise.readable import readable_all
from fologic.circuit.sweeps import running
from fologic.compiler.transformer.gates import Form
from fologic.logic.printer import Printer
from fologic.logic.syntax import Weights


def describe(forms: list[Form], causal: bool) -> tuple[list[str], str]:
    """A formula or a term for each form, and the definitions of the long parts that they share.

    Under a causal mask they speak of the position p.
    """
    held = [_held(form) for form in forms]
    wires = [wire for wire in held if not isinstance(wire, str)]
    if causal:  # a table alone would be shown as a table, and not as its value at p
        wires = [Affine(((1, w),), 0) if isinstance(w, Weights) else w for w in running(wires)]
    printer = Printer()
    shared, texts = printer.spell(readable_all(to_formulas(wires)))
    spelled = (shared.get(text, text) for text in texts)
    labels = [wire if isinstance(wire, str) else next(spelled) for wire in held]
    return labels, "\n".join(printer.definitions(shared))


def _held(form: Form) -> Any:
    terms = [(c, atom.node) for atom, c in form.terms.items()]
    if len(terms) == 1 and terms[0][0] == 1:
        return terms[0][1]
    return affine(((c, _as_number(wire)) for c, wire in terms), form.constant)


def _as_number(wire: Any) -> Number:
    return Choice(wire, Affine((), 1), Affine((), 0)) if isinstance(wire, Bit) else wire
