import json
import random
from contextlib import suppress

import pytest

from fologic import FologicError
from fologic.sampling import read_labelled

ROWS = [("01", True), ("", False), ("001", False)]
TABLES = {
    "rows.jsonl": "".join(f'{{"string": "{s}", "label": {label:d}}}\n' for s, label in ROWS),
    "tokens.jsonl": "".join(json.dumps({"Tokens": [*s], "Label": v}) + "\r\n\r\n" for s, v in ROWS),
    "rows.csv": "\ufeffMy strings\nlabel;text\nTRUE;01 \nfalse;\n0E+00;001\n\n",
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
