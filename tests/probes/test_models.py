import json
import shutil
from dataclasses import replace

import pytest
import torch
import transformers

from fologic.errors import FologicError
from fologic.logic.classifier import LABELS
from fologic.probes import scoring, training
from fologic.probes.accuracy import Accuracy
from fologic.probes.loading import load_model
from fologic.probes.models import LoadedModel
from fologic.probes.training import fine_tune
from fologic.probes.training_settings import Settings
from tests.tiny_models import save_classifier, save_roberta, save_t5


@pytest.fixture
def pairs(corpus):
    return [(row["premise"], row["hypothesis"]) for row in corpus]


@pytest.fixture
def examples(pairs):
    return [(pair, n % 3) for n, pair in enumerate(pairs)]


def test_scores_are_the_pipelines(tiny, pairs, device):
    pipeline = transformers.pipeline("text-classification", str(tiny), top_k=None, device="cpu")
    answers = pipeline([{"text": p, "text_pair": h} for p, h in pairs])
    by_name = [{entry["label"].lower(): entry["score"] for entry in row} for row in answers]
    expected = torch.tensor([[row[label] for label in LABELS] for row in by_name])
    model = load_model(tiny, LABELS, device=device)
    torch.testing.assert_close(model.scores(pairs).softmax(1), expected, atol=1e-4, rtol=0)
    assert torch.equal(model.scores(pairs[::-1] * 2)[:180].flip(0), model.scores(pairs))


@pytest.mark.parametrize(
    "kind, sizes",
    [
        ("xlnet", {"d_model": 32, "n_layer": 1, "n_head": 2, "d_inner": 32, "d_head": 16}),
        ("gpt2", {"n_embd": 32, "n_layer": 1, "n_head": 2}),
        ("fnet", {"hidden_size": 32, "num_hidden_layers": 1, "intermediate_size": 32}),
        ("convbert", {"hidden_size": 48, "num_hidden_layers": 2, "intermediate_size": 32}),
    ],
)
def test_a_row_scores_as_it_does_alone(tmp_path, texts, pairs, kind, sizes):
    model = load_model(save_classifier(tmp_path, texts, kind, **sizes), LABELS, device="cpu")
    network = transformers.AutoModelForSequenceClassification.from_pretrained(tmp_path)
    alone = [network(**model.tokenizer(*pair, return_tensors="pt")).logits for pair in pairs[:60]]
    expected = torch.cat(alone)[:, [1, 2, 0]]
    torch.testing.assert_close(model.scores(pairs[:60]), expected, atol=1e-3, rtol=0)
    # Training has no choice but to pad.
    assert model._ignores_padding == (kind in ("xlnet", "gpt2"))


def test_the_meta_device_is_refused(tiny):
    with pytest.raises(FologicError, match="holds no values"):
        load_model(tiny, LABELS, device="meta")


def test_embeddings_ignore_padding(tiny, texts, device):
    model = load_model(tiny, LABELS, device=device)
    encoder = transformers.AutoModel.from_pretrained(tiny)
    alone = [encoder(**model.tokenizer(t, return_tensors="pt"))[0][0].mean(0) for t in texts[:30]]
    torch.testing.assert_close(model.embed(texts[:30]), torch.stack(alone), atol=1e-4, rtol=0)


def test_a_text_to_text_model_scores_the_whole_word(tmp_path, texts, device):
    model = load_model(
        save_t5(tmp_path, texts), "ab", answers=["maybe", "maybe not"], device=device
    )
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(tmp_path)
    for text, scores in zip(texts[:5], model.scores(texts[:5]), strict=True):
        for label, score in zip(model.answers, scores, strict=True):
            inputs = model.tokenizer(text, text_target=label, return_tensors="pt")
            likelihood = -network(**inputs).loss * inputs["labels"].numel()
            assert score.item() == pytest.approx(likelihood.item(), abs=1e-3)


def test_the_longest_text_is_read_and_a_longer_one_refused(tiny):
    model = load_model(tiny, LABELS)
    longest = "§" * 127  # two tokens each
    assert model.lengths([longest]) == [model.max_tokens]
    assert len(model.predict([longest])) == 1
    with pytest.raises(FologicError, match=r"at most 256 tokens.* has 257"):
        model.predict([longest + "~"])


def test_special_tokens_in_a_text_stay_text(tiny):
    [row] = load_model(tiny, LABELS).encode(["a </s> <pad>"])
    assert min(row["input_ids"][1:-1]) > 3


def test_unclear_labels_are_asked_for(tmp_path, texts, tiny, pairs):
    save_roberta(tmp_path, texts, ["LABEL_0", "LABEL_1", "LABEL_2"])
    with pytest.raises(FologicError, match="--label-order"):
        load_model(tmp_path, LABELS)
    with pytest.raises(FologicError, match="each of"):
        load_model(tmp_path, LABELS, label_order="ccn")
    told = load_model(tmp_path, LABELS, label_order="cen")
    assert told.predict(pairs) == load_model(tiny, LABELS).predict(pairs)


@pytest.mark.parametrize("labels", [None, ["entailment", "not_entailment"]])
def test_other_models_are_refused(tmp_path, texts, labels):
    with pytest.raises(FologicError, match="not a 3-way classifier"):
        load_model(save_roberta(tmp_path, texts, labels), LABELS)


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "tokenizer.json"])
@pytest.mark.parametrize("kept", [None, 0, 0.5])
def test_a_damaged_folder_is_refused(tmp_path, tiny, name, kept):
    file = shutil.copytree(tiny, tmp_path / "model") / name
    content = file.read_bytes()
    file.unlink()
    if kept is not None:
        file.write_bytes(content[: int(kept * len(content))])
    with pytest.raises(FologicError, match="model"):
        load_model(file.parent, LABELS)


def test_pickled_weights_are_not_loaded(tmp_path, tiny):
    folder = shutil.copytree(tiny, tmp_path / "model")
    torch.save(load_model(folder, LABELS).network.state_dict(), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(FologicError, match="safetensors"):
        load_model(folder, LABELS)


def test_a_saved_model_keeps_its_template_and_has_a_version(tmp_path, tiny, pairs):
    load_model(tiny, LABELS, template="{hypothesis} if {premise}").save(tmp_path)
    joined = load_model(tiny, LABELS).scores([f"{h} if {p}" for p, h in pairs])
    torch.testing.assert_close(load_model(tmp_path, LABELS).scores(pairs), joined)
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | {"fologic": {"format": 2}}))
    with pytest.raises(FologicError, match="another version"):
        load_model(tmp_path, LABELS)


def test_wilson_intervals():
    # Newcombe (1998) works these examples.
    assert Accuracy(81, 263).interval == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert Accuracy(0, 20).interval == pytest.approx((0, 0.1611), abs=1e-4)


def test_interrupted_predictions_are_not_made_again(tiny, pairs, monkeypatch, journals):
    model = load_model(tiny, LABELS, device="cpu")
    expected, predict, sizes = model.predict(pairs), LoadedModel.scores, []

    def interrupted_once(self, texts):
        sizes.append(len(texts))
        if len(sizes) == 2:
            raise KeyboardInterrupt
        return predict(self, texts)

    monkeypatch.setattr(LoadedModel, "scores", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        scoring.predict_resumably(model, pairs)
    found = scoring.predict_resumably(model, pairs)
    assert [found[pair].label for pair in pairs] == expected
    assert sizes == [128, 52, 52]
    assert not [*journals.iterdir()]


def test_the_fingerprint_sees_one_weight_and_the_label_order(tiny):
    model = load_model(tiny, LABELS)
    seen = {model.fingerprint(), replace(model, labels=LABELS[::-1]).fingerprint()}
    model.network.classifier.dense.weight.data[3, 5] += 1e-6
    assert len(seen | {model.fingerprint()}) == 3


QUICK = Settings(batch_size=32, learning_rate=5e-3, max_epochs=30, patience=3, keep_best=True)


@pytest.mark.parametrize("kind", ["roberta", "t5"])
def test_fine_tuning_learns_and_stops_early(tmp_path, texts, pairs, examples, kind, device):
    if kind == "t5":
        save_t5(tmp_path, [*texts, *LABELS])
    else:
        save_roberta(tmp_path, texts, None, initializer_range=0.1)
    model = load_model(
        tmp_path, LABELS, new_head=True, template="{premise} {hypothesis}", device=device
    )
    epochs = fine_tune(model, examples[:150], examples[150:], tmp_path / "out", QUICK)
    accuracies = [epoch["dev_accuracy"] for epoch in epochs]
    assert accuracies.index(1.0) == len(epochs) - 1 - QUICK.patience
    assert load_model(tmp_path / "out", LABELS).predict(pairs[150:]) == [0, 1, 2] * 10


def test_interrupted_training_resumes_to_the_same_weights(tmp_path, tiny, examples, monkeypatch):
    steps = []

    def train(folder):
        model = load_model(tiny, LABELS, device="cpu")
        settings = replace(QUICK, max_epochs=3, keep_best=False)
        epochs = fine_tune(model, examples[:64], examples[150:], tmp_path / folder, settings)
        return epochs, model.fingerprint()

    def step(self, args, state, control, **kwargs):
        steps.append(state.global_step)
        if len(steps) == 5:
            raise KeyboardInterrupt

    expected = train("whole")
    monkeypatch.setattr(training._Progress, "on_step_end", step)
    with pytest.raises(KeyboardInterrupt):
        train("broken")
    assert train("broken") == expected
    assert train("broken") == expected
    assert steps == [1, 2, 3, 4, 5, 5, 6]


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "training.json"])
def test_training_does_not_start_over_another_file(tmp_path, tiny, examples, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(FologicError, match=f"{name} would be replaced"):
        fine_tune(load_model(tiny, LABELS), examples, examples, tmp_path, QUICK)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {name: "{}"}


def test_training_replaces_its_own_model_and_keeps_other_files(tmp_path, tiny, examples):
    (tmp_path / "notes.txt").write_text("mine")
    for seed in (1, 2):
        model, settings = load_model(tiny, LABELS), replace(QUICK, max_epochs=1, seed=seed)
        fine_tune(model, examples[:32], examples[:3], tmp_path, settings)
        assert load_model(tmp_path, LABELS).fingerprint() == model.fingerprint()
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_batches_mix_the_labels_when_length_tells_them(tmp_path, tiny):
    model = load_model(tiny, LABELS, device="cpu")
    examples = [("very " * (1 + 20 * label), label) for label in [0, 1] * 200]
    trainer = training._Trainer(model, examples, examples, tmp_path, Settings(batch_size=16))
    mixed = [len(set(batch["labels"].tolist())) == 2 for batch in trainer.get_train_dataloader()]
    assert sum(mixed) >= len(mixed) - 1
