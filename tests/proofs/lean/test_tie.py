"""Lean's definitions against the code, the known answers, and planted faults."""

import inspect

import pytest

from fologic import parse
from fologic.compiler.negation import equations, padding, runs, sentence
from fologic.nli import prefixes
from fologic.proofs.lean.project import RejectedError
from fologic.proofs.lemmas import readings, tie, wire
from tests.known import EXAMPLES, RANDOM

# A piece of the source, and what is planted in its place.
IN_EQUATIONS = {
    "Eq. 5 asks for one copy": ("equals(p if self.padded else 1)", "equals(1)"),
    "Eq. 5 has no last column": (
        "any_in(1, self.w, lambda i: mod",
        "any_in(1, self.w - 1, lambda i: mod",
    ),
    "I stops at 6": ("any_in(1, self.w, x.equals)", "any_in(1, min(self.w, 6), x.equals)"),
    "V counts Ω": ("*[OMEGA] * self.padded", "*[]"),
    "β does not shift V": ("self.inside(p, read) &", "self.inside(p, self.q) &"),
    "α swaps the modulus and the residue": (
        "modc(modulus, residue, p)",
        "modc(residue + 1, modulus, p)",
    ),
    "Eq. 6b parts only neighbours": ("all_in(a + 1, i,", "all_in(a + 1, a + 1,"),
    "Eq. 7 has ≥": ("(y > z)", "(y >= z)"),
    "Eq. 9b ends late": ("i + len(eta) - 1", "i + len(eta)"),
    "Eq. 10a has two prefixes": (
        "(eta, i) for eta in self.prefixes",
        "(eta, i) for eta in self.prefixes[:2]",
    ),
    "Eq. 10b has four prefixes": (
        "(eta, i, j) for eta in self.prefixes",
        "(eta, i, j) for eta in self.prefixes[:4]",
    ),
    "Eq. 11 captures the rival's ends": (
        """Variable("a'"), Variable("b'")""",
        'Variable("a"), Variable("b")',
    ),
    "Eq. 12 has rivals at position 1": ("(a > 1)", "(a > 0)"),
    "the span is a place off the separator": (
        "i - 1))\n        return all_of(parts)",
        "i))\n        return all_of(parts)",
    ),
    "Eq. 14 shifts one too few": ("z + (j - i) + 1", "z + (j - i)"),
    "A′ does not use β": ('Variable("n"), self.beta(i, j)', 'Variable("n"), self.q'),
    "Eq. 15a does not flip": ("phi[flipped(x)]", "phi[x]"),
    "Eq. 16 has no F₁": ("self.f1(phi, x) | self.f2(phi, x)", "self.f2(phi, x)"),
    "the labels are in reverse": ("(equations.f(phi, x) for", "(equations.f(phi, 2 - x) for"),
}
IN_SENTENCE = {
    "entailment does not flip": ("(self.odd & contradiction)", "(self.odd & entailment)"),
    "the grid is too wide": (
        "mod(m, self.construction.width)",
        "mod(m, self.construction.width + 1)",
    ),
    "copies stop at 8": ("return m if self", "return min(m, 8) if self"),
    "no prefix ends at w": ("len(word) - 1 > self", "len(word) > self"),
    "a prefix covers from its second token": ("len(prefix) + 1), m + 1)", "len(prefix) + 1), m)"),
    "two prefixes cover": (
        "in self.construction.prefixes\n            for first",
        "in self.construction.prefixes[:2]\n            for first",
    ),
    "a run may start at position 1": ("for m in self.positions[1:]]", "for m in self.positions]"),
    "the separator is after itself": ("found[: m - 1]", "found[:m]"),
    "a gap at m is missed": ("gaps[:m]", "gaps[: m - 1]"),
    "prefixes outside the run count": ("self.gone[m] & self.spells", "self.after[m] & self.spells"),
    "the run is as short as its longest prefixes": ("// min(map", "// max(map"),
    "the size counts prefixes": ("(len(prefix), n) for", "(1, n) for"),
    "MOD shifts the wrong way": ("(m - node.residue)", "(node.residue - m)"),
    "the premise is in no region": ("if offset == 0", "if offset < 0"),
    "a repeated token weighs once": ("map(count.weights.of, p)", "map(count.weights.of, set(p))"),
    "Eq. 3 stops short": ("most + 1, modulus", "most, modulus"),
    "the classes count Ω": ("{OMEGA: 0} if padded else {}", "{}"),
    "the digits drop the least weight": ("if least else []", "if least > 0 else []"),
    "the top digit is lost": (".bit_length())", ".bit_length() - 1)"),
    "the digits count Ω": ("digit | {OMEGA: 0}", "digit"),
}
PLANTED = [
    *(pytest.param(equations, tie.paper, *fault, id=name) for name, fault in IN_EQUATIONS.items()),
    *(pytest.param(sentence, tie.scaling, *fault, id=name) for name, fault in IN_SENTENCE.items()),
    pytest.param(equations, tie.readings, "body & ~Symbol(labels, p)", "body", id="Eq. 1"),
    pytest.param(equations, tie.readings, "y * b + a % b", "y * b + a", id="Eq. 3"),
    pytest.param(readings, tie.readings, "(j > i)", "(j >= i)", id="a slip that is mended"),
    pytest.param(padding, tie.kernels, "torch.maximum(", "torch.minimum(", id="f"),
    pytest.param(runs, tie.kernels, "joints & ~begins", "joints", id="the run"),
    pytest.param(prefixes, tie.prefixes, "range(1, min(", "range(2, min(", id="overlaps"),
]


def plant(monkeypatch, module, right, wrong):
    """Swap in the code of the module's functions and methods, from its source with one change."""
    source = inspect.getsource(module)
    assert source.count(right) == 1
    faulty = {"__name__": module.__name__}
    exec(source.replace(right, wrong), faulty)
    for name, old in vars(module).items():
        if getattr(old, "__module__", None) != module.__name__:
            continue
        members = vars(old).items() if inspect.isclass(old) else [(None, old)]
        for member, value in members:
            new = faulty[name] if member is None else vars(faulty[name])[member]
            value, new = getattr(value, "func", value), getattr(new, "func", new)
            if inspect.isfunction(value):
                monkeypatch.setattr(value, "__code__", new.__code__)


@pytest.mark.parametrize(
    ("module", "right", "wrong"), [(p.values[0], *p.values[2:]) for p in PLANTED]
)
def test_each_fault_has_one_place(module, right, wrong):
    assert inspect.getsource(module).count(right) == 1 and right != wrong


@pytest.mark.parametrize("compare", tie.TIES)
def test_the_tie_holds(ask, compare):
    found = tie.check(compare, ask)
    assert found.verdict == "agrees", found.evidence
    assert int(found.evidence.split()[1].replace(",", "")) >= 48


@pytest.mark.parametrize(("module", "compare", "right", "wrong"), PLANTED)
def test_the_tie_catches(ask, monkeypatch, module, compare, right, wrong):
    plant(monkeypatch, module, right, wrong)
    assert tie.check(compare, ask).verdict == "differs"


def test_planting_no_fault_changes_nothing(ask, monkeypatch):
    for module, compare in (equations, tie.paper), (sentence, tie.scaling):
        plant(monkeypatch, module, "MAX_WIDTH = ", "MAX_WIDTH = +")
        assert tie.check(compare, ask).verdict == "agrees"


def test_leans_evaluator_gives_the_known_answers(ask):
    for case in EXAMPLES + RANDOM:
        accepts, rejects = case["accepts"], case["rejects"]
        verdicts = tie.evaluate(ask, parse(case["formula"]), accepts + rejects)
        assert verdicts == [True] * len(accepts) + [False] * len(rejects), case["formula"]


def test_a_question_that_lean_cannot_read(project):
    with pytest.raises(RejectedError, match="no answer"), project.questions() as ask:
        ask({"evaluate": {"sentence": ["xor", []], "strings": []}})


def test_tokens_come_back_as_they_went():
    tokens = ["a", "", "\0", "not", "[SEP]", "Ω", "E", "日本"]
    assert wire.read_word(wire.word(tokens)) == tokens
