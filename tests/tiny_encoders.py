"""Untrained NLI encoders of each family that can be grafted, each with its kind of tokenizer."""

import re
from functools import cache

import torch
import transformers
from tokenizers import (
    Tokenizer,
    decoders,
    models,
    normalizers,
    pre_tokenizers,
    processors,
    trainers,
)

from fologic.nli.prefixes import COMMON_WORDINGS
from tests.tiny_models import SCRAMBLED

FAMILIES = ("bert", "roberta", "deberta-v2")
SENTENCES = ["a dog runs", "two men sleep on the grass", "the cat is not here, no way"]
SPECIAL = {"cls_token": "[CLS]", "pad_token": "[PAD]", "sep_token": "[SEP]", "unk_token": "[UNK]"}
DEBERTA_V3 = {
    "relative_attention": True,
    "position_biased_input": False,
    "position_buckets": 16,
    "pos_att_type": ["p2c", "c2p"],
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
    "type_vocab_size": 0,
}


@cache
def tokenizer_of(family):
    texts = [f"{text} {text}" for text in [*COMMON_WORDINGS, *SENTENCES]]
    texts += [case(text) for text in texts for case in (str.capitalize, str.upper)]
    texts += ["’ , abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ. не так"]
    options = {"special_tokens": [*SPECIAL.values()], "show_progress": False}
    if family == "bert":
        backend = Tokenizer(models.WordPiece(unk_token="[UNK]"))
        backend.normalizer = normalizers.BertNormalizer()
        backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        backend.decoder = decoders.WordPiece()
        # WordPiece's trainer is not deterministic, so the vocabulary is given.
        words = {word for text in texts for word in re.findall(r"\w+|\S", text.lower())}
        letters = {lead + letter for word in words for letter in word for lead in ("", "##")}
        tokens = [*SPECIAL.values(), *sorted(words | letters)]
        backend.model = models.WordPiece({t: n for n, t in enumerate(tokens)}, unk_token="[UNK]")
    else:
        backend = Tokenizer(models.BPE(unk_token="[UNK]"))
        if family == "roberta":
            backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
            backend.decoder = decoders.ByteLevel()
            options["initial_alphabet"] = pre_tokenizers.ByteLevel.alphabet()
        else:
            parts = [pre_tokenizers.Metaspace(), pre_tokenizers.Punctuation()]
            backend.pre_tokenizer = pre_tokenizers.Sequence(parts)
            backend.decoder = decoders.Metaspace()
        backend.train_from_iterator(texts, trainers.BpeTrainer(**options))
    processing = processors.RobertaProcessing if family == "roberta" else processors.BertProcessing
    backend.post_processor = processing(("[SEP]", 2), ("[CLS]", 0))
    inputs = ["input_ids", "attention_mask", *["token_type_ids"] * (family != "roberta")]
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, model_input_names=inputs, **SPECIAL
    )


def encoder_of(family, **options):
    """No gain is 1 and no bias is 0, as those would hide mistakes."""
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
    sizes |= {"intermediate_size": 48, "max_position_embeddings": 130, "initializer_range": 0.25}
    sizes |= DEBERTA_V3 if family == "deberta-v2" else {}
    sizes |= {"vocab_size": len(tokenizer_of(family)), "pad_token_id": 1} | options
    if family == "deberta-v2":
        sizes["pooler_hidden_size"] = sizes["hidden_size"]
    config = transformers.AutoConfig.for_model(family, id2label=dict(enumerate(SCRAMBLED)), **sizes)
    transformers.logging.disable_progress_bar()
    torch.manual_seed(0)
    network = transformers.AutoModelForSequenceClassification.from_config(config).eval()
    with torch.no_grad():
        for name, weight in network.named_parameters():
            if name.endswith("bias"):
                weight.normal_(0.1, 0.2)
            elif "LayerNorm" in name:
                weight.uniform_(0.4, 1.8)
    return network.requires_grad_(False)


def save_encoder(folder, family, **options):
    encoder_of(family, **options).save_pretrained(folder)
    tokenizer_of(family).save_pretrained(folder)
    return folder
