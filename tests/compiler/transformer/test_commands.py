import json

import pytest
import torch

from fologic import Classifier, parse
from fologic.compiler.fixed_point import FixedPointEncoder, Shape
from fologic.compiler.negation import Construction, KernelEngine, TransformerEngine
from tests.generators import all_strings

CLASSIFIER = Classifier(parse("#a > #b"), parse("#a = #b"), parse("#a < #b"))


def test_compile_and_run(cli, tmp_path):
    report = json.loads(
        cli("compile", "#a > #b", "--alphabet", "ab", "-o", tmp_path, "--json").stdout
    )
    assert report.items() >= {"layers": 1, "width": 3, "dtype": "float32"}.items()
    for options in ([], ["--stock"]):
        result = cli("run", tmp_path, "aab", "--file", "-", *options, stdin="abb\n\r\na")
        assert (result.exit_code, result.stdout) == (0, "true\nfalse\nfalse\ntrue\n")
    report = json.loads(cli("run", tmp_path, "a", "", "--json").stdout)
    assert report == {"verdicts": [True, False], "logits": pytest.approx([1025 / 2, -1025])}


def test_every_prefix(cli, tmp_path):
    assert "causal, layers 1" in cli("compile", "#a > #b", "--causal", "-o", tmp_path).stdout
    for options in ([], ["--stock"]):
        result = cli("run", tmp_path, "abba", "", "--prefixes", *options)
        assert result.stdout == "false true false false false\nfalse\n"
    assert json.loads(cli("run", tmp_path, "a", "", "--prefixes", "--json").stdout) == {
        "verdicts": [[False, True], [False]],
        "logits": [pytest.approx([-1025, 1025 / 2]), pytest.approx([-1025])],
    }
    CLASSIFIER.save(tmp_path / "t.foc")
    cli("compile", "--classifier", tmp_path / "t.foc", "--causal", "-o", tmp_path)
    assert cli("run", tmp_path, "ba", "--prefixes").stdout == "neutral contradiction neutral\n"


def test_a_c_rasp_program(cli, tmp_path):
    (tmp_path / "ab.cr").write_text('#import pred\nafter = #[pred] "a" > 0\nout = after && "b"\n')
    cli("compile", f"@{tmp_path / 'ab.cr'}", "-o", tmp_path)
    assert cli("run", tmp_path, "bab", "aba", "").stdout == "true\nfalse\nfalse\n"


def test_words_need_no_option_to_run(cli, tmp_path):
    cli("compile", '#"not" = 1', "--alphabet", "not so", "--words", "-o", tmp_path)
    assert cli("run", tmp_path, "not so", "not not").stdout == "true\nfalse\n"


def test_a_classifier_prints_labels(cli, tmp_path):
    CLASSIFIER.save(tmp_path / "t.foc")
    cli("compile", "--classifier", tmp_path / "t.foc", "-o", tmp_path)
    assert cli("run", tmp_path, "a", "x", "b").stdout == "entailment\nneutral\ncontradiction\n"
    CLASSIFIER._replace(neutral=parse("false")).save(tmp_path / "t.foc")
    cli("compile", "--classifier", tmp_path / "t.foc", "-o", tmp_path)
    assert "gives row 2 no label" in cli("run", tmp_path, "a", "x").stderr


def test_a_trained_model_runs_too(cli, tmp_path):
    model, strings = FixedPointEncoder(Shape(), "ab"), all_strings("ab", 3)
    generator = torch.Generator().manual_seed(0)
    for weights in model.buffers():
        weights.random_(-3, 4, generator=generator)
    model.save(tmp_path)
    assert json.loads(cli("run", tmp_path, *strings, "--json").stdout) == {
        "verdicts": model.accepts(strings).tolist(),
        "logits": model.logits(strings).tolist(),
    }
    assert cli("run", tmp_path, "a", "--stock").exit_code == 2


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["compile", "#a > #b", "-o", "new", "--dtype", "float16"], 3, "float16 is too narrow"),
        (["compile", "#a > #b", "-o", "new", "--max-length", 10**9], 3, "float64 is too narrow"),
        (["compile", "#a >", "-o", "new"], 2, "column"),
        (["compile", "-o", "new"], 2, "FORMULA or --classifier"),
        (["run", "model", "ab", "aaaaa"], 3, "row 2 has 5 tokens"),
        (["run", "model", "abc"], 2, "row 1 has 'c' at position 3"),
        (["run", "model", "a", "b", "--plot", "new.png"], 2, "exactly one"),
        (["run", "model", "ab", "--prefixes"], 2, "compile it with --causal"),
        (["compile", "∀p. #q≤p[Q_a(q)] < #b", "-o", "new"], 2, "needs to look ahead"),
        (["run", "new", "a"], 2, "config.json"),
    ],
)
def test_refusals(cli, tmp_path, monkeypatch, arguments, status, cause):
    monkeypatch.chdir(tmp_path)
    cli("compile", "#a > #b", "--alphabet", "ab", "--max-length", 4, "-o", "model")
    result = cli(*arguments)
    assert result.exit_code == status and cause in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize("padded", [True, False])
def test_the_encoder_for_t_prime_agrees_with_the_kernels(padded, device):
    even = parse("#p[Q_a(p) ∧ MOD^0_2(p)] > #b")
    classifier = Classifier(even, ~even & parse("#a = 1"), ~even & parse("#a ≠ 1"))
    construction = Construction(["n", "bc"], 5, "|", padded)
    ours, kernels = (
        engine(classifier, construction, "abcn|", device=device)
        for engine in (TransformerEngine, KernelEngine)
    )
    strings = all_strings("abcn|", 5)[::3]
    assert torch.equal(ours.labels(strings), kernels.labels(strings))
    assert 0 < ours.details["stock_strings"] <= ours.details["strings"] == len(strings)


def test_the_theorem_reports_the_model(cli):
    options = ["--engine", "transformer", "--prefix", "not", "--depth", 1, "--transform", "none"]
    report = json.loads(cli("theorem", *options, "--json").stdout)
    assert report["holds"] and report["width"] < 8 * report["w"] and report["bits"] <= 53
    assert 0 < report["stock_strings"] <= report["strings"]
