"""The methods of a formula that need its printer, its parser or its evaluator.

Each of those imports the syntax, so they are attached here, and imports point one way.
"""

from functools import cached_property

from fologic.circuit.evaluator import compile_sentence
from fologic.logic.parser import parse_open
from fologic.logic.printer import show
from fologic.logic.syntax import Formula, Node


def _typeset(node: Node) -> str:
    from fologic.export.latex import for_notebook  # only a notebook waits for this

    return for_notebook(node)


def attach() -> None:
    decide = cached_property(compile_sentence)
    decide.__set_name__(Formula, "decide")
    for kind, name, method in [
        (Node, "__str__", show),
        (Node, "__reduce__", lambda node: (parse_open, (show(node),))),
        (Node, "_repr_latex_", _typeset),
        (Formula, "from_text", staticmethod(parse_open)),
        (Formula, "decide", decide),
    ]:
        setattr(kind, name, method)
