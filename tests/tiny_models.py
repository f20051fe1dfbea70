"""Untrained models, built on the spot, that are small enough to train within a test."""

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

SPECIAL = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
SCRAMBLED = ("CONTRADICTION", "ENTAILMENT", "NEUTRAL")


def tokenizer_for(texts):
    """Byte-level BPE, in which case and a leading space change a word's tokens, as in RoBERTa."""
    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        vocab_size=2000,
        special_tokens=list(SPECIAL.values()),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    bpe.train_from_iterator(texts, trainer)
    bpe.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return transformers.PreTrainedTokenizerFast(tokenizer_object=bpe, **SPECIAL)


def save_roberta(folder, texts, labels=SCRAMBLED, **sizes):
    """With no `labels`, an encoder with no head."""
    tokenizer = tokenizer_for(texts)
    small = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    small |= {"intermediate_size": 64, "max_position_embeddings": 258, "initializer_range": 0.3}
    config = transformers.RobertaConfig(vocab_size=len(tokenizer), **small | sizes)
    torch.manual_seed(0)
    if labels:
        config.id2label = dict(enumerate(labels))
    kind = transformers.RobertaForSequenceClassification if labels else transformers.RobertaModel
    return _save(folder, kind(config), tokenizer)


def save_classifier(folder, texts, kind, **sizes):
    """A three-way classifier of any `model_type`."""
    tokenizer = tokenizer_for(texts)
    shared = {"vocab_size": len(tokenizer), "pad_token_id": 1, "initializer_range": 0.3}
    config = transformers.AutoConfig.for_model(kind, **shared | sizes)
    config.id2label = dict(enumerate(SCRAMBLED))
    torch.manual_seed(0)
    network = transformers.AutoModelForSequenceClassification.from_config(config)
    return _save(folder, network, tokenizer)


def save_t5(folder, texts):
    tokenizer = tokenizer_for(texts)
    sizes = {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 1, "num_heads": 2}
    ids = {"pad_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 1}
    config = transformers.T5Config(vocab_size=len(tokenizer), dropout_rate=0.0, **sizes, **ids)
    torch.manual_seed(0)
    return _save(folder, transformers.T5ForConditionalGeneration(config), tokenizer)


def save_decoder(folder, texts, kind="llama", *, chat=False):
    tokenizer = tokenizer_for(texts)
    tokenizer.backend_tokenizer.post_processor = processors.TemplateProcessing(
        "<s> $A", special_tokens=[("<s>", 0)]
    )
    if chat:
        turns = "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>{% endfor %}"
        tokenizer.chat_template = turns + "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= {"intermediate_size": 64, "max_position_embeddings": 512, "initializer_range": 0.1}
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **sizes)
    torch.manual_seed(0)
    return _save(folder, transformers.AutoModelForCausalLM.from_config(config), tokenizer)


def _save(folder, network, tokenizer):
    transformers.logging.disable_progress_bar()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
