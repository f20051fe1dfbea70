"""Published layouts, a file's own names for its labels, and the options of `read_rows`."""

import json
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from fologic.cli.data_options import data_options
from fologic.errors import FologicError
from fologic.nli.records import UnnamedLabelsError, read_rows

FILES = Path(__file__).parents[1] / "cases" / "files"
TWO_CLASSES = [0, "not", "not"] * 2


def labels(path, **options):
    return ["not" if row.not_entailed else row.label for row in read_rows(path, **options)]


def tsv(tmp_path, *rows):
    path = tmp_path / "rows.tsv"
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return path


def json_lines(tmp_path, *rows):
    path = tmp_path / "rows.jsonl"
    path.write_text(
        "".join(json.dumps({"premise": "p", "hypothesis": "h"} | r) + "\n" for r in rows)
    )
    return path


def integers(tmp_path, *rows):
    """Each row is a label, or a label and its name."""
    rows = [row if isinstance(row, tuple) else (row, None) for row in rows]
    return json_lines(tmp_path, *({"label": label, "label_text": name} for label, name in rows))


@pytest.mark.parametrize(
    "name, expected",
    [
        ("header_comma.csv", [0, 1, 2]),
        ("header_break.csv", [0]),
        ("classlabel.parquet", [0, 1, 2] * 2),
        ("label_text.jsonl", [0, 2, 1]),
        ("sick_full.txt", [0, 1, 2] * 2),
        ("xnli_train.tsv", [0, 1, 2] * 2),
        ("dummy_parse.tsv", [0, 1, 2] * 2),
        ("two_class.tsv", TWO_CLASSES),
        ("no_contradiction.jsonl", [0, 1] * 2),
        ("chinese.json", [0, 1, 2]),
    ],
)
def test_labels_of_known_files(name, expected):
    assert labels(FILES / name) == expected


def test_a_quoted_name_does_not_shift_the_columns():
    assert next(read_rows(FILES / "header_comma.csv"))[:2] == (
        "A dog runs in the park.",
        "An animal is moving.",
    )
    assert [*read_rows(FILES / "header_break.csv")] == [("A dog.", "It is big.", 0, 3, None)]


def test_a_parse_that_is_not_a_tree_is_ignored():
    assert {row.parse for row in read_rows(FILES / "dummy_parse.tsv")} == {None}


def test_hans(tmp_path):
    header = "gold_label sentence2_binary_parse sentence2_parse sentence1 sentence2 heuristic"
    tree = "(ROOT (S (NP (PRP It)) (VP (VBD ran))))"
    path = tsv(tmp_path, header.split(), ("non-entailment", "( It ran )", tree, "p", "h", "x"))
    (row,) = read_rows(path)
    assert row == ("p", "h", None, 2, tree) and row.not_entailed
    assert row._replace(premise="q").not_entailed


def test_superglue_rte_tells_two_classes_from_no_label(tmp_path):
    rows = [{"label": label, "idx": 0} for label in ("not_entailment", "entailment", "-")]
    assert labels(json_lines(tmp_path, *rows)) == ["not", 0, None]


def test_zeros_and_ones_need_names():
    with pytest.raises(UnnamedLabelsError, match=r"only 0 and 1.*--label-names"):
        next(read_rows(FILES / "binary01.tsv"))
    names = ["not_entailment", "entailment"]
    assert labels(FILES / "binary01.tsv", label_names=names) == TWO_CLASSES


def test_no_row_is_given_until_a_third_class_settles_the_order(tmp_path):
    with pytest.raises(UnnamedLabelsError):
        next(read_rows(integers(tmp_path, *[0, 1, -1] * 1000)))
    assert labels(integers(tmp_path, *[0, 1] * 1000, 2)) == [0, 1] * 1000 + [2]
    assert labels(integers(tmp_path, -1, -1)) == [None, None]


def test_settled_rows_are_streamed(tmp_path):
    assert next(read_rows(integers(tmp_path, *[2] * 1000, "maybe"))).label == 2


@pytest.mark.parametrize(
    "rows, names, expected",
    [
        ([(0, "not entailment"), (1, "entailment"), (-1, "unlabeled")], None, ["not", 0, None]),
        ([(-1, "contradiction"), (0, "neutral"), (1, "entailment")], None, [2, 1, 0]),
        ([(0, "contradiction"), 0], None, [2, 2]),
        ([(2, "LABEL_2"), (0, "")], None, [2, 0]),
        ([(0, "faux"), (1, "vrai")], ["c", "e"], [2, 0]),
        ([1, 2, 3], ["-", "e", "n", "c"], [0, 1, 2]),
        ([("not_entailment", "neutral")], None, ["not"]),
    ],
)
def test_names_say_what_integers_mean(tmp_path, rows, names, expected):
    assert labels(integers(tmp_path, *rows), label_names=names) == expected


@pytest.mark.parametrize(
    "rows, names, cause",
    [
        ([(0, "neutral"), (0, "entailment")], None, "row 2: the label 0 is neutral in an earlier"),
        ([(0, "neutral")], ["e", "n"], "neutral by the name beside it, but entailment by --label"),
        ([("neutral", "entailment")], None, "the name beside it is 'entailment'"),
        ([(1, "entailment"), 2, 0], None, "row 2: the label 2 has no name"),
        ([(0, "faux")], None, "names a label 'faux'"),
        ([2], ["e", "n"], "unknown label '2'"),
        ([0], "e,n", "label_names is a list"),
        ([0], ["yes"], "not 'yes'"),
    ],
)
def test_names_that_conflict_or_say_nothing(tmp_path, rows, names, cause):
    with pytest.raises(FologicError, match=cause):
        labels(integers(tmp_path, *rows), label_names=names)


def test_an_option_cannot_contradict_the_file():
    with pytest.raises(FologicError, match="neutral by the file's names, but contradiction"):
        labels(FILES / "classlabel.parquet", label_names=["e", "n", "c"])


def test_columns_are_reported_and_can_be_chosen():
    usual = {"premise": "sentence1", "hypothesis": "sentence2", "label": "gold_label"}
    rows = read_rows(FILES / "edited.csv")
    assert [row.label for row in rows] == [1, 0] and rows.layout.report() == {"columns": usual}
    assert str(rows.layout) == "Columns: premise sentence1, hypothesis sentence2, label gold_label."

    edited = {role: f"{name}_edited" for role, name in usual.items()}
    rows = read_rows(FILES / "edited.csv", columns=edited)
    assert next(rows)[:3] == ("the gardener planted a tulip", "the gardener planted a flower", 0)
    assert rows.layout.columns == edited


def test_the_parse_of_another_hypothesis_is_not_used(tmp_path):
    path = json_lines(tmp_path, {"label": "e", "hypothesis_parse": "(S x)", "edited": "g"})
    assert next(read_rows(path)).parse == "(S x)"
    assert next(read_rows(path, columns={"hypothesis": "edited"})).parse is None


@pytest.mark.parametrize(
    "columns, cause",
    [
        ({"premise": "first"}, "the premise column is missing: name it first"),
        ({"parse": "tree"}, "the parse column is missing"),
        ({"premis": "sentence1"}, "role is premise or"),
        ({"premise": "sentence2"}, "cannot be both"),
        (["sentence1"], "columns is a dict"),
    ],
)
def test_faults_in_chosen_columns(columns, cause):
    with pytest.raises(FologicError, match=cause):
        labels(FILES / "edited.csv", columns=columns)


def xnli(tmp_path, *languages):
    header = "language gold_label sentence1_parse sentence2_parse sentence1 sentence2 match"
    rows = [(code, "neutral", "", "", f"p {code}", "h", True) for code in languages]
    return tsv(tmp_path, header.split(), *rows)


def premises(path, **options):
    return [row.premise for row in read_rows(path, **options)]


def test_english_is_read_from_several_languages(tmp_path):
    path = xnli(tmp_path, *["ar"] * 300, "en", "zh")
    rows = read_rows(path)
    assert [(row.premise, row.line) for row in rows] == [("p en", 302)]
    assert rows.layout.report().items() >= {"language": "en", "other_languages": 301}.items()
    assert "301 rows in others left out" in str(rows.layout)
    assert premises(path, language="ZH") == ["p zh"]
    assert len(premises(path, language="all")) == 302
    with pytest.raises(FologicError, match="no rows in 'fr'; choose --language from ar, en, zh"):
        premises(path, language="fr")


def test_languages_other_than_english(tmp_path):
    assert premises(xnli(tmp_path, "zh", "zh")) == ["p zh"] * 2
    with pytest.raises(FologicError, match="--language from fr, zh"):
        next(read_rows(xnli(tmp_path, *["zh"] * 300, "fr")))


def test_rows_that_hold_every_translation(tmp_path):
    row = {
        "premise": {"de": "P", "en": "p"},
        "hypothesis": {"language": ["en", "de"], "translation": ["h", "H"]},
        "label": 2,
    }
    path = json_lines(tmp_path, row, row)
    assert [*read_rows(path)] == [("p", "h", 2, 1, None), ("p", "h", 2, 2, None)]
    assert next(read_rows(path, language="de"))[:2] == ("P", "H")


def test_the_options_reach_a_command_as_keywords():
    command = click.command()(data_options(lambda read_options: print(json.dumps(read_options))))
    arguments = ["--column", "label=a=b", "--label-names", "n,e", "--language", "zh"]
    assert json.loads(CliRunner().invoke(command, arguments).output) == {
        "columns": {"label": "a=b"},
        "label_names": ["n", "e"],
        "language": "zh",
    }
    assert CliRunner().invoke(command, []).output == "{}\n"
    assert CliRunner().invoke(command, ["--column", "label"]).exit_code == 2
