"""A model reads text as it did when it was made, from the command line and from Python."""

import json

import pytest
import torch

from fologic import FologicError
from fologic.compiler import Transformer, to_transformer
from fologic.compiler.fixed_point import FixedPointEncoder, Shape, extract, train
from fologic.compiler.fixed_point.examples import read_examples
from fologic.compiler.models import judge, load
from fologic.compiler.transformer import plot_stream, residual_stream, to_onnx, to_transformer_lens
from fologic.nli.tokens import row_tokens

CLASSIFIER = "let entailment := #{0} = 0; let neutral := #{0} = 1; let contradiction := #{0} > 1;"


@pytest.mark.parametrize(
    ("text", "options", "tokenizer", "verdicts"),
    [
        ("#I > 0", [], "characters", {"It rains": True}),
        ("#I > 0", ["--words"], "words", {"It rains": False, "I rain": True, "II": False}),
        ('#"not" > 0', [], "words", {"it is not": True, "Not.": False}),
        ("#i > 0", ["--nli"], "nli", {"It is. [SEP] So.": False, "It is. [SEP] I.": True}),
        ('#"[SEP]" = #"so"', [], "nli", {"It is.[SEP]So.": True}),
        (CLASSIFIER.format("a"), [], "characters", {"aa": "contradiction"}),
        (CLASSIFIER.format("a"), ["--words"], "nli", {"A cat. [SEP] Baa.": "neutral"}),
        (CLASSIFIER.format('"no"'), [], "nli", {"No, sir. [SEP] No.": "contradiction"}),
        (CLASSIFIER.format('"No"'), ["--words"], "words", {"No no No.": "neutral"}),
    ],
)
def test_a_compiled_model_remembers_its_tokens(cli, tmp_path, text, options, tokenizer, verdicts):
    (source := tmp_path / "source.foc").write_text(text)
    given = ["--classifier", source] if ":=" in text else [f"@{source}"]
    report = json.loads(cli("compile", *given, *options, "-o", tmp_path, "--json").stdout)
    assert report["tokenizer"] == tokenizer
    report = json.loads(cli("run", tmp_path, *verdicts, "--json").stdout)
    assert report["verdicts"] == judge(load(tmp_path), verdicts).verdicts == [*verdicts.values()]
    model = load(tmp_path)
    assert model.linear_time(*model.alphabet.encode(verdicts)).tolist() == report["logits"]


def test_the_stream_has_a_column_for_each_word(tmp_path):
    model = to_transformer("#I > 0", max_length=4, words=True)
    assert residual_stream(model, "I rain")[0].values.shape[1] == 3
    pytest.importorskip("matplotlib")
    plot_stream(model, "I " + "rain" * 100, tmp_path / "stream.svg")


def test_a_model_of_nli_rows_reads_typed_rows_as_in_training(cli, tmp_path):
    data, folder = tmp_path / "rows.csv", tmp_path / "T"
    pairs = [("A horse, too.", text) for text in ("It's moving.", "Perhaps!", "NOT so.")]
    lines = [f'"{a}","{b}",{label}\n' for (a, b), label in zip(pairs, "enc", strict=True)]
    data.write_text("".join(["first,second,label\n", *lines, "a,b,-\n"]))
    columns = ["--column", "premise=first", "--column", "hypothesis=second"]
    report = json.loads(cli("train", data, *columns, "-o", folder, "--no-prune", "--json").stdout)
    assert (report["columns"]["premise"], report["left_out"], report["errors"]) == ("first", 1, 0)
    expected = load(folder).logits([row_tokens(*pair) for pair in pairs]).tolist()
    typed = [" [SEP] ".join(pair) for pair in pairs]
    assert load(folder).logits(typed).tolist() == expected
    for options in ([], ["--words"]):
        assert json.loads(cli("run", folder, *typed, *options, "--json").stdout) == {
            "verdicts": ["entailment", "neutral", "contradiction"],
            "logits": expected,
        }


def test_training_does_not_guess_what_0_and_1_mean(cli, tmp_path):
    (data := tmp_path / "rows.csv").write_text("text,hypothesis,label\na,b,0\na,c,1\n")
    result = cli("train", data, "-o", tmp_path / "T")
    assert result.exit_code == 2 and "--label-names" in result.stderr
    cli("train", data, "-o", tmp_path / "T", "--label-names", "contradiction,entailment")
    assert cli("run", tmp_path / "T", "a [SEP] b").stdout == "contradiction\n"


@pytest.mark.parametrize(
    ("files", "name", "options"),
    [
        ({"main.tok": "1 1 0\n0 1 0\n", "labels.txt": "1\n0\n"}, "", []),
        ({"main.tok": "1 1 0\n0 1 0\n", "labels.txt": "1\n0\n"}, "main.tok", []),
        ({"abbadingo.dat": "2 2\n1 3 1 1 0\n0 3 0 1 0\n"}, "abbadingo.dat", []),
        ({"rows.txt": "1 1 0\t1\n0 1 0\t0\n"}, "rows.txt", ["--words"]),
    ],
)
def test_words_of_one_character_are_still_words(cli, tmp_path, files, name, options):
    for file, text in files.items():
        (tmp_path / file).write_text(text)
    assert (
        cli("train", tmp_path / name, *options, "-o", tmp_path / "m", "--no-prune").exit_code == 0
    )
    assert cli("run", tmp_path / "m", "1 1 0", "0 1 0").stdout == "true\nfalse\n"
    assert load(tmp_path / "m").accepts(["1 1 0", "0 1 0"]).tolist() == [True, False]
    result = cli("run", tmp_path / "m", "1", "110")
    assert result.exit_code == 2 and "row 2 runs symbols together" in result.stderr


def test_training_on_text_of_words():
    model = train(["yes yes no", "no yes no"], torch.tensor([1, 0]), words=True, prune=False)
    assert model.alphabet == ("no", "yes")
    assert model.accepts(["no yes yes", "no no yes"]).tolist() == [True, False]


TRAINED = FixedPointEncoder(Shape(), "ab")


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda m: to_transformer("true", max_length=True), "integer from 1"),
        (lambda m: to_transformer("true", max_length=1, tokenizer=str.split), "'words' or 'nli'"),
        (lambda m: to_transformer("true", max_length=1, dtype="float32"), "torch.float32"),
        (lambda m: Transformer.load(None), "name of a file"),
        (lambda m: m.save(3), "name of a file"),
        (lambda m: m.accepts("ab"), "list of strings"),
        (lambda m: to_onnx(TRAINED, "m.onnx"), "a compiled model"),
        (lambda m: to_transformer_lens("folder"), "a compiled model"),
        (lambda m: residual_stream(TRAINED, "a"), "a compiled model"),
        (lambda m: residual_stream(m, 3), "neither a str"),
        (lambda m: plot_stream(m, 3, "stream.png"), "neither a str"),
        (lambda m: judge("folder", ["a"]), "compiled or trained model"),
        (lambda m: extract(m), "trained model"),
        (lambda m: extract(TRAINED, timeout="3"), "number of seconds"),
        (lambda m: read_examples(3), "name of a file"),
        (lambda m: FixedPointEncoder({}, "ab"), "a Shape"),
        (lambda m: train(["a"], [1], depth=2), "takes no depth"),
        (lambda m: train(["a"], [1], steps="9"), "integer"),
        (lambda m: train(["a"], [1], seed=None), "integer"),
        (lambda m: TRAINED.accepts([3]), "neither a str"),
    ],
)
def test_a_wrong_type_says_what_was_expected(call, expected):
    with pytest.raises(FologicError, match=expected):
        call(to_transformer("#a > #b", max_length=4))
