import json
import subprocess
import sys

import onnxruntime
import pytest
import torch
import transformers

from fologic import FologicError
from fologic.probes.graft import graft
from tests.tiny_encoders import FAMILIES, save_encoder
from tests.tiny_models import save_t5

WITHOUT_FOLOGIC = """
import json, sys
sys.modules["fologic"] = None
from transformers import pipeline
rows = [{"text": "a dog runs", "text_pair": text} for text in json.loads(sys.argv[1])]
for folder in sys.argv[2:]:
    classify = pipeline("text-classification", folder, device="cpu", function_to_apply="none")
    answers = classify(rows, top_k=None, batch_size=3)
    scores = [{label["label"]: label["score"] for label in answer} for answer in answers]
    print(json.dumps([type(classify.model).__name__, scores]))
"""


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    found = {}
    for family in FAMILIES:
        root = tmp_path_factory.mktemp(family)
        found[family] = save_encoder(root / "t", family), root / "graft"
        graft(*found[family])
    return found


def test_pipeline_runs_it_without_fologic(folders):
    texts = [" two men", "It is false that two men", "it's not true that it is false that two men"]
    paths = [path for pair in folders.values() for path in pair]
    command = [sys.executable, "-c", WITHOUT_FOLOGIC, json.dumps(texts), *paths]
    lines = [*map(json.loads, subprocess.check_output(command, text=True).splitlines())]
    assert len(lines) == 6
    for (kind, [plain, *_]), (grafted_kind, found) in zip(lines[::2], lines[1::2], strict=True):
        swapped = plain | {
            "ENTAILMENT": plain["CONTRADICTION"],
            "CONTRADICTION": plain["ENTAILMENT"],
        }
        assert kind == grafted_kind
        assert found == [pytest.approx(scores, abs=2e-3) for scores in (plain, swapped, plain)]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("family", FAMILIES)
def test_it_exports_to_onnx(folders, family, tmp_path):
    network = transformers.AutoModelForSequenceClassification.from_pretrained(folders[family][1])
    tokenizer = transformers.AutoTokenizer.from_pretrained(folders[family][1])

    def inputs(*depths):
        pairs = [("a dog runs", "it is false that " * depth + "two men") for depth in depths]
        return dict(tokenizer(pairs, padding=True, return_tensors="pt"))

    example, other = inputs(0, 1), inputs(0, 1, 2, 25)
    shapes = {name: {0: "batch", 1: "length"} for name in example}
    torch.onnx.export(network, (), tmp_path / "t.onnx", kwargs=example, dynamic_shapes=shapes)
    session = onnxruntime.InferenceSession(tmp_path / "t.onnx")
    [found] = session.run(None, {i.name: other[i.name].numpy() for i in session.get_inputs()})
    assert torch.allclose(torch.tensor(found), network(**other).logits, atol=2e-3)


def test_the_command_reports_and_replaces_only_its_own(cli, roberta, tmp_path):
    command = "nli", "graft", roberta, "-o", tmp_path, "--prefix", "no way"
    assert "the largest logit error" in cli(*command).stdout
    report = json.loads(cli(*command, "--prefix", "nope", "--json").stdout)
    assert report["prefixes"] == ["no way", "nope"] and report["logit_error"] < 0.01
    assert report["layers"] == report["base_layers"] + 6 and report["checked_depth"] > 20
    card = (tmp_path / "README.md").read_text()
    assert '    "nope"' in card and "float32" in card and str(roberta.parent) not in card

    (tmp_path / "README.md").write_text("mine")
    assert "would be replaced" in cli(*command).stderr
    assert "is the input" in cli("nli", "graft", roberta, "-o", roberta).stderr
    assert "already a graft" in cli("nli", "graft", tmp_path, "-o", tmp_path / "twice").stderr


def test_a_prefix_may_be_how_the_checks_own_sentences_start(roberta, tmp_path):
    assert graft(roberta, tmp_path, prefixes=["a man"]).logit_error < 0.01


def test_a_planted_fault_is_caught_and_nothing_is_kept(roberta, tmp_path, fault):
    with pytest.raises(FologicError, match="fails its check"):
        graft(roberta, tmp_path / "graft", prefixes=["it is false that"])
    assert not [*tmp_path.iterdir()]


def test_outputs_with_no_names_need_an_order(tmp_path):
    folder = save_encoder(tmp_path / "t", "bert")
    config = json.loads((folder / "config.json").read_text())
    config["id2label"] = {n: f"LABEL_{n}" for n in range(3)}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(FologicError, match="--label-order"):
        graft(folder, tmp_path / "graft")
    graft(folder, tmp_path / "graft", label_order=["e", "n", "c"])
    written = transformers.AutoConfig.from_pretrained(tmp_path / "graft")
    assert written.id2label == {0: "entailment", 1: "neutral", 2: "contradiction"}


def test_bad_input_is_named(roberta, tmp_path):
    with pytest.raises(FologicError, match=r"t5.*front end"):
        graft(save_t5(tmp_path / "t", ["a dog"]), tmp_path / "graft")
    with pytest.raises(FologicError, match="overlap"):
        graft(roberta, tmp_path / "graft", prefixes=["not", "not so"])
    with pytest.raises(FologicError, match="expected a model's name or folder"):
        graft(torch.nn.Identity(), tmp_path / "graft")


@pytest.mark.download
def test_a_real_model(tmp_path):
    graft("cross-encoder/nli-MiniLM2-L6-H768", tmp_path)
    classify = transformers.pipeline("text-classification", str(tmp_path))
    texts = ["It isn't true that " * depth + "an animal is moving." for depth in range(4)]
    answers = classify([{"text": "A dog runs.", "text_pair": text} for text in texts])
    assert [answer["label"] for answer in answers] == ["entailment", "contradiction"] * 2
