import json
from pathlib import Path

import numpy as np
import pytest
import torch

import fologic
from fologic import FologicError, audit
from fologic.compiler import compile_formula, to_transformer
from fologic.compiler.transformer import to_onnx
from tests.compiler.fixed_point import oracle

MAJORITY = "#a > #b"
CLASSIFIER = fologic.Classifier("#a > #b", "#a = #b", "#a < #b")
SMALL = {"max_length": 20, "budget": 300}


@pytest.fixture(autouse=True)
def inside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("model", ["model.py:predict", "model.onnx", "."])
def test_swapped_arguments_are_named(cli, model):
    result = cli("audit", model, MAJORITY)
    assert result.exit_code == 2 and "the FORMULA comes first" in result.stderr
    with pytest.raises(FologicError, match="the model comes first"):
        audit(MAJORITY, lambda strings: strings)


def test_a_script(cli):
    Path("helper.py").write_text("CUT = 30\n")
    Path("model.py").write_text(
        "from helper import CUT\nprint('loading')\n"
        "def predict(strings):\n"
        "    return ('a' in s[:CUT] for s in strings)\n"
        "if __name__ == '__main__':\n    raise SystemExit('its own program')\n"
    )
    arguments = "audit", "#a > 0", "model.py:predict", "--alphabet", "ab", "--budget", 500
    result = cli(*arguments, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["holds"], report["failure"]) == (1, False, "b" * 30 + "a")
    assert 'that is "b" * 30 + "a"' in cli(*arguments).stdout
    result = cli(*arguments, "--max-length", 30)
    assert result.exit_code == 0 and "may have missed a failure" in result.stdout
    assert "Every string of length 0 to 4" in cli(*arguments, "--max-length", 4).stdout
    pytest.importorskip("matplotlib")
    cli(*arguments, "--plot", "audit.svg")
    assert "length 31" in Path("audit.svg").read_text()


@pytest.mark.parametrize(
    ("text", "model", "cause"),
    [
        ("def f(s):\n    return 1 / 0", "m.py:f", "m.py, line 2, raised ZeroDivisionError"),
        ("def f(s):\n    yield 1 / 0", "m.py:f", "line 2, raised ZeroDivisionError"),
        ("import sys\nsys.exit(1)", "m.py:f", "raised SystemExit"),
        ("def f(:", "m.py:f", "SyntaxError"),
        ("f = 1", "m.py:f", "not a function"),
        ("f = 1", "m.py:g", "does not define g"),
        ("f = 1", "m.py", "m.py:predict"),
        ("", "absent.py:f", "no file absent.py"),
        ("", "weights.pt", "never loaded"),
        ("", "absent.onnx", "absent.onnx"),
        ("", ".", "config.json"),
    ],
)
def test_a_model_that_cannot_be_run_is_no_failure(cli, text, model, cause):
    Path("m.py").write_text(text)
    result = cli("audit", MAJORITY, model, "--max-length", 3)
    assert (result.exit_code, result.stdout, cause in result.stderr) == (2, "", True)


def test_our_own_models_bring_their_alphabet_and_length():
    model = to_transformer("#a > #b and #b < 7", "ab", max_length=30, device="cpu")
    model.save("compiled")
    for given in (model, "compiled", Path("compiled")):
        found = audit(given, MAJORITY, budget=500)
        assert (found.length, found.max_length, found.alphabet) == (15, 30, ["a", "b"])
    assert audit(compile_formula("#a > #b and #b < 7", "ab"), MAJORITY, **SMALL).length == 15
    with pytest.raises(FologicError, match="30"):
        audit(model, MAJORITY, max_length=31)
    with pytest.raises(FologicError, match="two classes, but the language has three"):
        audit(model, CLASSIFIER)


def test_a_trained_model_agrees_with_its_sentence():
    from fologic.compiler.fixed_point import extract

    model = oracle.random_model(0, outputs=3)
    model.save("trained")
    assert audit("trained", extract(model, timeout=0), **SMALL).failure is None


def test_a_tensor_of_verdicts():
    def model(strings):
        return torch.tensor([s.count("a") - s.count("b") for s in strings]) > 1

    assert audit(model, MAJORITY, "ab", **SMALL).failure == "a"


@pytest.mark.parametrize("language", [MAJORITY, CLASSIFIER, "exists p=last. Q_a(p)"], ids=str)
def test_our_own_onnx_file(language):
    pytest.importorskip("onnxscript")
    to_onnx(to_transformer(language, "ab", max_length=20, device="cpu"), "model.onnx")
    found = audit("model.onnx", language, budget=200)
    assert (found.failure, found.max_length) == (None, 20)
    with pytest.raises(FologicError, match="at most 20 tokens"):
        audit("model.onnx", language, max_length=21)


def save_bag(table, *, shape=("batch", "length"), masked=True, output="logits"):
    """A graph that sums a row of `table` for each id."""
    onnx = pytest.importorskip("onnx")
    node, info = onnx.helper.make_node, onnx.helper.make_tensor_value_info
    constants = {"table": np.array(table, np.float32), "one": np.array([1]), "two": np.array([2])}
    inputs = [info("input_ids", onnx.TensorProto.INT32, shape)]
    nodes = [node("Gather", ["table", "input_ids"], ["rows" if masked else "kept"])]
    if masked:
        inputs.insert(0, info("attention_mask", onnx.TensorProto.FLOAT, shape))
        nodes += [node("Unsqueeze", ["attention_mask", "two"], ["mask"])]
        nodes += [node("Mul", ["rows", "mask"], ["kept"])]
    nodes += [node("ReduceSum", ["kept", "one"], [output], keepdims=0)]
    outputs = [info(output, onnx.TensorProto.FLOAT, [shape[0], len(table[0])])]
    tensors = [onnx.numpy_helper.from_array(value, name) for name, value in constants.items()]
    graph = onnx.helper.make_graph(nodes, "bag", inputs, outputs, tensors)
    opsets = [onnx.helper.make_opsetid("", 17)]
    onnx.save(onnx.helper.make_model(graph, opset_imports=opsets, ir_version=9), "bag.onnx")


@pytest.mark.parametrize(
    "layout", [{}, {"masked": False}, {"shape": (1, "length")}, {"shape": (4, 24)}]
)
@pytest.mark.parametrize("table", [[[1], [-1.25]], [[0, 1], [1.25, 0]]])
def test_a_foreign_onnx_file(table, layout):
    save_bag(table, **layout)
    assert audit("bag.onnx", MAJORITY, "ab", min_length=1, **SMALL).failure.count("b") == 4


def test_what_an_onnx_file_leaves_open_is_asked_for():
    save_bag([[1], [-1]], output="score")
    with pytest.raises(FologicError, match="order of their ids"):
        audit("bag.onnx", MAJORITY)
    with pytest.raises(FologicError, match="give a threshold"):
        audit("bag.onnx", MAJORITY, "ab", **SMALL)
    assert audit("bag.onnx", MAJORITY, "ab", threshold=0, **SMALL).failure is None
    save_bag([[1, 0], [0, 1]])
    order = ["accepted", "rejected"]
    assert audit("bag.onnx", "#a >= #b", "ab", label_order=order, **SMALL).failure is None
    save_bag([[1], [-1]], shape=(1, 8), masked=False)
    with pytest.raises(FologicError, match="exactly 8 tokens"):
        audit("bag.onnx", MAJORITY, "ab")


def word_tokenizer():
    tokenizers = pytest.importorskip("tokenizers")
    words = {"[PAD]": 0, "[UNK]": 1, "[CLS]": 2, "b": 3, "a": 4}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(words, "[UNK]"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    template = tokenizers.processors.TemplateProcessing("[CLS] $A", special_tokens=[("[CLS]", 2)])
    tokenizer.post_processor = template
    tokenizer.enable_truncation(6)
    return tokenizer


def test_an_onnx_file_with_a_tokenizer_is_never_truncated():
    save_bag([[9], [9], [-0.5], [-1], [1]])
    word_tokenizer().save("tokenizer.json")
    assert audit("bag.onnx", MAJORITY, "ab", words=True, **SMALL).failure is None
    with pytest.raises(FologicError, match="--words"):
        audit("bag.onnx", MAJORITY, "ab", **SMALL)


def save_bert(labels):
    transformers = pytest.importorskip("transformers")
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    sizes |= {"intermediate_size": 8, "max_position_embeddings": 13, "initializer_range": 1.0}
    config = transformers.BertConfig(vocab_size=5, id2label=dict(enumerate(labels)), **sizes)
    torch.manual_seed(0)
    network = transformers.BertForSequenceClassification(config).eval()
    network.save_pretrained("bert")
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=word_tokenizer(), unk_token="[UNK]", pad_token="[PAD]"
    ).save_pretrained("bert")
    return lambda s: network(torch.tensor([[2, *(4 - "ab".index(w) for w in s.split())]])).logits[0]


@pytest.mark.parametrize(
    ("labels", "options", "accepts"),
    [
        (["LABEL_0", "LABEL_1"], {}, lambda logits: logits[1] > logits[0]),
        (["Yes", "No"], {}, lambda logits: logits[0] > logits[1]),
        (["x", "y"], {"label_order": ["accepted", "rejected"]}, lambda s: s[0] > s[1]),
        (["LABEL_0"], {"threshold": 0.5}, lambda logits: logits[0] > 0.5),
    ],
)
def test_a_hugging_face_folder_is_audited_as_its_network_is(labels, options, accepts):
    logits, shared = save_bert(labels), {"words": True, "budget": 150}
    found = audit("bert", MAJORITY, "ab", **shared, **options)
    direct = audit(
        lambda strings: [accepts(logits(s)) for s in strings],
        MAJORITY,
        "ab",
        max_length=12,
        **shared,
    )
    assert found == direct


def test_a_hugging_face_folder_is_never_misread():
    save_bert(["LABEL_0", "LABEL_1"])
    with pytest.raises(FologicError, match="at most 13 tokens"):
        audit("bert", MAJORITY, "ab", words=True, max_length=13)
    with pytest.raises(FologicError, match="unknown token"):
        audit("bert", MAJORITY, "ab")
    with pytest.raises(FologicError, match="2 outputs, for 3 classes"):
        audit("bert", CLASSIFIER, "ab")
    Path("bert/model.safetensors").rename("bert/pytorch_model.bin")
    with pytest.raises(FologicError, match="safetensors"):
        audit("bert", MAJORITY, "ab", words=True)
    save_bert(["x", "y"])
    with pytest.raises(FologicError, match="--label-order rejected,accepted"):
        audit("bert", MAJORITY, "ab", words=True)
