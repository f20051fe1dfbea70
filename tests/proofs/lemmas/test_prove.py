import json
import math
import re

import pytest
import torch

from fologic import FologicError, UndecidedError, parse
from fologic.compiler import to_transformer
from fologic.compiler.negation.equations import Equations
from fologic.compiler.negation.sentence import ScalingSentence
from fologic.compiler.transformer import weights
from fologic.logic.syntax import FALSE
from fologic.proofs.lemmas import bounded, claims, documents, identities, prove, readings, search
from fologic.proofs.lemmas.obligations import Obligation


def test_the_whole_report():
    report = prove(timeout=math.inf)
    assert report.holds is True
    for claim, reading, verdict, evidence, cause in report.verdicts:
        sound = reading == "repaired" or claim in ("Lemma 1", "Lemma 2")
        assert verdict == ("holds" if sound else "fails")
        assert bool(cause) != sound
        assert evidence.startswith("tested on " if sound else "w = ")
        assert not sound or int(re.search(r"([\d,]+) cases", evidence)[1].replace(",", "")) > 100
    assert len(report.verdicts) == 30
    assert [repair.verdict for repair in report.repairs] == ["needed"] * 11
    assert {proof.verdict for proof in report.proofs} == {"proved"}
    assert {p.claim for p in report.proofs} == {identities.ENCODER, bounded.EQUAL, bounded.FLIPS}
    causes = {(row.claim, row.reading): row.cause for row in report.verdicts}
    assert causes["Lemma 4", "as printed"] == readings.RationalCover.__doc__
    assert causes["Lemma 4", "integers"] == readings.OverlapAllowed.__doc__
    assert causes["Lemma 5", "integers"] == readings.PaddingCounted.__doc__

    tex = "\n".join(documents.latex(report))
    for text in (tex, "\n".join(documents.markdown(report))):
        assert "this run did not check it" in text
    assert "up to w = 4" in documents.conclusion(report)
    assert tex.isascii() and tex.count(r"\(") == tex.count(r"\)")
    assert not re.search(r"[_^<>|]|(?<!\\)#", re.sub(r"\\\(.*?\\\)|>\{\\raggedright\}", "", tex))
    for table in re.findall(r"(?m)(?:^\|.*\n)+", "\n".join(documents.markdown(report)) + "\n"):
        assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1


def test_one_lemma_in_each_format(cli, tmp_path):
    result = cli("prove", "--lemma", 4, "--steps", "-o", tmp_path / "r.md")
    assert result.exit_code == 0
    assert "N = {aa}; ρ(1, 3); σ = aaa: expected false, got true" in result.stdout
    assert "Proof/Lemma4.lean" in result.stdout and "\nLemma 5" not in result.stdout
    assert "| Lemma 4 | fails | fails | holds |" in (tmp_path / "r.md").read_text("utf-8")
    result = cli("prove", "--lemma", 1, "--json", "-o", tmp_path / "r.TEX")
    assert json.loads(result.stdout)["holds"] is True
    tex = (tmp_path / "r.TEX").read_text("ascii")
    assert tex.endswith("\\end{document}\n") and r"as\(\_\)printed" in tex


def test_bad_input(cli):
    assert ".md or .tex" in cli("prove", "-o", "report.pdf").stderr
    assert cli("prove", "--lemma", 9).exit_code == 2
    with pytest.raises(FologicError, match="no 0"):
        prove(lemmas=[0])


def test_with_no_time_nothing_is_called_proved(cli):
    result = cli("prove", "--lemma", 1, "--timeout", 1e-9, "--json")
    report = json.loads(result.stdout)
    assert result.exit_code == 3 and report["holds"] is None
    assert {row["verdict"] for row in report["verdicts"] + report["proofs"]} == {"undecided"}
    assert "time limit" in report["verdicts"][0]["evidence"]


def test_the_time_limit_applies_to_sympy_and_to_every_search():
    report = prove(deep=True, timeout=1e-9)
    assert {row.verdict for row in report.proofs + report.repairs} == {"undecided"}
    assert {row.verdict for row in report.verdicts} == {"undecided"}


def test_a_step_and_its_twin_share_their_time():
    deadlines = []
    step = Obligation("", "", "", lambda wrong, deadline: deadlines.append(deadline) or not wrong)
    assert step.status(60) == "proved" and deadlines[0] is deadlines[1]


def test_a_fault_in_the_equations_fails_the_search(cli, monkeypatch):
    monkeypatch.setattr(Equations, "inside", readings.PaddingCounted.inside)
    result = cli("prove", "--lemma", 3, "--json")
    report = json.loads(result.stdout)
    assert result.exit_code == 1 and report["verdicts"][-1]["verdict"] == "fails"


def test_a_counterexample_that_does_not_replay_is_not_reported(monkeypatch):
    monkeypatch.setattr(search, "_compiled", lambda sentences: lambda string: (None,))
    with pytest.raises(AssertionError, match="evaluators disagree"):
        search.search(claims.lemma_1, readings.Repaired, 1)


def test_a_step_whose_twin_passes_is_not_proved():
    assert Obligation("", "", "", lambda wrong, deadline: True).status(None) == "undecided"


def test_faults_in_the_sentence_that_scales(monkeypatch):
    monkeypatch.setattr(ScalingSentence, "odd", FALSE)
    assert bounded.equal(3, padded=True).status(None) == "fails"
    assert bounded.flips(8, padded=False).status(None) == "fails"


def test_a_fault_in_the_weights(monkeypatch):
    monkeypatch.setattr(weights, "STREAM", 2.0**20)
    monkeypatch.setattr(weights, "REFERENCE", 1)
    assert [step.status(None) for step in identities.STEPS].count("fails") == 2


def test_sympy_says_no_only_with_values():
    with pytest.raises(UndecidedError):
        identities._non_negative([(identities.w - 10) ** 2 - 1], None)


@pytest.mark.parametrize("w", [3, 15, 255])
def test_the_compilers_own_bound_grows_as_the_proved_one(w):
    model = to_transformer(parse("#a > #b"), "ab", max_length=w * w + w, dtype=torch.float64)
    assert 0 <= model.bits - (4 * (w + 1).bit_length() - 2) <= 10
