import csv
import json
import random
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fologic import FologicError, parse
from fologic.sampling import Example, read_labelled, sample, score, write_flare

FILES = Path(__file__).parents[1] / "cases" / "files"
ROWS = [("01", True), ("", False), ("001", False)]
TABLES = {
    "rows.jsonl": "".join(f'{{"string": "{s}", "label": {label:d}}}\n' for s, label in ROWS),
    "tokens.jsonl": "".join(json.dumps({"Tokens": [*s], "Label": v}) + "\r\n\r\n" for s, v in ROWS),
    "rows.csv": "\ufeffMy strings\nlabel;text\nTRUE;01 \nfalse;\n0E+00;001\n\n",
    "headerless.tsv": "01\tTRUE\n\tFALSE\n001\tFALSE\n",
    "headerless.csv": "\n01,1\r\n,0\r\n001,0",
    "quoted.tsv": '"01"\t"1"\n""\t"0"\n"001"\t"0"\n',
    "trailing.csv": "01,1,\n,0,\n001,0,\n",
    "label_first.txt": "yes;01\nno;\nno;001\n",
    "abbadingo.txt": "3 2\r\n1 2 0 1\r\n\r\n0\t0\r\n0 3  0 0 1 \r\n",
    "named.csv": "text,label,label_text\n01,0,accepted\n,1,rejected\n001,1,rejected\n",
}


def read(path, **options):
    return [("".join(string), label) for string, label, _ in read_labelled(path, **options)]


def flare(folder, strings, labels):
    (folder / "main.tok").write_bytes(strings.encode())
    (folder / "labels.txt").write_bytes(labels.encode())
    return folder


@pytest.mark.parametrize("name", TABLES)
def test_tables(tmp_path, name):
    (tmp_path / name).write_bytes(TABLES[name].encode())
    assert read(tmp_path / name) == ROWS


@pytest.mark.parametrize(
    ("strings", "labels"),
    [("0 1\n\n0 0 1\n", "1\n0\n0\n"), ("\ufeff0  1\r\n\r\n0\t0 1\r\n\r\n", "1\r\n0\r\n0")],
)
def test_flare(tmp_path, strings, labels):
    assert read(flare(tmp_path, strings, labels)) == read(tmp_path / "main.tok") == ROWS


@pytest.mark.parametrize(
    ("strings", "labels", "cause"),
    [
        ("a\nb\n", "1\n", "main.tok, row 2: labels.txt has no label"),
        ("a\n", "1\n0\n", "labels.txt, row 2: main.tok has no line"),
        ("a\nb\n", "1\n2\n", "labels.txt, row 2: a label is"),
    ],
)
def test_faults_in_flare(tmp_path, strings, labels, cause):
    with pytest.raises(FologicError, match=cause):
        read(flare(tmp_path, strings, labels))


@pytest.mark.parametrize(
    "row", ['{"string": 101, "label": 1}', '{"string": [0], "label": 1}', '{"string": "a"}']
)
def test_faults_in_tables(tmp_path, row):
    (tmp_path / "rows.jsonl").write_text(TABLES["rows.jsonl"] + row)
    with pytest.raises(FologicError, match="row 4"):
        read(tmp_path / "rows.jsonl")


def test_damaged_files_give_rows_or_a_message(tmp_path):
    rng, outcomes = random.Random(0), 0
    files = TABLES | {"main.tok": "0 1\n\n0 0 1\n", "labels.txt": "1\n0\n0\n"}
    for _ in range(400):
        flare(tmp_path, files["main.tok"], files["labels.txt"])
        name = rng.choice(list(files))
        data = bytearray(files[name].encode())
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(data))
            data[at : at + rng.randint(0, 2)] = rng.choice(
                [b"", b"\xff", *map(str.encode, '"[{\n0,')]
            )
        (tmp_path / name).write_bytes(data)
        with suppress(FologicError):
            rows = read(tmp_path / name if name in TABLES else tmp_path)
            assert all(type(label) is bool for _, label in rows)
            outcomes += 1
    assert 20 < outcomes < 380


def test_scoring(cli, tmp_path):
    flare(tmp_path, "a a b\nb\n\na b\na\n", "0\n1\n0\n0\n1\n")
    assert json.loads(cli("eval", "#a > #b", "--score", tmp_path, "--json").stdout) == {
        "rows": 5,
        "accuracy": 0.6,
        "wrongly_accepted": 1,
        "wrongly_rejected": 1,
        "lengths": [
            {"length": n, "rows": rows, "correct": correct}
            for n, rows, correct in [(0, 1, 1), (1, 2, 1), (2, 1, 1), (3, 1, 0)]
        ],
        "mistakes": [
            {"row": 2, "string": ["b"], "label": 1},
            {"row": 1, "string": ["a", "a", "b"], "label": 0},
        ],
    }
    result = cli("eval", "#a > #b", "--score", tmp_path)
    assert result.exit_code == 0 and result.stdout.startswith("accuracy 0.6000: 3 of 5 rows")
    assert cli("eval", "#a > #b", "--score", flare(tmp_path, "", "")).exit_code == 2


def test_spaces_between_symbols_are_pointed_out(cli, tmp_path):
    (tmp_path / "rows.jsonl").write_text('{"string": "a a b", "label": 1}')
    arguments = ["eval", "2#a > #p[true]", "--score", tmp_path / "rows.jsonl"]
    assert "--words" in cli(*arguments).stderr
    assert cli(*arguments, "--words").output == "accuracy 1.0000: 1 of 1 rows\n"


@pytest.mark.parametrize(
    ("arguments", "rows"),
    [
        (["#a > #b", "--score", FILES / "header_comma_score.csv"], 3),
        (["#a > #b", "--score", FILES / "headerless.txt"], 6),
        (["#1 > #0", "--words", "--score", FILES / "abbadingo.dat"], 6),
        (["#1 > #0", "--score", FILES / "abbadingo.dat"], 6),
        (['#"not" > 0', "--words", "--score", FILES / "pandas_lists.csv"], 2),
    ],
)
def test_known_files_are_scored_in_full(cli, arguments, rows):
    assert cli("eval", *arguments).output == f"accuracy 1.0000: {rows} of {rows} rows\n"


def saved(folder, text):
    (folder / "rows.txt").write_text(text)
    return folder / "rows.txt"


@pytest.mark.parametrize("strings", [["[]", "[[]]"], ["{}", "{"], ["[", "]"], ["1", "0", "10"]])
def test_no_header_and_strings_that_look_like_something_else(tmp_path, strings):
    path = saved(tmp_path, "".join(f"{string}\t1\n" for string in strings))
    assert [*read_labelled(path)] == [Example(string, True) for string in strings]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2 2\n1 1 0\n", "has 1 strings, but its first line.*says 2"),
        ("2 2\n1 1 0\n1 3 0 1\n", "row 3: expected a label, a length"),
        ("1 2\n-1 1 0\n", "row 2: it has no label"),
        ("a\t1\nb\t0\nc\tmaybe\n", "row 3: a label is"),
        ("tokens,label\n['a'],1\n['a' ... 'z'],0\n", "row 3: other cells hold lists"),
        ('tokens,label\n"[0, 1]",1\n', "row 2: a string is text or a list of text"),
        ("text,label,label_text\na,0,yes\nb,0,no\n", "row 3: the file's names"),
        ("text,label,label_text\na,true,rejected\n", "row 2: the file's names"),
    ],
)
def test_faults_in_text_files(tmp_path, text, cause):
    with pytest.raises(FologicError, match=cause):
        read(saved(tmp_path, text))


def numpy_text(tokens):
    return f"[{' '.join(map(repr, tokens))}]"


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.text("a'\"\\/, ]\né😀", max_size=3), max_size=3), min_size=1, max_size=4),
    st.sampled_from([repr, json.dumps, numpy_text, lambda tokens: repr(tuple(tokens))]),
)
def test_lists_in_cells(tmp_path_factory, lists, write):
    path = tmp_path_factory.getbasetemp() / "lists.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("tokens", "label"), *((write(row), 1) for row in lists)])
    assert [row.string for row in read_labelled(path)] == lists


def test_empty_lists_wait_for_a_cell_that_tells(tmp_path):
    top = "string,label\n" + "[],1\n" * 500
    assert next(read_labelled(saved(tmp_path, top + "['a'],0"))).string == []
    assert next(read_labelled(saved(tmp_path, top + "[[],0"))).string == "[]"


def test_scoring_rows_in_memory():
    rows = [("aab", 1), Example(["b"], False), {"string": "ab", "label": True}]
    result = score("#a > #b", iter(rows))
    assert (result.rows, result.mistakes) == (3, [(3, Example("ab", True))])
    assert score('#"no" > 0', [("no way", True)], words=True).accuracy == 1
    assert score("#a = #b", sample(parse("#a = #b"), "ab", rows=20)).accuracy == 1


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (3, "expected a file or"),
        ([], "no labelled strings"),
        (["a1"], "row 1: expected a .string, label. pair"),
        ([(1, "a")], "row 1: a string is text"),
        ([("a", 1), ("a", 2)], "row 2: a label is"),
    ],
)
def test_faults_in_rows_in_memory(rows, cause):
    with pytest.raises(FologicError, match=cause):
        score("true", rows)


def test_flare_replaces_only_what_it_wrote(tmp_path):
    ours = tmp_path / "ours"
    write_flare([Example("ab", True)], ours)
    write_flare([Example("b", False)], ours)
    assert read(ours) == [("b", False)]
    for folder in (flare(tmp_path, "c\n", "1\n"), flare(ours, "c\n", "1\n")):
        with pytest.raises(FologicError, match="would be replaced"):
            write_flare([Example("a", True)], folder)
        assert read(folder) == [("c", True)]


def test_a_flare_folder_with_no_checksums_is_kept_until_its_files_are_removed(cli, tmp_path):
    command = "sample", "#a > #b", "--rows", 4, "--format", "flare", "-o", tmp_path
    cli(*command)
    (tmp_path / "fologic.sha256").unlink()
    refusal = cli(*command)
    assert refusal.exit_code == 2 and "remove main.tok, labels.txt from it" in refusal.stderr
    for name in ("main.tok", "labels.txt"):
        (tmp_path / name).unlink()
    assert cli(*command).exit_code == 0


def test_a_folder_that_is_no_data_set(cli, tmp_path):
    result = cli("eval", "true", "--score", tmp_path)
    assert result.exit_code == 2 and "a folder with no main.tok" in result.stderr
