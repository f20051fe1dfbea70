"""What a user does to a model shows in every path, and ends the claim that it is exact."""

import json

import pytest
import torch
from torch import nn

from fologic import FologicError
from fologic.compiler import Transformer, to_transformer
from fologic.compiler.transformer import to_transformer_lens
from tests.compiler.runtime.test_saving import rewrite
from tests.generators import all_strings

STRINGS = all_strings("ab", 4)
PERIODIC = "#p[Q_a(p) ∧ MOD^0_2(p)] > #b ↔ #a = 2#b"
DYCK = "#a = #b ∧ ∀p. #q≤p[Q_a(q)] ≥ #q≤p[Q_b(q)]"
OFFSET = "∃p. Q_a(p-1) ∧ Q_b(p)"


def compiled(text=PERIODIC, **options):
    return to_transformer(text, "ab", **{"max_length": 8, "dtype": torch.float64} | options)


def agreed_logits(model):
    stock = model.logits(STRINGS, stock=True)
    for logits in (model.logits(STRINGS), model.linear_time(*model.alphabet.encode(STRINGS))):
        torch.testing.assert_close(logits, stock, equal_nan=True, rtol=1e-6, atol=1e-6)
    return stock


@pytest.mark.parametrize("text", [PERIODIC, "#a > #b", DYCK, OFFSET])
def test_an_edit_to_any_weight_shows_in_both_paths(text, device):
    model, generator = compiled(text, device=device), torch.Generator().manual_seed(0)
    for name, weights in model.named_parameters():
        before, noise = weights.clone(), torch.rand(weights.shape, generator=generator).to(weights)
        weights.data += noise * (weights.abs().max() or 0.1)
        agreed_logits(model)
        assert model.exact is False, name
        weights.data.copy_(before)
    assert model.exact is True


@pytest.mark.parametrize("value", [torch.inf, torch.nan, 1e308])
@pytest.mark.parametrize(
    "name", ["self_attn.in_proj_weight", "self_attn.in_proj_bias", "norm1.weight", "norm1.bias"]
)
@pytest.mark.parametrize("layer", [0, 2])
def test_what_overflows_in_unused_attention_shows(layer, name, value):
    model = compiled()
    model.encoder.layers[layer].get_parameter(name).data[-1] = value
    assert agreed_logits(model).isnan().any() or value < torch.inf


def attend_unevenly(model):
    attention = model.encoder.layers[model.counting_layer].self_attn
    attention.in_proj_weight.data[model.width : 2 * model.width] = torch.eye(model.width)
    attention.in_proj_bias.data[: model.width] = torch.arange(model.width)


def negate(module, given, output):
    return -output


CHANGES = {
    "queries": attend_unevenly,
    "model hook": lambda m: m.register_forward_hook(negate),
    "layer hook": lambda m: m.encoder.layers[0].register_forward_hook(negate),
    "pre-hook": lambda m: m.encoder.register_forward_pre_hook(lambda _, given: -given[0]),
    "attention hook": lambda m: m.encoder.layers[1].self_attn.register_forward_hook(
        lambda _, given, output: (-output[0], None)
    ),
    "forward": lambda m: setattr(m.encoder.layers[-1], "forward", lambda x, **_: x),
    "last norm": lambda m: setattr(m.encoder, "norm", nn.LayerNorm(m.width).to(m.symbols)),
    "post-norm": lambda m: setattr(m.encoder.layers[0], "norm_first", False),
    "fewer layers": lambda m: m.encoder.layers.pop(1),
    "block": lambda m: setattr(m.encoder.layers[1], "_ff_block", torch.zeros_like),
    "zero attention": lambda m: setattr(m.encoder.layers[1].self_attn, "add_zero_attn", True),
}


@pytest.mark.parametrize("text", [PERIODIC, DYCK])
@pytest.mark.parametrize("change", CHANGES)
def test_no_change_is_ignored(change, text):
    model = compiled(text)
    before = agreed_logits(model)
    CHANGES[change](model)
    masked = model.causal and change == "zero attention"  # its extra key comes last
    assert torch.allclose(agreed_logits(model), before) == masked


@pytest.mark.parametrize("text", [DYCK, OFFSET])
def test_a_hook_shows_in_every_prefix(text):
    model = compiled(text)
    before = model.prefix_logits(["abba"])
    model.encoder.layers[-1].register_forward_hook(negate)
    torch.testing.assert_close(model.prefix_logits(["abba"]), -before)


def test_a_bias_may_be_taken_away():
    model = compiled()
    before = agreed_logits(model)
    model.encoder.layers[0].self_attn.out_proj.bias = None
    torch.testing.assert_close(agreed_logits(model), before)


def test_a_hook_on_every_module_is_not_ignored():
    model, seen = compiled(), []
    with nn.modules.module.register_module_forward_hook(lambda module, *_: seen.append(module)):
        model.accepts(["ab"])
    assert model.encoder in seen


def test_a_wider_dtype_is_no_change(tmp_path):
    compiled(dtype=torch.float32).double().save(tmp_path)
    assert Transformer.load(tmp_path).summary()["exact"] is True
    assert compiled("#a > 0").bfloat16().exact is False  # although it holds each weight exactly


@pytest.mark.parametrize("version", [1, 2])
def test_saved_edits_run_as_edited_and_claim_nothing(cli, tmp_path, version):
    model = compiled()
    attend_unevenly(model)
    model.save(tmp_path)
    assert json.loads((tmp_path / "config.json").read_text())["exact"] is False
    rewrite(tmp_path, version=version)
    fast, stock = (cli("run", tmp_path, *STRINGS, "--json", *flag) for flag in ([], ["--stock"]))
    assert fast.stdout == stock.stdout and "were changed" in fast.stderr
    assert json.loads(fast.stdout)["logits"] == pytest.approx(agreed_logits(model).tolist())
    assert Transformer.load(tmp_path).exact is False


def test_version_1_cannot_vouch_for_its_weights(tmp_path):
    model = compiled()
    model.readout.weight.neg_()
    model.save(tmp_path)
    rewrite(tmp_path, version=1)
    Transformer.load(tmp_path).save(tmp_path)
    assert Transformer.load(tmp_path).exact is None


@pytest.mark.parametrize("version", [1, 2])
def test_float64_weights_that_went_through_float16_give_no_verdict(cli, tmp_path, version):
    compiled().half().float().save(tmp_path)
    rewrite(tmp_path, version=version)
    assert Transformer.load(tmp_path).exact is False
    for options in ([], ["--stock"]):
        result = cli("run", tmp_path, "ab", *options)
        assert (result.exit_code, result.stdout) == (2, "") and "no finite logit" in result.stderr


@pytest.mark.parametrize("change", ["last norm", "post-norm", "fewer layers"])
def test_what_a_folder_cannot_hold_is_not_saved(tmp_path, change):
    CHANGES[change](model := compiled())
    with pytest.raises(FologicError, match="modules or their settings were changed"):
        model.save(tmp_path)


def test_transformer_lens_refuses_what_it_would_not_copy():
    pytest.importorskip("transformer_lens")
    (model := compiled()).encoder.layers[0].linear1.bias.add_(1)
    with pytest.raises(FologicError, match="was changed"):
        to_transformer_lens(model)
