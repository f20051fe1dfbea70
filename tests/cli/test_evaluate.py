import json
from pathlib import Path

import pytest

CAFE = Path(__file__).parents[1] / "cases" / "files" / "cafe.foc"
ROWS = ["Un bar. [SEP] Le Café.", "Le cafe\u0301 est là.", "", "Les cafés"]
LABELS = ["entailment", "entailment", "neutral", "neutral"]


def classifier(tmp_path, entailment, neutral, contradiction="false"):
    path = tmp_path / "classifier.foc"
    path.write_text(
        f"let entailment := {entailment}; let neutral := {neutral}; "
        f"let contradiction := {contradiction};"
    )
    return f"@{path}"


@pytest.mark.parametrize("given", [[f"@{CAFE}"], ["--classifier", CAFE], [f"@{CAFE}", "--words"]])
def test_a_classifier_reads_strings_as_it_reads_rows(cli, given):
    assert cli("eval", *given, *ROWS).output.split() == LABELS
    result = cli("eval", *given, "--file", "-", "--json", stdin="\n".join(ROWS))
    assert json.loads(result.output) == {"verdicts": LABELS}


def test_a_classifier_of_characters(cli, tmp_path):
    path = classifier(tmp_path, "#a > #b", "#a = #b", "#a < #b")
    assert cli("eval", path, "aab", "", "b").stdout.split() == [*LABELS[1:3], "contradiction"]
    assert cli("eval", path, "--words", "A bob", "aab").stdout.split() == LABELS[1:3]


def test_words_that_no_row_has_are_split_at_spaces(cli, tmp_path):
    path = classifier(tmp_path, '#"Isn\'t" > 0', '#"Isn\'t" = 0')
    assert cli("eval", path, "--words", "Isn't it", "isn't it").output.split() == LABELS[1:3]
    assert "rows read that as" in cli("eval", path, "Isn't it").stderr


def test_what_a_classifier_cannot_do(cli, tmp_path):
    path = classifier(tmp_path, "#a > 0", "#b > 0")
    for arguments, cause in [
        ([path, "ab"], "more than one label"),
        ([path, "c"], "no label"),
        ([path], "give some strings"),
        ([path, "a", "--explain"], "take no classifier"),
        (["let neutral := true;", "a"], "defines no sentence entailment"),
        ([], "Missing argument"),
    ]:
        result = cli("eval", *arguments)
        assert result.exit_code == 2 and cause in result.stderr
