"""The papers' spelling of a count that equals a variable."""

from typing import Any

from fologic.logic.printer import Level, Printer, Text
from fologic.logic.syntax import ONES, Compare, Count, Node, Variable


class PaperPrinter(Printer):
    """Writes #p[φ] = x as ∃^{=x}p[φ], which parses to the same formula."""

    def _node(self, node: Any, children: list[Text]) -> Text:
        match node:
            case Compare("=", Count(weights=weights), Variable()) if weights is ONES:
                _, *binding = children[0].parts
                if binding:  # not a count that is shared under a name
                    head = f"{self.sign('∃').rstrip()}^{{={children[1]}}}"
                    return Text([head, *binding], Level.NOT, children[0].size + len(head))
        return super()._node(node, children)


def to_paper_text(node: Node) -> str:
    return "\n".join(PaperPrinter().lines({}, node))
