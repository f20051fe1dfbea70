"""Z3 proofs about the real sentences, over every σ of at most w tokens with one separator.

σ is a Boolean for each position and symbol. The alphabet is open: one symbol stands for all that
no sentence names.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, pairwise

from fologic.checker.smtlib import definitions, linear, number
from fologic.checker.solver import Solver
from fologic.circuit import to_circuits
from fologic.circuit.code import region_function
from fologic.circuit.nodes import Bit, Total, Wire
from fologic.circuit.stages import totals_of
from fologic.compiler.negation import OMEGA, Construction, negation_sentence, paper_sentence
from fologic.deadline import Deadline, check_deadline
from fologic.logic.alphabet import named_symbols
from fologic.logic.classifier import Classifier
from fologic.nli.prefixes import DEFAULT_PREFIXES
from fologic.nli.tokens import SEPARATOR, tokenize
from fologic.proofs.lemmas.claims import f
from fologic.proofs.lemmas.obligations import Obligation
from fologic.proofs.lemmas.search import BUDGET

EQUAL, FLIPS = "The sentence that scales is the paper's", "One more prefix flips its label"

CLASSIFIER = Classifier.parse("""
    let many := #p[¬Q_a(p) ∧ MOD^1_2(p)] > #p[Q_a(p) ∧ MOD^0_3(p)] + 1;
    let negative := #"not" > #a;
    let entailment := many ∧ ¬negative;
    let neutral := many ∧ negative;
    let contradiction := ¬many;
""")

Cells = list[dict[str | None, str]]  # for each position, a term for each symbol; None is any other


def _any(terms: Iterable[str]) -> str:
    return f"(or false {' '.join(terms)})"


def _spelled(word: Sequence[str], symbols: Sequence[str]) -> Cells:
    return [{a: str(a == b).lower() for a in [*symbols, None]} for b in word]


def _unknown_string(symbols: Sequence[str], cut: int, w: int) -> tuple[Cells, list[str]]:
    """Any σ with its separator after `cut` tokens, and the script that declares it.

    Past the end of σ no symbol holds.
    """
    free = [a for a in [*symbols, None] if a != SEPARATOR]
    cells: Cells = [{a: f"x{m}_{k}" for k, a in enumerate(free)} for m in range(w - 1)]
    script = [f"(declare-const {x} Bool)" for cell in cells for x in cell.values()]
    for cell in cells:
        script += (f"(assert (not (and {x} {y})))" for x, y in combinations(cell.values(), 2))
    cells[cut:cut] = _spelled([SEPARATOR], symbols)
    script += (f"(assert (=> {_any(b.values())} {_any(a.values())}))" for a, b in pairwise(cells))
    return cells, script


@cache
def _census(region: Bit, w: int, padded: bool) -> list[Counter[str]]:
    """For each length of σ, how often Ω and each σ_m, written chr(m - 1), stand in the region."""
    inside, strings = region_function(region), ("".join(map(chr, range(n))) for n in range(w + 1))
    inputs = (f(string, w) if padded else string for string in strings)
    return [Counter(x for p, x in enumerate(string, 1) if inside(p)) for string in inputs]


def _count(count: Total, cells: Cells, padded: bool) -> str:
    """The count on f(σ) or σ: its value for the empty string, and what each σ_m adds to that."""
    check_deadline()
    census, table = _census(count.region, len(cells), padded), count.weights
    omega, terms = table.of(OMEGA), []
    for cell, (before, after) in zip(cells, pairwise(census), strict=True):
        padding = after[OMEGA] - before[OMEGA]
        copies = after.total() - before.total() - padding
        for a, x in cell.items():
            if added := copies * (table.other if a is None else table.of(a)) + padding * omega:
                terms.append((1, f"(ite {x} {number(added)} 0)"))
    return linear(terms, census[0][OMEGA] * omega)


def _verdicts(circuits: Sequence[Bit], cells: Cells, padded: bool, script: list[str]) -> list[str]:
    """A term for each circuit. Their definitions are added to the script."""
    names: dict[Wire, str] = {c: _count(c, cells, padded) for c in totals_of(circuits)}
    script += definitions(circuits, names, prefix=f"g{len(script)}_")
    return [names[circuit] for circuit in circuits]


def _agree(script: list[str], left: list[str], right: list[str], deadline: Deadline) -> bool:
    differ = _any(f"(distinct {x} {y})" for x, y in zip(left, right, strict=True))
    return not Solver(script, deadline, repeatable=True).satisfiable(differ)


@cache
def _paper(construction: Construction) -> list[Bit]:
    return to_circuits(paper_sentence(CLASSIFIER, construction), budget=BUDGET)


def _symbols(construction: Construction) -> list[str]:
    return sorted({*named_symbols(*CLASSIFIER), *construction.symbols})


def _setting(construction: Construction) -> str:
    prefixes = ", ".join(" ".join(prefix) for prefix in construction.prefixes)
    f_or_not = "with f" if construction.padded else "without f"
    return f"w = {construction.width}, {f_or_not}, N = {{{prefixes}}}"


def equal(w: int, *, padded: bool) -> Obligation:
    construction = Construction(["ab", "c"], w, padded=padded)

    def check(wrong: bool, deadline: Deadline) -> bool:
        own = replace(construction, prefixes=["c"]) if wrong else construction
        circuits = to_circuits(negation_sentence(CLASSIFIER, own))

        def agree(cut: int) -> bool:
            cells, script = _unknown_string(_symbols(construction), cut, w)
            left = _verdicts(circuits, cells, padded, script)
            right = _verdicts(_paper(construction), cells, padded, script)
            return _agree(script, left, right, deadline)

        return all(map(agree, range(w)))

    return Obligation(EQUAL, _setting(construction), "it knows only one of the prefixes", check)


def flips(w: int, *, padded: bool) -> Obligation:
    construction = Construction([*map(tokenize, DEFAULT_PREFIXES)], w, padded=padded)

    def check(wrong: bool, deadline: Deadline) -> bool:
        circuits = to_circuits(negation_sentence(CLASSIFIER, construction))
        symbols = _symbols(construction)

        def flipped(prefix: Sequence[str], cut: int) -> bool:
            cells, script = _unknown_string(symbols, cut, w - len(prefix))
            longer = [*cells[: cut + 1], *_spelled(prefix, symbols), *cells[cut + 1 :]]
            plain = _verdicts(circuits, cells + [{}] * len(prefix), padded, script)
            negated = _verdicts(circuits, longer, padded, script)
            return _agree(script, negated, plain if wrong else plain[::-1], deadline)

        return all(flipped(p, cut) for p in construction.prefixes for cut in range(w - len(p)))

    return Obligation(FLIPS, _setting(construction), "the label stays", check)
