"""Saving, loading, exporting and drawing."""

import json
import pickle
import random

import pytest
import torch

from fologic import Classifier, FologicError, LimitError, parse
from fologic.compiler import Transformer, to_transformer
from fologic.compiler.transformer import plot_stream, to_transformer_lens
from tests.compiler.runtime.test_saving import SAVED
from tests.compiler.transformer.margins import assert_logits
from tests.generators import all_strings

SENTENCE = parse("#p[Q_a(p) ∧ MOD^0_2(p)] > #b ∨ #a = 2#b")
# Only arithmetic that is float64 throughout gets this one right.
TIE = parse(f"{2**30 + 1}#a = {2**30}#b + 2")
CLASSIFIER = Classifier(TIE, ~TIE & SENTENCE, ~TIE & ~SENTENCE)
ORDERED = parse("∀p. #q≤p[Q_a(q)] ≥ #q≤p[Q_b(q)] ∧ ¬(Q_a(p-1) ∧ Q_a(p-2))")
STRINGS = all_strings("ab", 5)
LENGTHS = [*map(len, STRINGS)]


@pytest.fixture
def folder(tmp_path):
    to_transformer(SENTENCE, "ab", max_length=8).save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("sentence", [CLASSIFIER, ORDERED])
def test_a_saved_model_is_the_same(tmp_path, sentence, device):
    model = to_transformer(sentence, max_length=8, device=device)
    model.save(tmp_path)
    assert len({path.stat().st_mode for path in tmp_path.iterdir()}) == 1
    loaded = Transformer.load(tmp_path, device=device)
    assert (loaded.summary(), loaded.channels) == (model.summary(), model.channels)
    assert torch.equal(loaded.logits([*STRINGS, "xyz"]), model.logits([*STRINGS, "xyz"]))


def test_a_pickle_keeps_the_labels():
    copy = pickle.loads(pickle.dumps(to_transformer(ORDERED, "ab", max_length=8)))
    assert copy.exact and copy.channels == to_transformer(ORDERED, "ab", max_length=8).channels


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"version": 99}, "version 99"), ({"kind": "x"}, "x model"), ({"max_length": 99}, "checksum")],
)
def test_an_edited_config_is_refused(folder, change, cause):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | change))
    with pytest.raises(FologicError, match=cause):
        Transformer.load(folder)


def test_a_config_may_be_saved_again_by_an_editor(folder):
    config = json.loads((folder / "config.json").read_text())
    text = json.dumps(config, sort_keys=True, indent=4, ensure_ascii=False)
    (folder / "config.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert Transformer.load(folder).max_length == 8


@pytest.mark.parametrize("name", ["config.json", "model.safetensors"])
def test_damage_is_refused_or_harmless(folder, name):
    rng, whole = random.Random(0), (folder / name).read_bytes()
    expected = Transformer.load(folder).logits(STRINGS)
    for _ in range(150):
        start = rng.randrange(len(whole))
        end = rng.choice([start, start + 1, start + 9, len(whole)])
        (folder / name).write_bytes(whole[:start] + rng.randbytes(rng.randint(0, 2)) + whole[end:])
        try:
            assert torch.equal(Transformer.load(folder).logits(STRINGS), expected)
        except FologicError as error:
            assert str(folder) in str(error)
    (folder / name).unlink()
    with pytest.raises(FologicError, match=name):
        Transformer.load(folder)


@pytest.mark.parametrize("sentence", [SENTENCE, TIE & SENTENCE | parse("#a = 3")])
def test_transformer_lens(sentence):
    pytest.importorskip("transformer_lens")
    model = to_transformer(sentence, "ab", max_length=5, device="cpu")
    bridge, labels = to_transformer_lens(model)
    tokens, lengths = model.alphabet.encode(STRINGS)
    tokens = torch.nn.functional.pad(tokens.long(), (1, 0), value=len(model.alphabet))
    logits, cache = bridge.run_with_cache(
        tokens, attention_mask=torch.arange(6) <= lengths[:, None]
    )
    assert_logits(model, logits[:, 0], LENGTHS, [*map(sentence.decide, STRINGS)])
    hook = "blocks.1.hook_resid_mid"
    [channel] = [c for c in model.channels_at(3) if c.label == "#a - 2#b"]
    assert labels[hook][channel.slot] == channel.label
    found = cache[hook][:, 0, channel.slot] * channel.scale * (lengths + 1)
    assert found.round().tolist() == [s.count("a") - 2 * s.count("b") for s in STRINGS]


@pytest.mark.parametrize("sentence", [SENTENCE, ORDERED])
def test_transformer_lens_takes_strings(sentence):
    pytest.importorskip("transformer_lens")
    model = to_transformer(sentence, "ab", max_length=5, device="cpu")
    bridge, _ = to_transformer_lens(model)
    ends = torch.tensor(LENGTHS) * model.causal
    expected = [*map(sentence.decide, STRINGS)]
    for logits in (bridge(STRINGS), bridge.run_with_cache(STRINGS)[0]):
        assert_logits(model, logits[range(len(ends)), ends], LENGTHS, expected)
    for string in ("", "abab"):
        for logits in (
            bridge(string),
            bridge.run_with_cache(string)[0],
            bridge.run_with_hooks(string),
        ):
            assert_logits(model, logits[:, -model.causal], [len(string)], [sentence.decide(string)])
    assert bridge.to_str_tokens("ab") == ["[CLS]", "a", "b"]
    for call, cause in [
        (lambda: bridge(torch.tensor([[0, 1]])), "must start with CLS"),
        (lambda: bridge("ab", prepend_bos=False), "must start with CLS"),
        (lambda: bridge("abc"), "'c' at position 3"),
        (lambda: bridge("ababab"), "at most 5 tokens"),
    ]:
        with pytest.raises(FologicError, match=cause):
            call()


def test_transformer_lens_takes_a_model_of_version_1():
    pytest.importorskip("transformer_lens")
    model = Transformer.load(SAVED / "1/compiled", device="cpu")
    logits = to_transformer_lens(model)[0](STRINGS)[:, 0]
    assert_logits(model, logits, LENGTHS, model.accepts(STRINGS).tolist())


def test_transformer_lens_reads_words():
    pytest.importorskip("transformer_lens")
    bridge, _ = to_transformer_lens(to_transformer('#"not" > 0', max_length=4, device="cpu"))
    assert (bridge(["it is not", "knot"])[:, 0, 0] > 0).tolist() == [True, False]


def test_the_picture_of_a_causal_model(tmp_path):
    matplotlib = pytest.importorskip("matplotlib")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        plot_stream(to_transformer(ORDERED, "ab", max_length=8), "aabb", tmp_path / "stream.svg")
    picture = (tmp_path / "stream.svg").read_text(encoding="utf-8")
    assert all(text in picture for text in ("layer 0, attention", "#q≤p[Q_a(q)]", "verdict"))


def test_the_picture_names_its_channels(tmp_path):
    matplotlib = pytest.importorskip("matplotlib")
    model = to_transformer(parse('#"$x$" > #"\\n"'), max_length=500)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        plot_stream(model, ["$x$", "\n", "y"], tmp_path / "stream.svg")
    picture = (tmp_path / "stream.svg").read_text(encoding="utf-8")
    assert all(text in picture for text in ("layer 0, attention", "CLS", "$x$", "read-out: -"))
    with pytest.raises(LimitError, match="at most 200 tokens"):
        plot_stream(model, "y " * 201, tmp_path / "long.svg")
