"""Loading a Hugging Face model by name or from a folder. No code or pickle in it is ever run."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from fologic.compiler.runtime.devices import Device
from fologic.compiler.runtime.ranks import own_device
from fologic.data.files import PathLike
from fologic.errors import FologicError, LimitError, require
from fologic.logic.classifier import LABELS
from fologic.nli.records import ReadOptions, read_rows
from fologic.probes.asked import DecoderModel, TextToTextModel
from fologic.probes.label_order import meaning, ordered_labels
from fologic.probes.model_folder import FORMAT
from fologic.probes.models import LoadedModel
from fologic.probes.questions import NLI, LabelledText, Task, checked_answers, checked_template

_MOST_TOKENS = 8192  # for networks with relative positions, which state no limit


def load_model(
    name: PathLike,
    labels: Sequence[str],
    *,
    task: Task = NLI,
    label_order: Sequence[str] | None = None,
    new_head: bool = False,
    template: str | None = None,
    answers: Sequence[str] | None = None,
    examples: Sequence[LabelledText] = (),
    bfloat16: bool = False,
    device: Device = None,
) -> LoadedModel:
    """A model that chooses among `labels`.

    A classifier's outputs are matched to `labels` by their names, unless `label_order` names them.
    With `new_head`, a network that has no head for these labels gets an untrained one. A language
    model is asked the task's question, unless `template` and `answers` give another.
    """
    require("transformers", extra="models")
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    name, labels, chosen = os.fspath(name), tuple(labels), own_device(device)

    config = load_config(name)
    saved = getattr(config, "fologic", {"format": FORMAT})
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise FologicError(f"{name} was saved by another version of fologic")
    if "template" in saved and saved.get("labels", [*labels]) == [*labels]:  # as it was trained
        template = template or saved["template"] or task.joined
        answers = answers or saved.get("answers")

    has_head = any("SequenceClassification" in kind for kind in config.architectures or ())
    auto: Any
    kind, auto, question = LoadedModel, transformers.AutoModelForSequenceClassification, None
    if config.is_encoder_decoder and not has_head:
        kind, auto, question = (
            TextToTextModel,
            transformers.AutoModelForSeq2SeqLM,
            task.text_to_text,
        )
    elif _is_decoder(config) and not has_head and not new_head:
        kind, auto, question = DecoderModel, transformers.AutoModelForCausalLM, task.decoder
    else:
        _name_outputs(config, name, labels, label_order, has_head=has_head, new_head=new_head)

    if question is None and (answers or examples):
        raise FologicError(f"{name} is a classifier, so it takes no answer words or examples")
    if question and label_order:
        raise FologicError(f"{name} answers in words; give --answers, and no --label-order")
    is_default = template is None
    if question:
        words = answers or (question.answers if is_default else labels)
        template, answers = template or question.template, checked_answers(words, labels)
    if template := template or task.joined:
        template = checked_template(template, task.fields)

    network = _network(auto, name, config, new_head=new_head and kind is LoadedModel).to(chosen)
    tokenizer = _tokenizer(name, network.config, pads_left=kind is DecoderModel)
    if kind is DecoderModel and is_default and not tokenizer.chat_template:
        template = f"{template}\nAnswer:"
    asking = task.fields, tuple(answers or ()), tuple(examples)
    model = kind(network, tokenizer, labels, _max_tokens(network), template, bfloat16, *asking)
    if examples and (length := model.lengths([("",) * len(task.fields)])[0]) > model.max_tokens:
        raise LimitError(
            f"{name} reads {model.max_tokens:,} tokens, and the {len(examples):,} examples take "
            f"{length:,}; give fewer"
        )
    if kind is DecoderModel:  # the answer needs room too
        room = max(len(model.target(label)) for label in range(len(labels)))
        return replace(model, max_tokens=model.max_tokens - room)
    return model


def load_nli_model(
    name: PathLike,
    *,
    examples: PathLike | None = None,
    read_options: ReadOptions | None = None,
    **options: Any,
) -> LoadedModel:
    """As `load_model`, for the three labels of NLI.

    `examples` is a file of rows. It has columns of its own, since `negate` may have drawn it, but
    its numbers and its language are those of the data, which has these `read_options`.
    """
    like_the_data: ReadOptions = {**(read_options or {}), "columns": None}
    rows = [] if examples is None else read_rows(examples, **like_the_data)
    shots = [((row.premise, row.hypothesis), row.label) for row in rows if row.label is not None]
    if examples is not None and not shots:
        raise FologicError(f"{examples} has no labelled row to show as an example")
    return load_model(name, LABELS, examples=shots, **options)


def _is_decoder(config: Any) -> bool:
    endings = "ForCausalLM", "LMHeadModel", "ForConditionalGeneration"
    return any(kind.endswith(endings) for kind in config.architectures or ())


def _load(kind: Any, name: str, **options: Any) -> Any:
    try:
        return kind.from_pretrained(name, trust_remote_code=False, **options)
    except MemoryError:
        raise
    except Exception as error:  # the hub, safetensors and tokenizers each raise their own kinds
        cause = str(error).strip().partition("\n")[0]
        raise FologicError(
            f"cannot load the model {name}: give the name of a Hugging Face model that you can "
            "reach, such as facebook/bart-large-mnli, or a folder with a config.json, a tokenizer "
            f"and safetensors weights ({cause})"
        ) from None


def load_config(name: PathLike) -> Any:
    """A model's config as it was saved, without its weights."""
    require("transformers", extra="models")
    from transformers import AutoConfig

    return _load(AutoConfig, os.fspath(name))


def _network(kind: Any, name: str, config: Any, *, new_head: bool) -> Any:
    config.use_cache = False
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)  # a new head is the same each time
        network, found = _load(
            kind,
            name,
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            output_loading_info=True,
            ignore_mismatched_sizes=new_head,
        )
    if found["missing_keys"] and not new_head:
        raise FologicError(
            f"{name} has no weights for {min(found['missing_keys'])}; use a fine-tuned model"
        )
    return network


def _tokenizer(name: str, config: Any, *, pads_left: bool) -> Any:
    from transformers import AutoTokenizer

    # XLNet classifies by its last position. On the left, pads would move other models' positions.
    side = "left" if pads_left or getattr(config, "summary_type", None) == "last" else "right"
    tokenizer = _load(AutoTokenizer, name, padding_side=side)
    if len(tokenizer) <= len(tokenizer.all_special_tokens) + 1:
        raise FologicError(f"{name} has no tokenizer; save one there with save_pretrained")
    if tokenizer.pad_token is None:  # GPT-style models
        tokenizer.pad_token = tokenizer.eos_token
    if getattr(config, "pad_token_id", None) is None:
        config.pad_token_id = tokenizer.pad_token_id
    return tokenizer


def _name_outputs(
    config: Any,
    name: str,
    labels: tuple[str, ...],
    order: Sequence[str] | None,
    *,
    has_head: bool,
    new_head: bool,
) -> None:
    """Rename the outputs in `config` to `labels`, in the model's own order."""
    names = [str(config.id2label[output]) for output in sorted(config.id2label)]
    fits = has_head and len(names) == len(labels)
    if not fits and not new_head:
        found = f"its labels are {', '.join(names[:9])}" if has_head else "it has no head"
        raise FologicError(
            f"{name} is not a {len(labels)}-way classifier ({found}); "
            f"use a model fine-tuned to choose among {', '.join(labels)}"
        )
    outputs = ordered_labels(order, labels) if order else [meaning(word, labels) for word in names]
    if sorted(outputs) != sorted(labels):
        if not new_head:
            raise FologicError(
                f"{name} calls its outputs {', '.join(names)}; say what they mean, first to "
                f"last, as in --label-order {','.join(labels)}"
            )
        outputs = list(labels)
    config.id2label = dict(enumerate(outputs))
    config.label2id = {label: output for output, label in enumerate(outputs)}
    config.problem_type = "single_label_classification"


def _max_tokens(network: Any) -> int:
    limit = getattr(network.config.get_text_config(), "max_position_embeddings", -1)
    if limit < 0:
        return _MOST_TOKENS
    # RoBERTa numbers its positions from after the padding index.
    embeddings = getattr(network.base_model, "embeddings", None)
    reserved = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
    return limit if reserved is None else limit - reserved - 1
