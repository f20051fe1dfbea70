"""On NLI rows that a solver labels, negation flips the label as a matter of logic."""

import json

import pytest


@pytest.fixture(params=["grl", "rcl", "ruletaker"])
def rows(request, cli, tmp_path):
    options = ["--fragment", request.param, "--variables", 5, "--rows", 30, "--nli"]
    assert cli("nlsat", "generate", *options, "-o", tmp_path / "rows.jsonl").exit_code == 0
    return tmp_path / "rows.jsonl"


def test_the_solver_confirms_the_flipped_labels(cli, rows, tmp_path):
    negated = tmp_path / "negated.jsonl"
    assert cli("nli", "negate", rows, "--depth", 3, "-o", negated).exit_code == 0
    [report] = json.loads(cli("nlsat", "check", negated, "--json").stdout)["files"]
    assert (report["rows"], report["wrong"], report["unlabelled"]) == (30, 0, 0)

    negated.write_text(negated.read_text().replace("not true that it is not true", "not true"))
    [report] = json.loads(cli("nlsat", "check", negated, "--json").stdout)["files"]
    assert report["wrong"] == 20


def test_the_theorem_holds(cli, rows):
    report = json.loads(cli("theorem", rows, "--depth", 2, "--json").stdout)
    assert report["holds"] and report["rows"] == 30
