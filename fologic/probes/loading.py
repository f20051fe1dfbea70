"""Loading a Hugging Face model by name or from a folder. No code or pickle in it is ever run."""

import os
from collections.abc import Sequence
from typing import Any

import torch

from fologic.compiler.runtime.devices import Device
from fologic.compiler.runtime.ranks import own_device
from fologic.data.files import PathLike
from fologic.errors import FologicError, require
from fologic.logic.classifier import LABELS
from fologic.probes.label_order import meaning, ordered_labels
from fologic.probes.model_folder import FORMAT
from fologic.probes.models import Model, TextToTextModel

_MOST_TOKENS = 8192  # for networks with relative positions, which state no limit


def load_model(
    name: PathLike,
    labels: Sequence[str],
    *,
    label_order: Sequence[str] | None = None,
    new_head: bool = False,
    template: str | None = None,
    bfloat16: bool = False,
    device: Device = None,
) -> Model:
    """A model that chooses among `labels`.

    A classifier's outputs are matched to `labels` by their names, unless `label_order` names them.
    With `new_head`, a network that has no head for these labels gets an untrained one. An
    encoder-decoder with no head writes the label as text. `template` makes one text of each pair.
    """
    require("transformers", extra="models")
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    name, labels, chosen = os.fspath(name), tuple(labels), own_device(device)

    config = _load(transformers.AutoConfig, name)
    saved = getattr(config, "fologic", {"format": FORMAT})
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise FologicError(f"{name} was saved by another version of fologic")
    template = _checked_template(template or saved.get("template"))

    has_head = any("SequenceClassification" in kind for kind in config.architectures or ())
    writes = config.is_encoder_decoder and not has_head
    if writes:
        network = _network(transformers.AutoModelForSeq2SeqLM, name, config, new_head=False)
    else:
        _name_outputs(config, name, labels, label_order, has_head=has_head, new_head=new_head)
        kind = transformers.AutoModelForSequenceClassification
        network = _network(kind, name, config, new_head=new_head)

    tokenizer = _tokenizer(transformers.AutoTokenizer, name, network.config)
    return (TextToTextModel if writes else Model)(
        network.to(chosen), tokenizer, labels, _max_tokens(network), template, bfloat16
    )


def load_nli_model(name: PathLike, **options: Any) -> Model:
    """As `load_model`, for the three labels of NLI."""
    model = load_model(name, LABELS, **options)
    if isinstance(model, TextToTextModel) and model.template is None:
        raise FologicError(
            f"{name} is not a three-way classifier; use one, or if this model writes NLI labels as "
            "text, give its prompt, as in --template 'mnli hypothesis: {hypothesis} premise: "
            "{premise}'"
        )
    return model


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


def _tokenizer(kind: Any, name: str, config: Any) -> Any:
    # XLNet classifies by its last position. On the left, pads would move other models' positions.
    side = "left" if getattr(config, "summary_type", None) == "last" else "right"
    tokenizer = _load(kind, name, padding_side=side)
    if len(tokenizer) <= len(tokenizer.all_special_tokens) + 1:
        raise FologicError(f"{name} has no tokenizer; save one there with save_pretrained")
    if tokenizer.pad_token is None:  # GPT-style models
        tokenizer.pad_token = tokenizer.eos_token
    if config.pad_token_id is None:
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


def _checked_template(template: str | None) -> str | None:
    if template is not None:
        rest = str(template).replace("{premise}", "", 1).replace("{hypothesis}", "", 1)
        if not isinstance(template, str) or "{hypothesis}" not in template or {*"{}"} & {*rest}:
            raise FologicError(
                f"the template {template!r} should have {{premise}} and {{hypothesis}}, "
                "once each, and no other braces"
            )
    return template


def _max_tokens(network: Any) -> int:
    limit = getattr(network.config, "max_position_embeddings", -1)
    if limit < 0:
        return _MOST_TOKENS
    # RoBERTa numbers its positions from after the padding index.
    embeddings = getattr(network.base_model, "embeddings", None)
    reserved = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
    return limit if reserved is None else limit - reserved - 1
