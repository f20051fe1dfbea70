"""The guards around Lean, and what the command says with it and without."""

import json
import re
import shutil

import pytest

from fologic.proofs.lean import project as lean
from fologic.proofs.lean.project import Project, RejectedError
from fologic.proofs.lemmas import in_lean, tie

STANDARD = "'claims' depends on axioms: [propext, Classical.choice,\n Quot.sound]"


def test_the_proof_takes_no_short_cut():
    lean.refuse_short_cuts(lean.SOURCE)
    assert len(lean.proof_files()) == len([*lean.SOURCE.rglob("*.lean")]) - 1  # all but Tie.lean


@pytest.mark.parametrize(
    "line",
    [
        "theorem no : False := by sorry",
        "theorem no : False := sorryAx _ true",
        "axiom no : False",
        "example : 1 = 1 := by native_decide",
        "example : 1 = 1 := by decide +native",
        "@[implemented_by other] def one := 1",
        '@[extern "one"] def one := 1',
        "set_option debug.skipKernelTC true",
    ],
)
def test_a_short_cut_is_refused_with_its_place(tmp_path, line):
    folder = shutil.copytree(lean.SOURCE, tmp_path / "lean", ignore=shutil.ignore_patterns(".lake"))
    (folder / "Proof" / "Scaling" / "More.lean").write_text(f"import Statements\n{line}\n")
    with pytest.raises(RejectedError, match=r"Proof/Scaling/More\.lean, line 2: .* may not use"):
        Project(folder).prove()


def test_only_leans_own_axioms_pass():
    assert set(lean.checked_axioms(STANDARD)) == lean.AXIOMS
    with pytest.raises(RejectedError, match="rests on sorryAx"):
        lean.checked_axioms(STANDARD.replace("propext", "sorryAx"))
    with pytest.raises(RejectedError, match="did not list"):
        lean.checked_axioms("")


@pytest.mark.parametrize(
    ("proof", "message"),
    [
        ("theorem claims : 1 = 2 := rfl", "lake build Proof failed"),
        ("theorem claims : 1 = 1 := rfl", "lake env lean --stdin failed"),
    ],
    ids=["a wrong proof", "a proof of something else"],
)
def test_lean_rejects(project, proof, message):
    (project.folder / "Proof.lean").write_text(f"import Statements\n{proof}\n")
    with pytest.raises(RejectedError, match=message):
        project.prove()


def test_the_report_lists_just_the_claims_that_are_stated():
    claims = lean.proof_files()["Statements.lean"].partition("structure Claims")[2]
    assert re.findall(r"(?m)^  ([\w']+) :", claims) == [claim.name for claim in in_lean.CLAIMS]


def test_the_tie_compares_every_equation_that_a_lemma_speaks_of():
    structure = lean.proof_files()["Statements.lean"].partition("structure Equations")[2]
    fields = re.findall(r"-/ (\S+) :", structure.partition("\n\n")[0])
    each = (lean.SOURCE / "Tie.lean").read_text("utf-8").partition("def Equations.each")[2]
    assert len(fields) == 10
    assert re.findall(r"\bE\.(\S+)", each.partition("\n\n")[0]) == fields


def test_without_lean_the_command_says_how_to_get_it(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = cli("prove", "--lean")
    assert result.exit_code == 2 and "conda-forge lean4=4.33.0" in result.stderr


def test_another_version_of_lean_is_refused(cli, monkeypatch, tmp_path):
    (tmp_path / "lake").write_text("#!/bin/sh\necho 'Lake version 5.0.0 (Lean version 4.9.0)'\n")
    (tmp_path / "lake").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    result = cli("prove", "--lean")
    assert result.exit_code == 2 and "for Lean 4.33.0" in result.stderr and "4.9.0" in result.stderr


def test_a_plain_run_says_that_it_did_not_ask_lean(cli):
    text = cli("prove", "--lemma", 1).stdout
    assert text.count("not checked") == len(in_lean.CLAIMS) and "proved" not in text
    assert "this run did not check it" in text
    assert json.loads(cli("prove", "--lemma", 1, "--json").stdout)["lean"]["checked"] is False


@pytest.mark.parametrize(
    ("report", "status", "says"),
    [
        (in_lean.LeanReport(["propext"], [tie.Tie("f", "agrees", "")]), 0, "code holds"),
        (in_lean.LeanReport(["propext"], [tie.Tie("f", "differs", "w = 3")]), 1, "code FAILS"),
        (in_lean.LeanReport(error="Lemma4.lean:3: unsolved goals"), 1, "NOT accepted"),
    ],
)
def test_what_lean_found_decides_the_status(cli, monkeypatch, report, status, says):
    monkeypatch.setattr(in_lean, "check", lambda: report)
    result = cli("prove", "--lemma", 1, "--lean")
    assert result.exit_code == status and says in result.stdout
    assert (report.error or "") in result.stderr
    found = json.loads(cli("prove", "--lemma", 1, "--lean", "--json").stdout)
    assert found["lean"]["checked"] is found["holds"] is (status == 0)
