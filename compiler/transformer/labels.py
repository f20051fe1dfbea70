"""What each channel holds, in the notation of the logic."""

from fologic.circuit import to_formulas
from fologic.circuit.nodes import Affine, Bit, Choice, Number, Wire, affine
from fologic.circuit.normalise.readable import readable_all
from fologic.compiler.transformer.gates import Form
from fologic.logic.printer import Printer


def describe(forms: list[Form]) -> tuple[list[str], str]:
    """A formula or a term for each form, and the definitions of the long parts that they share."""
    printer = Printer()
    shared, texts = printer.spell(readable_all(to_formulas(map(_wire, forms))))
    return [shared.get(text, text) for text in texts], "\n".join(printer.definitions(shared))


def _wire(form: Form) -> Wire:
    terms = [(c, atom.node) for atom, c in form.terms.items()]
    if len(terms) == 1 and terms[0][0] == 1:
        return terms[0][1]
    return affine(((c, _as_number(wire)) for c, wire in terms), form.constant)


def _as_number(wire: Wire) -> Number:
    return Choice(wire, Affine((), 1), Affine((), 0)) if isinstance(wire, Bit) else wire
