"""No command loses a file of the user's, and what a command writes is what its name says."""

import json
import os
import subprocess
import sys
from pathlib import Path

import click
import pytest

from fologic.cli import main
from fologic.sampling import read_labelled

FOLOGIC = [sys.executable, "-m", "fologic"]
SAMPLE = ["sample", "#a > #b", "--alphabet", "ab", "--rows", "4"]
CLASSIFIER = "let entailment := true; let neutral := false; let contradiction := false;"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"A dog runs.,It is moving.,{label}\n" for label in "enc")
    for name in "d.csv", "d.dev.csv", "d.svg":
        Path(name).write_text(f"premise,hypothesis,label\n{rows}")
    Path("f.foc").write_text("#a > #b")
    Path("t.foc").write_text(CLASSIFIER)
    Path("symbols").write_text("ab")
    Path("soft").symlink_to("f.foc")
    Path("hard").hardlink_to("f.foc")
    for folder in "model", "theirs":
        Path(folder).mkdir()
        Path(folder, "config.json").write_text('{"kind": "service", "version": 1}')
    Path("theirs/labels.txt").write_text("1\n")
    Path("shortcut").symlink_to("model")


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("sample @f.foc -o f.foc", "is the input"),
        ("sample @f.foc -o model/../f.foc", "is the input"),
        ("sample @f.foc -o soft", "is the input"),
        ("sample @soft -o f.foc", "is the input"),
        ("sample @f.foc -o hard", "is the input"),
        ("sample true --alphabet @symbols -o symbols", "is the input"),
        ("sat @f.foc -o f.foc", "is the input"),
        ("valid @f.foc -o f.foc", "is the input"),
        ("equiv true @f.foc -o f.foc", "is the input"),
        ("implies true @f.foc -o f.foc", "is the input"),
        ("partition t.foc -o t.foc", "is the input"),
        ("compile @f.foc -o new --onnx f.foc", "is the input"),
        ("compile --classifier @t.foc -o new --onnx t.foc", "is the input"),
        ("compile true -o new --onnx new", "two outputs"),
        ("train d.csv -o d.csv", "is the input"),
        ("extract model -o model/config.json", "part of the input"),
        ("extract model -o shortcut/config.json", "part of the input"),
        ("theorem d.csv --save-classifier d.csv", "is the input"),
        ("theorem d.svg --plot d.svg", "is the input"),
        ("theorem --classifier t.foc --save-sentence t.foc", "is the input"),
        ("theorem --random 1 --alphabet @symbols --checkpoint symbols", "is the input"),
        ("theorem --save-classifier x --save-sentence ./x", "two outputs"),
        ("theorem --save-classifier - --save-data /dev/stdout", "two outputs"),
        ("theorem --save-classifier f.foc/x", "f.foc is a file"),
        ("nli negate d.csv -o d.csv", "is the input"),
        ("nli negate d.dev.csv -o d.csv --split 8,1,1", "is the input"),
        ("nli inoculate d.csv --model model -o shortcut", "is the input"),
        ("nli probe d.svg --model model --plot d.svg", "is the input"),
        ("nlsat train d.csv --model model -o model", "is the input"),
        ("nlsat probe d.csv d.svg --model model --plot d.svg", "is the input"),
        ("sample true --format flare -o theirs", "that fologic wrote"),
        ("compile true -o theirs", "that fologic wrote"),
        ("compile true -o new --onnx new/config.json", "two outputs"),
        ("train d.csv -o theirs", "that fologic wrote"),
        ("nli inoculate d.csv --model model -o theirs", "that fologic wrote"),
        ("sat true -o model", "it is a folder"),
        ("theorem --save-classifier model", "it is a folder"),
        ("sample true -o model", "it is a folder"),
        ("sample true -o x.xlsx", "cannot write rows as .xlsx"),
    ],
)
def test_an_output_that_would_lose_a_file_is_refused(cli, command, cause):
    before = contents()
    result = cli(*command.split())
    assert (result.exit_code, result.stdout) == (2, "") and cause in result.stderr
    assert contents() == before


def options_of(command, path=()):
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from options_of(command.get_command(None, name), (*path, name))
    else:
        yield from ((path, param) for param in command.params if isinstance(param, click.Option))


def test_no_option_takes_an_empty_path(cli):
    paths = [pair for pair in options_of(main) if isinstance(pair[1].type, click.Path)]
    assert len(paths) > 20
    for command, option in paths:
        result = cli(*command, option.opts[0], "")
        assert result.exit_code == 2 and "the name of a file" in result.stderr, command


def test_standard_input_is_an_input_too():
    with open("f.foc") as file:
        result = subprocess.run([*FOLOGIC, "sample", "@-", "-o", "f.foc"], stdin=file)
    assert result.returncode == 2 and Path("f.foc").read_text() == "#a > #b"


def test_results_are_not_appended_to_the_input():
    with open("symbols", "a") as file:
        result = subprocess.run([*FOLOGIC, "eval", "true", "--file", "symbols"], stdout=file)
    assert result.returncode == 2 and Path("symbols").read_text() == "ab"


@pytest.mark.parametrize("name", ["-", "/dev/stdout", "/dev/fd/1", "/dev/fd/{}", "link"])
def test_an_open_file_is_appended_to_with_rows_alone(name):
    Path("log").write_text("earlier\n")
    Path("link").symlink_to("/dev/stdout")
    with open("log", "a") as log:
        number = log.fileno()
        command = [*FOLOGIC, *SAMPLE, "--json", "-o", name.format(number)]
        stdout = subprocess.DEVNULL if "{}" in name else log
        subprocess.run(command, stdout=stdout, pass_fds=[number], check=True)
    first, *rows = Path("log").read_text().splitlines()
    assert first == "earlier" and [[*json.loads(row)] for row in rows] == [["string", "label"]] * 4


def test_a_report_makes_way_for_a_file_on_standard_output(cli):
    result = cli("sat", "#a = 2", "--json", "-o", "-")
    assert result.stdout == "aa\n" and json.loads(result.stderr)["holds"]


@pytest.mark.parametrize("name", ["x.csv", "x.TSV.xz", "x.json.bz2", "x.parquet"])
@pytest.mark.parametrize("words", [False, True])
def test_a_sample_is_the_same_in_every_format(cli, name, words):
    alphabet = ["a b, \"c'", "--words"] if words else ['ab,"']
    for path in "x.jsonl", name:
        command = ["sample", "#a > #b", "--alphabet", *alphabet, "--near-misses", 0.5, "-o", path]
        assert cli(*command).exit_code == 0
    assert Path(name).read_bytes()[:1] != b"{"
    assert [*read_labelled(name, words=words)] == [*read_labelled("x.jsonl", words=words)]


def test_cells_keep_lists_and_text_apart(cli):
    assert (
        cli("sample", "true", "--words", "--lengths", 0, "--accepted", 1, "-o", "x.csv").exit_code
        == 0
    )
    assert {len(example.string) for example in read_labelled("x.csv")} == {0}
    result = cli("sample", '#"," > 0', "--alphabet", "[1,]", "--lengths", 4, "-o", "x.csv")
    assert result.exit_code == 2 and "read as a list" in result.stderr


def test_an_encoding_applies_to_data_and_leaves_a_saved_formula_alone(cli):
    Path("f.foc").write_text('#"é" ≥ 1', encoding="utf-8")
    Path("lines").write_text("cafe\ncafé\n", encoding="cp1252")
    command = ["eval", "@f.foc", "--file", "lines"]
    assert cli(*command, "--encoding", "cp1252").stdout == "false\ntrue\n"
    refused = cli(*command)
    assert refused.exit_code == 2 and "line 2" in refused.stderr and "--encoding" in refused.stderr
    assert "not a text encoding" in cli(*command, "--encoding", "rot13").stderr


def test_outputs_may_be_discarded_together(cli):
    discarded = ["--save-classifier", os.devnull, "--save-data", os.devnull]
    assert cli("theorem", "--depth", 0, *discarded).exit_code == 0
