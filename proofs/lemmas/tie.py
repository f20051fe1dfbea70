"""The tie: what Lean proves correct is what fologic builds and runs.

Formulas are interned, so two that are equal are the same formula, node for node.

To keep the sentence that scales small, fologic writes each table of weights as a sum of others.
Lean checks that sum as a hint. If it is wrong Lean uses its own, and so the sentences differ.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, product
from random import Random
from typing import Any, NamedTuple, cast

import torch

from fologic import reference
from fologic.circuit.normalise.sentences import counts_in, normal_forms
from fologic.compiler.negation import OMEGA, Construction, equations, pad, sentence
from fologic.compiler.negation.native import NativeStages
from fologic.compiler.negation.stages import Stages
from fologic.errors import FologicError
from fologic.export import textbook_form
from fologic.logic.builders import symbol_at
from fologic.logic.classifier import Classifier
from fologic.logic.dag import rewrite
from fologic.logic.syntax import FALSE, TRUE, Formula, Mod, Node, Variable, term
from fologic.nli.prefixes import DEFAULT_PREFIXES, check_prefixes
from fologic.nli.tokens import tokenize
from fologic.proofs.lean.project import Ask
from fologic.proofs.lemmas import wire
from fologic.proofs.lemmas.readings import READINGS, Repaired


def _by_score(score: str) -> Classifier:
    return Classifier(f"{score} > 0", f"{score} = 0", f"{score} < 0")


CLASSIFIERS = {
    "constant": Classifier(TRUE, FALSE, FALSE),
    "one symbol": _by_score("#a - 1"),
    "weights": _by_score('#{a: 5, b: -3, c: 2, d: 4, e: -1, f: 7, "|": 6, *: 1} - 4'),
    "residues": _by_score("#p[¬Q_a(p) ∧ MOD^1_2(p)] - 2#p[Q_b(p) ∧ ¬MOD^5_3(p)] + #c"),
    "shared classes": _by_score("if(#a > #b, 3#a + 2#b, 1/2) - if(#a = 2#b, #b, 1)"),
    "quantifiers": Classifier(
        "∃x. 2x = #a ∧ x > #p[MOD^0_2(p) ↔ MOD^1_3(p)]",
        "(∀p. MOD^0_4(p) → Q_b(p)) ↔ ∃q. Q_c(q)",
        "#p[Q_a(p) ∨ MOD^2_5(p)] != 2",
    ),
}
PREFIX_SETS: Sequence[Sequence[Sequence[str]]] = [
    ["a"],
    ["abc"],
    ["ab", "c"],
    ["ab", "c", "def"],
    ["d", "aab", "ec", "acb", "f"],
    [*map(tokenize, DEFAULT_PREFIXES)],
]
PAPER_WIDTHS = (1, 2, 3, 4, 5, 7)
SCALING_WIDTHS = (1, 2, 3, 4, 5, 6, 7, 9, 12)

Comparison = tuple[str, bool]  # a case, and whether the two sides agree on it


def _cases(widths: Sequence[int], each: int) -> Iterator[tuple[str, Classifier, Construction]]:
    """At each width, separator and padding, the next `each` pairs of a prefix set and a classifier.

    The pairs are shuffled, so that no choice goes with another.
    """
    pairs = [*product(PREFIX_SETS, CLASSIFIERS)]
    shuffled = chain.from_iterable(Random(n).sample(pairs, len(pairs)) for n in range(len(pairs)))
    for w, separator, padded, _ in product(widths, ["|", None], [True, False], range(each)):
        prefixes, name = next(shuffled)
        construction = Construction(prefixes, w, separator, padded)
        yield f"{construction}, with the classifier “{name}”", CLASSIFIERS[name], construction


def _same(answer: Any, sentences: Sequence[Formula]) -> bool:
    """Whether the case meets the theorem's hypotheses, and Lean's sentences are these."""
    hypotheses, nodes, roots = answer
    return hypotheses and wire.read_formulas(nodes, roots) == list(sentences)


def _ask_paper(ask: Ask, reading: str, setting: Any, phi: Iterable[Formula]) -> Any:
    forms = [*map(wire.textbook, phi)]
    return ask({"paper": {"R": reading.removeprefix("as "), "S": setting, "T": forms}})


def paper(ask: Ask) -> Iterator[Comparison]:
    """Eq. 16 is the sentence that `paper_sentence` builds"""
    for case, classifier, construction in _cases(PAPER_WIDTHS, 3):
        answer = _ask_paper(
            ask, "repaired", wire.setting(construction), map(textbook_form, classifier)
        )
        yield case, _same(answer, equations.paper_sentence(classifier, construction))


def readings(ask: Ask) -> Iterator[Comparison]:
    """The equations that the lemmas speak of, in each reading, are those that the search runs"""
    for (case, classifier, construction), name in product(_cases(PAPER_WIDTHS[:4], 1), READINGS):
        phi = Classifier(*(rewrite(textbook_form(x), _unreduced) for x in classifier))
        answer = _ask_paper(ask, name, wire.setting(construction, labelled=True), phi)
        yield f"{case}, {name}", _same(answer, _each_equation(READINGS[name](construction), phi))


def _unreduced(node: Node, children: list[Any]) -> Node:
    """The textbook form reduces each residue, which would hide the repair of Eq. 3."""
    match node:
        case Mod(residue, modulus, p):
            return Mod(residue + modulus, modulus, p)
    return node.rebuilt(children)


def _each_equation(reading: Repaired, phi: Classifier) -> list[Formula]:
    """A formula for each field of Lean's `Equations`."""
    i, j, w = Variable("i"), Variable("j"), term(reading.w)
    first_count = phi[0].children[0].children[0]
    return [
        reading.s(phi),
        reading.q(symbol_at(reading.prefixes[0][0], "p'"), w),
        reading.a(cast(Formula, first_count), reading.q),
        reading.a(phi[0], reading.q),
        reading.rho(term(1), w),
        reading.f1(phi, 0),
        reading.a(phi[0], reading.beta(i, j)),
        reading.f2(phi, 0),
        reading.f(phi, 0),
        reading.s_prime(phi),
    ]


def scaling(ask: Ask) -> Iterator[Comparison]:
    """The sentence that scales is the one that `negation_sentence` builds"""
    for case, classifier, construction in _cases(SCALING_WIDTHS, 3):
        forms = normal_forms(classifier)
        parts = sentence.ScalingSentence(construction).parts(counts_in(forms))
        hints = [
            [wire.table(table), [[wire.number(c), wire.table(part)] for c, part in combination]]
            for table, combination in parts.items()
        ]
        question = {
            "S": wire.setting(construction),
            "hints": hints,
            "T": [*map(wire.formula, forms)],
        }
        built = sentence.negation_sentence(classifier, construction)
        yield case, _same(ask({"scaling": question}), built)


def _strings(alphabet: str, longest: int) -> list[str]:
    return ["".join(s) for n in range(longest + 1) for s in product(alphabet, repeat=n)]


def _by_kernels(strings: list[str], construction: Construction, target: type[Stages]) -> list[Any]:
    """f(σ), σ without its run, and the prefixes in the run. A token is its code point."""
    longest = max(map(len, strings))
    tokens = torch.tensor([[*map(ord, s.ljust(longest, "a"))] for s in strings])
    lengths = torch.tensor([*map(len, strings)])
    separator = None if construction.separator is None else ord(construction.separator)
    prefixes = tuple(tuple(map(ord, prefix)) for prefix in construction.prefixes)
    stages = target(prefixes, separator, ord(OMEGA))
    run = stages.find(tokens, lengths)

    def words(rows: torch.Tensor, sizes: torch.Tensor) -> list[Any]:
        pairs = zip(rows.tolist(), sizes.tolist(), strict=True)
        return [wire.word(map(chr, row[:size])) for row, size in pairs]

    padded = words(*pad(tokens, lengths, width=construction.width, omega=ord(OMEGA)))
    stripped = words(*stages.delete(tokens, lengths, run))
    return [list(row) for row in zip(padded, stripped, run.prefixes.tolist(), strict=True)]


def kernels(ask: Ask) -> Iterator[Comparison]:
    """f is what `pad` gives, and the CPU's kernels delete the run that Lean deletes"""
    rng = Random(0)
    for prefixes, separator, w in product(PREFIX_SETS[:5], ["|", None], [5, 20, 70]):
        pieces = [*map("".join, prefixes)] * 4 + [*"abc|"]
        drawn = [
            "".join(rng.choices(pieces, k=w))[: rng.choice([w, w - 3, w // 2])] for _ in range(6)
        ]
        strings = drawn + (_strings("abc|", 4) if w == 5 else [])
        construction = Construction(prefixes, w, separator)
        answers = ask(
            {"strip": {"S": wire.setting(construction), "strings": [*map(wire.word, strings)]}}
        )
        ours = (_by_kernels(strings, construction, target) for target in (Stages, NativeStages))
        for string, in_torch, native, in_lean in zip(strings, *ours, answers, strict=True):
            yield f"{construction}, on {string!r}", in_torch == native == in_lean


def _accepted(prefixes: Sequence[str]) -> bool:
    try:
        check_prefixes(prefixes)
    except FologicError:
        return False
    return True


def prefixes(ask: Ask) -> Iterator[Comparison]:
    """The check on prefixes accepts the sets that `check_prefixes` accepts"""
    sizes = [("ab", 0, 0), ("abc", 5, 1), ("abc", 3, 2), ("ab", 5, 2), ("abcd", 2, 3)]
    sets = [s for alphabet, n, k in sizes for s in product(_strings(alphabet, n), repeat=k)]
    answers = ask({"prefixes": {"sets": [[*map(wire.word, s)] for s in sets]}})
    for chosen, accepted in zip(sets, answers, strict=True):
        yield f"N = {list(chosen)}", _accepted(chosen) == accepted


def evaluate(ask: Ask, formula: Formula, strings: Sequence[Sequence[str]]) -> list[bool]:
    """The verdicts of Lean's evaluator, which is proved equal to its semantics."""
    return ask(
        {"evaluate": {"sentence": wire.formula(formula), "strings": [*map(wire.word, strings)]}}
    )


def semantics(ask: Ask) -> Iterator[Comparison]:
    """Lean reads each classifier and its normal form as the reference evaluator reads it"""
    strings = [*_strings("abc", 3), "|abd", "aaaab", "bbbbaacb"]
    for name, classifier in CLASSIFIERS.items():
        for phi, normal in zip(classifier, normal_forms(classifier), strict=True):
            for form in (phi, normal):
                for string, verdict in zip(strings, evaluate(ask, form, strings), strict=True):
                    case = f"{form}, of the classifier “{name}”, on {string!r}"
                    yield case, verdict == reference.evaluate(phi, string)


TIES = (paper, readings, scaling, kernels, prefixes, semantics)


class Tie(NamedTuple):
    claim: str
    verdict: str  # "agrees" or "differs"
    evidence: str


def check(compare: Callable[[Ask], Iterator[Comparison]], ask: Ask) -> Tie:
    claim, cases = str(compare.__doc__), 0
    for case, agrees in compare(ask):
        if not agrees:
            return Tie(claim, "differs", case)
        cases += 1
    return Tie(claim, "agrees", f"on {cases:,} cases")
