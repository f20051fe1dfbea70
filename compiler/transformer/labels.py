"""What each channel holds, in the notation of the logic."""

from fologic.circuit.readable import readable_all
from fologic.compiler.transformer.gates import Form
from fologic.logic.printer import Printer
from fologic.logic.syntax import Formula, Node, add, if_then_else


def describe(forms: list[Form]) -> tuple[list[str], str]:
    """A formula or a term for each form, and the definitions of the long parts that they share."""
    nodes = readable_all([_node(form) for form in forms])
    lines = list(Printer().lines({f"channel{i}": node for i, node in enumerate(nodes)}))
    pairs = [line.removeprefix("let ").removesuffix(";").split(" := ", 1) for line in lines]
    shared = dict(pairs[: -len(forms)])
    labels = [shared.get(text, text) for _, text in pairs[-len(forms) :]]
    return labels, "\n".join(lines[: -len(forms)])


def _node(form: Form) -> Node:
    terms = [(c, atom.node) for atom, c in form.terms.items()]
    if len(terms) == 1 and terms[0][0] == 1:
        return terms[0][1]
    numbers = [(c, if_then_else(n, 1, 0) if isinstance(n, Formula) else n) for c, n in terms]
    return add(numbers, form.constant)  # type: ignore[arg-type]
