import copy
import random
from functools import cache

import pytest
import torch
from tokenizers.models import WordPiece

from fologic import FologicError
from fologic.compiler.graft.construction import graft_network
from fologic.compiler.graft.spelling import spell
from fologic.errors import LimitError
from fologic.nli.prefixes import COMMON_WORDINGS, spellings
from tests.tiny_encoders import FAMILIES, SENTENCES, encoder_of, tokenizer_of

each_family = pytest.mark.parametrize("family", FAMILIES)
FALSE = "it is false that"


class Pair:
    def __init__(self, family, prefixes=None, tokenizer=None, **options):
        self.tokenizer = tokenizer or tokenizer_of(family)
        self.t = encoder_of(family, vocab_size=len(self.tokenizer), **options)
        spelling = spell(self.tokenizer, prefixes)
        self.t_prime = graft_network(self.t, spelling, 1, [0, 1]).requires_grad_(False)

    def inputs(self, premise, run, rest, **options):
        hypothesis = " ".join([*run, rest]).rstrip()
        return self.tokenizer([premise], [hypothesis], return_tensors="pt", **options)

    def expected(self, premise, run, rest, leave_out=()):
        """The oracle counts the run's tokens, and cuts so many from the hypothesis."""
        inputs = self.inputs(premise, run, rest)
        start = inputs.sequence_ids().index(1)
        end = start + len(self.tokenizer.tokenize(" ".join(run)))
        plain = {
            name: torch.cat([values[:, :start], values[:, end:]], 1)
            for name, values in inputs.items()
            if name not in leave_out
        }
        return self.t(**plain).logits[:, [1, 0, 2] if len(run) % 2 else [0, 1, 2]]

    def check(self, premise, run, rest, leave_out=(), **options):
        inputs = self.inputs(premise, run, rest, **options)
        found = self.t_prime(**{k: v for k, v in inputs.items() if k not in leave_out}).logits
        expected = self.expected(premise, run, rest, leave_out)
        assert (found - expected).abs().max() < 2e-3, (premise, run, rest)


pair_of = cache(Pair)


@each_family
def test_it_is_the_same_class_with_at_most_six_more_layers(family):
    pair = pair_of(family)
    assert type(pair.t_prime) is type(pair.t)
    assert pair.t_prime.config.num_hidden_layers <= pair.t.config.num_hidden_layers + 6


@each_family
def test_the_oracle_tells_depths_and_texts_apart(family):
    pair = pair_of(family)
    even, odd = (pair.expected("a dog runs", [FALSE] * n, "two men") for n in (2, 1))
    assert (even - odd).abs().max() > 0.05
    assert (even - pair.expected("a dog runs", [FALSE] * 2, "the men")).abs().max() > 0.05


@each_family
def test_every_wording_in_every_spelling_and_case(family):
    chance, pair = random.Random(0), pair_of(family)
    forms = [form + comma for form in spellings(COMMON_WORDINGS) for comma in ("", ",")]
    cased = [case(f) for f in forms for case in (str.lower, str.capitalize, str.upper, str.title)]
    chance.shuffle(cased)
    while cased:
        run = [cased.pop() for _ in range(min(len(cased), chance.randint(1, 5)))]
        pair.check(chance.choice(SENTENCES), run, chance.choice(SENTENCES))


@each_family
def test_every_depth_that_fits(family):
    pair, depth = pair_of(family), 0
    while len(pair.inputs("a", [FALSE] * depth, "a dog").input_ids[0]) <= 128:
        pair.check("a", [FALSE] * depth, "a dog")
        depth += 1
    assert depth > 29


@each_family
@pytest.mark.parametrize("positions", [514, 1026])
def test_a_prefix_of_one_token_to_the_last_position(family, positions):
    pair = Pair(family, ("not",), max_position_embeddings=positions)
    room = positions - 2 - len(pair.inputs("a", ["not"], "dog").input_ids[0])
    for depth in (room + 1, room):
        pair.check("a", ["not"] * depth, "dog")
    pair.check("a" + " dog" * (room - 7), ["not"] * 3, "dog runs on the grass")


@each_family
@pytest.mark.parametrize("depth", [0, 1, 2])
@pytest.mark.parametrize(
    ("premise", "rest"),
    [
        (f"{FALSE} a dog runs", "a dog"),
        (f"a dog runs {FALSE}", "a dog"),
        ("it is", "false that a dog runs"),
        ("a dog", f"the cat is here {FALSE} a dog runs"),
        ("a dog", f"it is {FALSE} a dog runs"),
        ("a dog", "it is not true"),
        ("a dog", "it is not false that a dog runs"),
        ("a dog", f"{FALSE}ch is here"),
        ("a dog", f"{FALSE}{FALSE} a dog runs"),
        ("", "a dog"),
    ],
)
def test_what_is_not_in_the_run_is_left_alone(family, depth, premise, rest):
    pair_of(family).check(premise, [FALSE] * depth, rest)


@each_family
@pytest.mark.parametrize("depth", [1, 2, 7])
def test_a_hypothesis_of_prefixes_only(family, depth):
    pair_of(family).check("a dog", [FALSE] * depth, "")


@each_family
def test_a_single_text_is_left_alone(family):
    pair = pair_of(family)
    inputs = pair.tokenizer(f"{FALSE} a dog runs", return_tensors="pt")
    assert torch.allclose(pair.t_prime(**inputs).logits, pair.t(**inputs).logits, atol=2e-3)


@each_family
@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("leave_out", [(), ("attention_mask",), ("token_type_ids",)])
def test_padding_changes_nothing(family, side, leave_out):
    for depth, length in [(0, 16), (1, 20), (2, 128), (3, 40)]:
        padding = {"padding": "max_length", "max_length": length, "padding_side": side}
        pair_of(family).check("a dog", [FALSE] * depth, "two men", leave_out, **padding)


@each_family
def test_other_prefixes(family):
    prefixes = ("nope", "no way", "не так", "you would be very wrong to say")
    chance, pair = random.Random(1), pair_of(family, prefixes)
    for depth in [0, 1, 1, 1, 2, 2, 3, 3]:
        pair.check("a dog", chance.choices(prefixes, k=depth), "two men")
    pair.check("a dog", [], f"{FALSE} a dog runs")
    pair.check("a dog", ["Nope", "NO WAY"], "nopes")


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("bert", {"num_attention_heads": 1, "num_hidden_layers": 1}),
        ("bert", {"hidden_size": 39, "num_attention_heads": 13}),
        ("bert", {"initializer_range": 0.02, "num_hidden_layers": 12}),
        ("roberta", {"initializer_range": 0.02, "layer_norm_eps": 1e-5}),
        ("roberta", {"hidden_size": 96, "num_attention_heads": 12, "intermediate_size": 384}),
        ("deberta-v2", {"num_attention_heads": 2, "norm_rel_ebd": "none", "pos_att_type": ["c2p"]}),
        ("deberta-v2", {"position_biased_input": True, "type_vocab_size": 2}),
    ],
)
def test_other_shapes(family, options):
    pair = Pair(family, **options)
    for depth in range(4):
        pair.check("a dog runs", ["It isn’t the case, that"] * depth, "two men sleep")


@each_family
def test_narrow_precisions_give_nan_and_a_wide_one_is_right(family):
    pair, row = pair_of(family), ("a dog", [FALSE], "two men")
    inputs = pair.inputs(*row)
    for dtype in (torch.bfloat16, torch.float16):
        narrow = copy.deepcopy(pair.t_prime).to(dtype)
        assert narrow(**inputs).logits.isnan().all()
        assert narrow.float()(**inputs).logits.isnan().all()
        with torch.autocast("cpu", dtype):
            assert pair.t_prime(**inputs).logits.isnan().all()
    wide = copy.deepcopy(pair.t_prime).double()(**inputs).logits
    assert torch.allclose(wide.float(), pair.expected(*row), atol=2e-3)


@each_family
@pytest.mark.parametrize("by_row", [False, True])
def test_weights_in_int8_give_nan(family, by_row):
    network = copy.deepcopy(pair_of(family).t_prime)
    for module in network.modules():
        if isinstance(module, torch.nn.Linear):
            sizes = module.weight.abs().amax(1, keepdim=True).clamp(min=1e-30) / 127
            unit = sizes if by_row else sizes.max()
            module.weight.data = (module.weight / unit).round() * unit
    assert network(**pair_of(family).inputs("a dog", [FALSE], "two men")).logits.isnan().all()


@each_family
@pytest.mark.filterwarnings("ignore:.*(deprecated|quantiz)")
def test_dynamic_int8_kernels_raise(family):
    network = torch.ao.quantization.quantize_dynamic(pair_of(family).t_prime, {torch.nn.Linear})
    with pytest.raises(RuntimeError, match=r"(?i)quantization"):
        network(**pair_of(family).inputs("a dog", [FALSE], "two men"))


@each_family
def test_products_in_tf32_give_nan(family):
    """TF32 keeps 11 bits of each factor of a product, and adds in float32."""

    def rounded(x):
        return (x.contiguous().view(torch.int32) + 0x1000 & ~0x1FFF).view(torch.float32)

    network = copy.deepcopy(pair_of(family).t_prime)
    for module in network.modules():
        if isinstance(module, torch.nn.Linear):
            module.weight.data = rounded(module.weight.data)
            module.register_forward_pre_hook(lambda _, inputs: rounded(inputs[0]))
    assert network(**pair_of(family).inputs("a dog", [FALSE], "two men")).logits.isnan().all()


@pytest.mark.parametrize(
    ("family", "options", "named"),
    [
        ("bert", {"hidden_act": "relu"}, "hidden_act"),
        ("bert", {"position_embedding_type": "relative_key"}, "position_embedding_type"),
        ("roberta", {"is_decoder": True}, "is_decoder"),
        ("roberta", {"max_position_embeddings": 4098}, "max_position_embeddings"),
        ("deberta-v2", {"conv_kernel_size": 3}, "conv_kernel_size"),
        ("deberta-v2", {"share_att_key": False}, "share_att_key"),
        ("deberta-v2", {"embedding_size": 16}, "embedding_size"),
        ("electra", {}, "electra"),
    ],
)
def test_what_is_not_covered_is_refused_by_name(family, options, named):
    with pytest.raises(FologicError, match=f"{named}.*front end"):
        Pair(family, **options)


def with_numbered_words(family, prefixes, **options):
    tokenizer = copy.deepcopy(tokenizer_of("bert"))
    ids = tokenizer.get_vocab() | {f"w{k}": len(tokenizer) + k for k in range(512)}
    tokenizer.backend_tokenizer.model = WordPiece(ids, unk_token="[UNK]")
    return Pair(family, [*map(spelled, prefixes)], tokenizer, **options)


def spelled(numbers):
    return " ".join(f"w{k}" for k in numbers)


@each_family
def test_the_most_tokens_are_told_apart_at_the_last_positions(family):
    """Neighbouring numbers are neighbours on the circle. The separator is one more token."""
    prefixes = [range(k, min(k + 11, 511)) for k in range(0, 511, 11)]
    pair = with_numbered_words(family, prefixes, max_position_embeddings=1026)
    for *start, last in prefixes[::6]:
        pair.check("dog " * 990, [spelled([*start, last])], spelled([*start, last - 1]))
    with pytest.raises(LimitError, match=r"at most 512 .* have 513"):
        with_numbered_words(family, [*prefixes, [511]])


def test_the_most_beginnings_are_told_apart():
    """Only DeBERTa matches in two layers, of which the first reads a beginning."""
    ends = [(k // 25, 25 + k % 25) for k in range(512)]
    prefixes = [[a, b, 100, 101, 102, 103, 50 + a, 50 + b] for a, b in ends]
    pair = with_numbered_words("deberta-v2", prefixes[:-1], max_position_embeddings=1026)
    for prefix, following in zip(prefixes[::64], prefixes[1::64], strict=True):
        pair.check("dog " * 990, [spelled(prefix)], spelled(prefix[:4] + following[4:]))
    with pytest.raises(LimitError, match=r"at most 512 .* have 513"):
        with_numbered_words("deberta-v2", prefixes)


def test_prefixes_that_the_tokenizer_cannot_keep_apart_are_refused():
    with pytest.raises(FologicError, match="no tokens for the prefix '不是'"):
        spell(tokenizer_of("bert"), ["不是"])
    with pytest.raises(FologicError, match="can start inside"):
        spell(tokenizer_of("roberta"), ["qzj", "z"])
    with pytest.raises(LimitError, match="at most 64 tokens"):
        spell(tokenizer_of("roberta"), ["q" + "z" * 70])
