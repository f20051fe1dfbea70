import json
import shlex
import subprocess
from functools import partial

import pytest
import torch

from fologic import FALSE, TRUE, Classifier, FologicError
from fologic.cli.theorem import theorem_command
from fologic.compiler.negation import ENGINES, KernelEngine
from fologic.proofs import check_exhaustive, check_random, check_strings
from fologic.proofs.properties.faults import FAULTS

MINE = """
let score := #"it's" - #"$HOME" + #p[MOD^0_2(p) and not Q_"dog"(p)];
let entailment := score > 1; let neutral := score = 1; let contradiction := score < 1;
"""


def through_a_shell(cli, command):
    """The result of a printed command. A real shell splits it, and hands its parts to `cli`."""
    script = f"""fologic() {{ printf '%s\\0' "$@"; cat; }}; {command} --json"""
    printed = subprocess.run(["sh", "-c", script], capture_output=True, check=True).stdout
    *arguments, stdin = printed.decode().split("\0")
    return cli(*arguments, stdin=stdin)


def test_random_trials_pass_through_every_engine(device):
    report = check_random(trials=4, width=6, device=device)
    assert report.holds and report.cases == 4 and report.engines == list(ENGINES)
    assert 0 < report.negated < report.strings == sum(report.labels.values())


@pytest.mark.parametrize(("engine", "trials"), [("kernels", 40), ("sentence", 10)])
def test_more_random_trials(engine, trials, device):
    assert check_random(trials=trials, engine=engine, seed=1, device=device).holds


def test_a_users_classifier_keeps_its_words(cli, tmp_path):
    (tmp_path / "t.foc").write_text(MINE)
    options = ["--classifier", tmp_path / "t.foc", "--json"]
    report = json.loads(cli("theorem", "--random", 6, "--engine", "kernels", *options).stdout)
    assert report["holds"] and all(report["labels"].values())
    report = json.loads(cli("theorem", "--exhaustive", "--width", 4, *options).stdout)
    assert report["alphabet"] == ["$HOME", "dog", "it's", "not", "no", "way", "[SEP]", "other"]
    assert report["holds"] and report["strings"] == 1 + 8 + 8**2 + 8**3 + 8**4


@pytest.mark.parametrize("padded", [True, False])
@pytest.mark.parametrize("separated", [True, False])
@pytest.mark.parametrize(("engine", "width"), [("kernels", 7), ("sentence", 5), ("transformer", 3)])
def test_every_string_passes(engine, width, separated, padded, device):
    options = {"engine": engine, "separated": separated, "padded": padded, "device": device}
    report = check_exhaustive(width=width, **options)
    assert report.holds and report.negated
    assert report.strings == sum(len(report.alphabet) ** n for n in range(width + 1))


@pytest.mark.parametrize("engine", ["kernels", "sentence"])
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("mode", [["--random", 30], ["--exhaustive", "--width", 5]], ids=str)
def test_a_planted_fault_is_caught_shrunk_and_repeated(cli, mode, fault, engine):
    result = cli("theorem", *mode, "--fault", fault, "--engine", engine, "--json")
    report = json.loads(result.stdout)
    assert result.exit_code == 1 and not report["holds"]
    example, command = report["counterexample"], report["command"]
    assert example["error"] is None and example["expected"] != example["found"]
    assert len(example["tokens"]) <= 9 and len(command) < 400 and command.count("--string") == 1
    again = through_a_shell(cli, command)
    assert again.exit_code == 1 and json.loads(again.stdout)["counterexample"] == example
    assert through_a_shell(cli, command.removesuffix(f" --fault {fault}")).exit_code == 0


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_the_sentence_reaches_the_transformer(fault):
    strings = ["[SEP] not a", "[SEP] not not a", "a [SEP]"]
    classifier = Classifier.parse(
        "let entailment := #a > 0; let neutral := false; let contradiction := #a = 0;"
    )
    options = {"prefixes": ["not"], "engine": "transformer", "fault": fault}
    assert not check_strings(strings, classifier, **options).holds


def test_a_classifier_may_be_its_text_or_its_file(tmp_path):
    (path := tmp_path / "t.foc").write_text(MINE)
    checks = [
        partial(check_random, trials=2, engine="kernels"),
        partial(check_exhaustive, width=3),
        partial(check_strings, ["it's it's", "dog"]),
    ]
    for check in checks:
        labels = check(Classifier.parse(MINE)).labels
        assert all(check(given).labels == labels for given in (MINE, path, str(path)))
        with pytest.raises(FologicError, match="expected a Classifier"):
            check(0)


def test_the_command_offers_every_fault():
    [option] = [option for option in theorem_command.params if option.name == "fault"]
    assert list(option.type.choices) == list(FAULTS)


def test_an_exhaustive_run_stops_at_the_first_string_that_fails():
    options = {"prefixes": ["not"], "alphabet": ["not"], "fault": "parity", "width": 20}
    report = check_exhaustive(Classifier(TRUE, FALSE, FALSE), **options)
    # Seven shorter strings and four others come before "[SEP] not not".
    assert report.cases == report.strings == 12
    assert report.counterexample.tokens == ["[SEP]", "not", "not"]


def test_hostile_words_stay_text_in_the_command(cli):
    words = ["@x", "$(false)", "`false`", "'", '"', "\\n", "%s", "--json", ";"]
    table = ", ".join(f"{json.dumps(word)}: 1" for word in words)
    all_there = f"#{{{table}}} = {len(words)}"
    classifier = Classifier.parse(
        f"let entailment := {all_there}; let neutral := false; let contradiction := not entailment;"
    )
    string = " ".join([*words, "[SEP] - -"])
    report = check_strings([string], classifier, prefixes=["-"], alphabet=words, fault="parity")
    assert report.counterexample.expected == ["entailment"]
    again = json.loads(through_a_shell(cli, report.command).stdout)
    assert again["command"] == report.command and again["alphabet"] == words


@pytest.mark.parametrize(
    "mode", [["--random", 3], ["--string", "a"], ["--exhaustive"], []], ids=str
)
@pytest.mark.parametrize(
    "error",
    [RuntimeError("CUDA driver error: unknown"), torch.OutOfMemoryError("full"), KeyError("bug")],
    ids=repr,
)
def test_an_exception_is_never_a_counterexample(cli, monkeypatch, mode, error):
    def flip(*arguments):
        raise error

    monkeypatch.setattr(KernelEngine, "flip", flip)
    result = cli("theorem", *mode, "--engine", "kernels")
    assert result.exit_code > 1 and "error:" in result.stderr and not result.stdout
    assert (result.exit_code == 70) == isinstance(error, KeyError)


def test_reading_past_the_end_of_a_row_is_caught(monkeypatch):
    class Greedy(KernelEngine):
        def find(self, tokens, lengths):
            return super().find(tokens, torch.full_like(lengths, tokens.shape[1]))

    monkeypatch.setitem(ENGINES, "kernels", Greedy)
    assert not check_random(engine="kernels", padded=False).holds


def test_a_failure_that_needs_its_block_is_repeated_by_the_whole_run(cli, monkeypatch):
    class Crowded(KernelEngine):
        def flip(self, verdicts, run):
            return verdicts if len(verdicts) > 20 else super().flip(verdicts, run)

    monkeypatch.setitem(ENGINES, "kernels", Crowded)
    report = check_exhaustive(width=5)
    assert not report.holds and "on its own" in report.counterexample.error
    assert through_a_shell(cli, report.command).exit_code == 1


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--random 5 --exhaustive", 2, "--exhaustive does not go with --random"),
        ("rows.jsonl --exhaustive", 2, "DATA does not go with --exhaustive"),
        ("--random 5 --depth 8", 2, "--depth does not go with --random"),
        ("--exhaustive --seed 0", 2, "--seed does not go with --exhaustive"),
        ("--string a --plot a.png", 2, "--plot does not go with --string"),
        ("--random 1 --column premise=a", 2, "--column says how to read DATA"),
        ("--checkpoint c.json", 2, "it goes with --random or --exhaustive"),
        ("--fault f --transform none", 2, "needs f"),
        ("--random 1 --width 9000 --transform none", 3, "at most 2,048"),
        ("--random 1 --device meta", 2, "holds no values"),
        ("--random 0", 2, "--random"),
        ("--random 5 --prefix 'a a'", 2, "overlaps itself"),
        ("--exhaustive --prefix 'no way' --width 2", 2, "it takes 3"),
        ("--exhaustive --width 30", 3, "at most 10^18 strings"),
        ("--exhaustive --alphabet 'a Ω'", 2, "Ω"),
        ("--string 'a b' --width 1", 2, "the longest string takes 2"),
        ("--string 'a b' --alphabet a", 2, "'b' at position 2"),
    ],
)
def test_refusals(cli, options, status, message):
    result = cli("theorem", *shlex.split(options))
    assert result.exit_code == status and message in result.stderr


@pytest.mark.parametrize("check", [check_random, check_exhaustive])
@pytest.mark.parametrize(
    "options",
    [
        {"classifier": "#a > 0"},
        {"engine": "abacus"},
        {"fault": "typo"},
        {"prefixes": "not"},
        {"prefixes": []},
        {"prefixes": [["not"]]},
        {"alphabet": ["two words"]},
        {"width": 0},
        {"width": "8"},
        {"prefixes": 3},
    ],
    ids=str,
)
def test_bad_arguments(check, options):
    with pytest.raises(FologicError):
        check(**options)
