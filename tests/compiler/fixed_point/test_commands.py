import contextlib
import json
import random

import pytest

from fologic import Classifier, FologicError
from fologic.compiler.fixed_point import load
from tests.compiler.fixed_point import oracle


def test_the_shortest_wrong_string_replays_on_the_model(cli, tmp_path):
    data, model, sentence = tmp_path / "data.jsonl", tmp_path / "model", tmp_path / "model.foc"
    language = "#a > #b and #b < 30"  # the data is too short to show the second half
    cli("sample", language, "--alphabet", "ab", "--rows", 200, "--lengths", "0-12", "-o", data)
    assert json.loads(cli("train", data, "-o", model, "--json").stdout)["errors"] == 0
    assert cli("extract", model, "-o", sentence).exit_code == 0
    assert cli("extract", model).stdout == sentence.read_text()
    answer = cli("equiv", f"@{sentence}", language, "--alphabet", "ab", "--json")
    assert answer.exit_code == 1
    wrong = "".join(json.loads(answer.stdout)["counterexample"]["tokens"])
    assert {cli("run", model, wrong).stdout, cli("eval", language, wrong).stdout} == {
        "true\n",
        "false\n",
    }


def test_the_whole_chain(cli, tmp_path):
    data, model, classifier = tmp_path / "rows.jsonl", tmp_path / "T", tmp_path / "T.foc"
    cli("theorem", "--depth", 0, "--save-data", data)
    data.write_text("".join(data.read_text().splitlines(keepends=True)[:30]))
    trained = json.loads(cli("train", data, "-o", model, "--steps", 200, "--json").stdout)
    assert trained["classifier"] and trained["accuracy"] > 0.9
    cli("extract", model, "-o", classifier)
    Classifier.load(classifier)
    options = ["--classifier", classifier, "--engine", "transformer", "--depth", 1, "--json"]
    report = json.loads(cli("theorem", data, *options).stdout)
    assert report["holds"] and report["w"] >= 12 and report["transform"] == "pad"
    assert [d["accuracy"] for d in report["depths"]] == pytest.approx([trained["accuracy"]] * 2)


def test_words(cli, tmp_path):
    (tmp_path / "data.csv").write_text("string,label\nyes yes no,1\nno yes no,0\n")
    cli("train", tmp_path / "data.csv", "-o", tmp_path / "model", "--words", "--no-prune")
    assert cli("run", tmp_path / "model", "yes no yes", "no no yes").stdout == "true\nfalse\n"


@pytest.mark.parametrize(
    ("text", "options", "status", "cause"),
    [
        ("string,label\n", [], 2, "no labelled rows"),
        ("string,label\nab,maybe\n", [], 2, "row 2"),
        ("premise,hypothesis,label\na,b,maybe\n", [], 2, "unknown label"),
        ("premise,second,label\na,b,e\n", [], 2, "pass --nli"),
        ("premise,hypothesis,label\na,b,maybe\n", ["--nli"], 2, "unknown label"),
        ("string,label\nab,1\n", ["--heads", 3], 2, "do not divide"),
        ("string,label\nab,1\n", ["--attempts", 0], 2, "from 1 for attempts, not 0"),
        ("string,label\nab,1\n", ["--width", 1024], 3, "limit is 128"),
    ],
)
def test_bad_input(cli, tmp_path, text, options, status, cause):
    (tmp_path / "data.csv").write_text(text)
    result = cli("train", tmp_path / "data.csv", "-o", tmp_path / "model", *options)
    assert (result.exit_code, cause in result.stderr) == (status, True)
    assert not (tmp_path / "model").exists()


def test_a_refusal_exits_3(cli, tmp_path):
    oracle.random_model(0, layers=3).save(tmp_path)
    assert cli("extract", tmp_path).exit_code == 3


def test_a_damaged_folder_is_refused_or_harmless(tmp_path):
    model, rng = oracle.random_model(0, period=2, outputs=3), random.Random(0)
    model.save(tmp_path)
    assert load(tmp_path)(["abb"]).tolist() == model(["abb"]).tolist()
    for path in list(tmp_path.iterdir()) * 50:
        whole = path.read_bytes()
        place = rng.randrange(len(whole))
        path.write_bytes(whole[:place] + rng.randbytes(rng.randrange(2)) + whole[place + 1 :])
        with contextlib.suppress(FologicError):
            assert load(tmp_path)(["abb"]).tolist() == model(["abb"]).tolist()
        path.write_bytes(whole)
