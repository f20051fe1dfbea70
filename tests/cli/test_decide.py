import json
from pathlib import Path

import pytest

from fologic import Classifier, parse
from fologic.checker.counts import search
from fologic.errors import UndecidedError
from tests.checker.test_witness import knapsack
from tests.generators import all_strings

GALLERY = Path(__file__).parents[2] / "examples"
LANGUAGES = {
    "majority": lambda s: 2 * s.count("a") > len(s),
    "equal_counts": lambda s: s.count("a") == s.count("b") == s.count("c"),
    "even_length": lambda s: len(s) % 2 == 0,
    "alternating": lambda s: s == "ab" * (len(s) // 2),
    "unique_mode": lambda s: len(set(sorted(map(s.count, "abc"))[1:])) == 2,
    "short_palindromes": lambda s: len(s) <= 4 and "c" not in s and s == s[::-1],
}


@pytest.mark.parametrize(
    ("arguments", "status", "lines"),
    [
        (["sat", "#a = 2"], 0, ["satisfiable", 'shortest witness, of length 2: "aa"']),
        (["sat", "-#a > 0"], 1, ["unsatisfiable"]),
        (["sat", "#a = 2", "--max-length", 1], 1, ["unsatisfiable (lengths from 0 to 1)"]),
        (["valid", "#a >= 0"], 0, ["valid"]),
        (["valid", "#a > 0"], 1, ["not valid", 'shortest counterexample, of length 0: ""']),
        (["implies", "#a > #b", "#a > 0"], 0, ["implied"]),
        (["equiv", "#a > #b", "2#a > #p[true]", "--alphabet", "ab"], 0, ["equivalent"]),
        (
            ["equiv", "#a > 1", "#a > 0"],
            1,
            [
                "not equivalent",
                'shortest counterexample, of length 1: "a"',
                "only the second sentence accepts it",
            ],
        ),
        (
            ["sat", '#"no" = 1 and #p[true] = 2 and forall p. Q_"no"(p) -> MOD^1_2(p)'],
            0,
            [
                "satisfiable",
                'shortest witness, of length 2: "no other"',
                '"other" stands for any symbol that is not named',
            ],
        ),
        (
            ["sat", "#a = 1000000000000"],
            0,
            [
                "satisfiable",
                "shortest witness, of length 1,000,000,000,000:",
                '  1,000,000,000,000 × "a"',
            ],
        ),
    ],
)
def test_answers(cli, arguments, status, lines):
    result = cli(*arguments)
    assert (result.exit_code, result.stdout.splitlines(), result.stderr) == (status, lines, "")
    assert json.loads(cli(*arguments, "--json").stdout)["holds"] is (status == 0)


def test_a_written_witness_is_accepted(cli, tmp_path):
    formula, path = f"@{GALLERY / 'far_apart.foc'}", tmp_path / "witness.txt"
    assert "871,933" in cli("sat", formula, "-o", path).stdout
    assert cli("eval", formula, "--file", path).stdout == "true\n"


def test_partition(cli, tmp_path):
    assert cli("partition", GALLERY / "classifier.foc").exit_code == 0
    sentences = Classifier.load(GALLERY / "classifier.foc")
    sentences._replace(neutral=parse('#"sad" > 1')).save(tmp_path / "gap.foc")
    sentences._replace(neutral=parse("true")).save(tmp_path / "overlap.foc")
    gap = cli("partition", tmp_path / "gap.foc")
    assert gap.exit_code == 1 and "no label" in gap.stdout
    overlap = json.loads(cli("partition", f"@{tmp_path / 'overlap.foc'}", "--json").stdout)
    assert overlap["counterexample"]["labels"] == ["entailment", "neutral"]


def test_undecided_exits_3(cli):
    result = cli("sat", str(knapsack()), "--timeout", 0.1, "--json")
    assert result.exit_code == 3 and json.loads(result.stdout)["holds"] is None


def test_a_witness_not_shown_to_be_shortest_is_not_called_so(cli, monkeypatch):
    def out_of_time(*arguments):
        raise UndecidedError("out of time")

    monkeypatch.setattr(search.CountSearch, "_shorten", out_of_time)
    result = cli("sat", "#a > 5000")
    assert result.exit_code == 0 and "shortest" not in result.stdout
    assert "not that this string is a shortest" in result.stderr


@pytest.mark.parametrize("command", [["eval", "a"], ["normalize"], ["sat"], ["implies", "true"]])
def test_the_hint_about_rationals(cli, command):
    result = cli(command[0], "exists x. #a = 2x", *command[1:])
    assert "rationals" in result.stderr and "rationals" not in result.stdout


@pytest.mark.parametrize(
    ("formula", "is_hinted"),
    [
        ("exists k. k >= 0 and #a = 2k + 1", True),
        ("exists x. #a = x + x", True),
        ("forall x. #a / 3 != x", True),
        ("exists x. exists^{=2x} p. Q_a(p)", True),
        ("exists x, y. #a = x and x = 2y", True),
        ("(exists x. #b = x) and (exists x. #a = 2x or #a = 4x + 1)", True),
        ("exists x. #a = x and #b = 2x", False),
        ("exists x. #a = 2x and #b = 3x", False),
        ("exists x. 2#a = 2x", False),
        ("exists x. x = #a / 2 and #b > x", False),
        ("exists x. #a < x < #b", False),
        ("exists x. x = 1/2 and #a > x", False),
        ("forall p. Q_a(p)", False),
    ],
)
def test_when_the_hint_comes(cli, formula, is_hinted):
    assert ("rationals" in cli("eval", formula, "a").stderr) is is_hinted


def test_symbols_missing_from_the_alphabet_are_noted(cli):
    assert "--words" in cli("sat", '#"no" > 0', "--alphabet", "no yes").stderr


@pytest.mark.parametrize("name", LANGUAGES)
def test_the_gallery(name):
    sentence = parse((GALLERY / f"{name}.foc").read_text())
    assert all(sentence.decide(s) == LANGUAGES[name](s) for s in all_strings("abc", 6))


def test_a_leading_minus_does_not_make_options_of_a_formula(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("valid", "-#a > 0 or true").stdout == "valid\n"
    assert cli("valid", "-#h < 0").exit_code == 1
    assert cli("normalize", "-#h < 0").stdout == "#h > 0\n"
    assert cli("sample", "--rows=2", "-#o < 0").stdout.count("\n") == 2
    assert "needs a value" in cli("sat", "true", "-o").stderr
    assert "--json" in cli("sat", "true", "--jsn").stderr
    assert "Usage" in cli("sat", "-h").stdout
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("formula", [r'#"\n" > 0', '#"a b" > 0', '#"" > 0', r'#"\ud800" > 0'])
def test_a_witness_that_would_read_back_as_another_is_not_written(cli, tmp_path, formula):
    result = cli("sat", formula, "-o", tmp_path / "found")
    assert result.exit_code == 2 and "cannot write" in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_separator_in_an_alphabet_gets_a_note(cli):
    assert "',' is a symbol" in cli("sat", "#a > 0", "--alphabet", "a,b").stderr
    assert not cli("sat", '#"," > 0', "--alphabet", "a,b").stderr
