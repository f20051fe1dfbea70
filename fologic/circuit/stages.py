"""Taking a circuit apart into its stages: the gates of each, and the sources that they read."""

from collections.abc import Iterable, Sequence
from math import lcm

from fologic.circuit.nodes import Bit, Gate, Last, Residue, Source, Total, Wire
from fologic.errors import FologicError
from fologic.logic.dag import walk
from fologic.logic.syntax import Weights


def gates_of(outputs: Iterable[Wire]) -> list[Gate]:
    """The gates between the outputs and their sources, operands first."""
    return walk(outputs, lambda wire: isinstance(wire, Gate))


def sources_of(outputs: Iterable[Wire]) -> list[Source]:
    """What those gates read, and any output that is itself a source."""
    found: list[Source] = []

    def enter(wire: Wire) -> bool:
        if isinstance(wire, Gate):
            return True
        found.append(wire)
        return False

    walk(outputs, enter)
    return found


def has_order(outputs: Iterable[Wire]) -> bool:
    """Whether the circuit needs more than totals over regions of residues."""
    sources = sources_of(outputs)
    regions = [source.region for source in sources if isinstance(source, Total)]
    return len(regions) < len(sources) or not set(map(type, sources_of(regions))) <= {Residue}


def refuse_order(outputs: Iterable[Wire], work: str) -> None:
    if has_order(outputs):
        raise _no_order(work)


def _no_order(work: str = "this") -> FologicError:
    return FologicError(
        f"{work} takes only sentences of FOC[+;MOD]: no range such as q<=p, offset or last"
    )


def totals_of(outputs: Iterable[Wire]) -> list[Total]:
    """The sources of the last stage, in a circuit without order."""
    sources = sources_of(outputs)
    if any(isinstance(source, Last) for source in sources):
        raise _no_order()
    totals = [source for source in sources if isinstance(source, Total)]
    if len(totals) < len(sources):
        raise ValueError("a source of these outputs has a value only at a position")
    return totals


def residues_of(*regions: Bit) -> list[Residue]:
    """The sources of regions that depend on the position alone."""
    sources = sources_of(regions)
    residues = [source for source in sources if isinstance(source, Residue)]
    if len(residues) < len(sources):
        raise _no_order()
    return residues


def period(*regions: Bit) -> int:
    """The lcm of the moduli. It can be astronomical."""
    return lcm(*(residue.modulus for residue in residues_of(*regions)))


def symbol_classes(
    tables: Sequence[Weights], symbols: Iterable[str]
) -> dict[tuple[int, ...], list[str]]:
    """The symbols, grouped by their weight in each of the tables."""
    classes: dict[tuple[int, ...], list[str]] = {}
    for symbol in symbols:
        classes.setdefault(tuple(table.of(symbol) for table in tables), []).append(symbol)
    return classes
