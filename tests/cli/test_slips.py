"""Slips on the command line that would otherwise answer another question in silence."""

import pytest

from fologic import FologicError
from fologic.proofs import check_theorem


def test_formulas_and_strings_may_start_with_a_minus(cli, tmp_path):
    assert cli("eval", "-#h < 0", "-hello", "-x", "--", "--h").stdout == "true\nfalse\ntrue\n"
    cli("compile", "-#a > 0 or true", "-o", tmp_path)
    assert cli("run", tmp_path, "-ha").stdout == "true\n"


@pytest.mark.parametrize(
    ("arguments", "status", "remark"),
    [
        (["eval", '#"not" > 0', "not so"], 0, "add --words"),
        (["eval", "mine.foc", "a"], 2, "write @mine.foc"),
        (["eval", "#a > 0", "a\udcc3\udca9"], 2, "UTF-8 locale"),
        (["sat", '#"\udcc3" > 0'], 2, "UTF-8 locale"),
        (["compile", "#c > 0", "--alphabet", "ab", "-o", "model"], 0, "lacks 'c'"),
        (["eval", "a > b", "ab"], 2, "write #a"),
        (["expressible", "re:.*a"], 0, "wildcards range over the named symbols"),
        (["sat", "#a > 0", "--alphabet", "a-z"], 0, "no range"),
        (["sat", "exists p=first. Q_a(p)"], 2, "#q<p[true] = 0"),
        (["eval"], 2, "# starts a comment"),
        (["equiv"], 2, "# starts a comment"),
        (["sample", "(ab)*"], 2, "write 're:(ab)*'"),
        (["sat", "Re:(ab)*"], 2, "re:, in lower case"),
        (["sat", "'#a > 0'"], 2, "no quotes around it"),
        (["sat", "forall p. q_a(p)"], 2, "write Q_a"),
        (["sat", "forall p. mod^1_2(p)"], 2, "written MOD^r_m(p)"),
        (["eval", "#a > 0", "a", "-explain"], 0, "that is --explain"),
        (["eval", "#a > 0", __file__], 0, "write --file"),
        (["run", "#a > 0", "a"], 2, "#a > 0 is not a model"),
        (["extract", __file__], 2, "is not a model"),
    ],
)
def test_a_slip_is_named(cli, tmp_path, monkeypatch, arguments, status, remark):
    monkeypatch.chdir(tmp_path)
    result = cli(*arguments)
    assert result.exit_code == status and remark in result.stderr


def test_a_classifier_that_names_what_no_row_holds_gets_a_note(cli, tmp_path):
    data, classifier = tmp_path / "rows.csv", tmp_path / "t.foc"
    data.write_text("premise,hypothesis,label\nA Dog,a cat,neutral\n")
    classifier.write_text(
        'let entailment := #"Dog" > #"[SEP]"; let neutral := ¬entailment; let contradiction := ⊥;',
        encoding="utf-8",
    )
    result = cli("theorem", data, "--classifier", f"@{classifier}", "--depth", 1)
    assert result.exit_code == 0 and "'Dog', but rows read that as ['dog']" in result.stderr


@pytest.mark.parametrize("options", [[], ["--prefixes"]])
def test_spaces_in_a_file_of_characters_get_one_note(cli, options):
    def notes(formula, *more):
        lines = "ab\n" * 400_000 + "ab \n" * 400_000
        result = cli("eval", formula, "--file", "-", *options, *more, stdin=lines)
        return result.stderr.count("spaces were read as symbols")

    assert (notes("#a > 0"), notes("#a > 0", "--words"), notes('#" " > 0')) == (1, 0, 0)


def test_spaces_in_a_file_for_a_compiled_model_get_a_note(cli, tmp_path):
    cli("compile", "#a > #b", "-o", tmp_path / "model")
    assert "spaces were read" in cli("run", tmp_path / "model", "--file", "-", stdin="a \n").stderr
    assert not cli("run", tmp_path / "model", "--file", "-", stdin="a\n").stderr


def test_slips_with_a_trained_model(cli, tmp_path):
    data, model = tmp_path / "rows.csv", tmp_path / "model"
    data.write_text("a,1\nb,0\n")
    cli("train", data, "-o", model, "--steps", 1, "--attempts", 1)
    assert "not trained on ','" in cli("run", model, "--file", data).stderr
    assert not cli("run", model, "ab").stderr
    result = cli("train", model, "-o", tmp_path / "again")
    assert result.exit_code == 2 and "is a model, but DATA" in result.stderr


def test_standard_input_is_not_read_twice(cli):
    result = cli("eval", "@-", "--file", "-", stdin="#a > 0")
    assert result.exit_code == 2 and "read already" in result.stderr


def test_one_prefix_is_not_read_as_its_letters():
    with pytest.raises(FologicError, match="a list of texts"):
        check_theorem([], prefixes="not")
