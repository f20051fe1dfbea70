"""Writing T′ as a Hugging Face checkpoint, which is kept only if it agrees with T."""

import json
import os
import random
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from shutil import copymode

from safetensors import SafetensorError

from fologic.compiler.runtime.devices import Device
from fologic.data.files import PathLike, read_text, replacing
from fologic.data.guard import FolderKind, check_folder
from fologic.errors import FologicError
from fologic.nli.prefixes import PrefixMatcher
from fologic.probes.graft.grafted import CONFIG_KEY, TOLERANCE, Negated, Pretrained, logit_errors
from fologic.probes.loading import load_config, load_nli_model
from fologic.probes.models import LoadedModel
from fologic.progress import progress

_CARD = "README.md"
_CARD_TAG = "- fologic-graft"
_SMALL_DEPTHS = 6
_PAIRS = (
    ("A man is playing a guitar on a stage.", "a man is asleep."),
    ("Two dogs run through the snow.", "some animals are outside."),
    ("A woman reads.", "a woman reads a letter from her son."),
)


def _is_ours(folder: Path) -> bool:
    # The config alone would not do: transformers copies its keys into any model trained from it.
    config = json.loads(read_text(folder / "config.json"))
    return _CARD_TAG in read_text(folder / _CARD).splitlines() and CONFIG_KEY in config


GRAFT = FolderKind("a graft", ("config.json", "model.safetensors", _CARD), _is_ours)


@dataclass(frozen=True)
class Graft:
    """What was written, and what its check found."""

    model: str
    output: str
    prefixes: tuple[str, ...]
    layers: int
    base_layers: int
    width: int
    base_width: int
    parameters: int
    base_parameters: int
    max_tokens: int
    checked_rows: int
    checked_depth: int
    logit_error: float


def graft(
    model: PathLike,
    output: PathLike,
    *,
    prefixes: Sequence[str] | None = None,
    label_order: Sequence[str] | None = None,
    device: Device = None,
) -> Graft:
    """Write T′ for the model with this name or folder, with its tokenizer and a model card.

    With no `prefixes` it cancels the common wordings. `label_order` says what T's outputs mean,
    if their names do not. The check against T runs on `device`.
    """
    check_folder(output, GRAFT)
    with progress("Loading, building and checking", 3) as advance:
        t = Pretrained.load(model, prefixes, label_order, device)
        advance(1)
        with replacing(output, GRAFT) as scratch:
            _save(t, scratch, None if label_order else load_config(model).id2label)
            advance(1)
            written = load_nli_model(scratch, label_order=label_order, device=device)
            rows = _check_rows(t)
            error = _checked_error(t, written, rows)
            before, after = t.model.network, written.network
            result = Graft(
                # A folder's path is the user's own, and the card may be published.
                model=Path(model).resolve().name if os.path.isdir(model) else os.fspath(model),
                output=os.fspath(output),
                prefixes=t.spelling.wordings,
                layers=after.config.num_hidden_layers,
                base_layers=before.config.num_hidden_layers,
                width=after.config.hidden_size,
                base_width=before.config.hidden_size,
                parameters=after.num_parameters(),
                base_parameters=before.num_parameters(),
                max_tokens=written.max_tokens,
                checked_rows=len(rows),
                checked_depth=max(len(row.prefixes) for row in rows),
                logit_error=error,
            )
            (scratch / _CARD).write_text(_card(result), encoding="utf-8")
            copymode(scratch / _CARD, scratch / "model.safetensors")  # it ignores the umask
    return result


def _save(t: Pretrained, folder: Path, own_labels: dict[int, str] | None) -> None:
    network = t.graft().network
    network.config.update({CONFIG_KEY: {"prefixes": t.spelling.wordings}})
    if own_labels:
        label2id = {name: number for number, name in own_labels.items()}
        network.config.update({"id2label": own_labels, "label2id": label2id})
    try:
        network.save_pretrained(folder)
    except SafetensorError as error:  # such as a full disk
        raise FologicError(f"cannot write the graft's weights: {error}") from None
    t.model.tokenizer.save_pretrained(folder)


def _check_rows(t: Pretrained) -> list[Negated]:
    """Every wording, at small depths; the greatest depth; and prefixes that must be left alone."""
    chance, wordings = random.Random(0), t.spelling.wordings
    spelled = sorted({prefix.text for prefix in t.spelling.prefixes.values()})
    (premise, rest), one = _PAIRS[0], min(spelled, key=len)
    deep = chance.choices(spelled, k=t.model.max_tokens)
    rows = [
        Negated(f"{one} {premise}", (), rest),
        Negated(premise, (one,), f"{rest} {one} {rest}"),
        Negated(premise, (one, one), ""),
        Negated(premise, tuple(deep), rest),
        *(Negated(premise, tuple(wordings[n : n + 3]), rest) for n in range(0, len(wordings), 3)),
    ]
    for depth in range(_SMALL_DEPTHS):
        premise, rest = _PAIRS[depth % len(_PAIRS)]
        rows.append(Negated(premise, tuple(chance.choices(spelled, k=depth)), rest))
    rows += [Negated("a", (one,) * depth, "") for depth in (0, 1)]  # for very few positions
    matcher = PrefixMatcher(spelled)
    return [row for row in map(t.deepest, rows) if t.fits(row) and not matcher.starts(row.rest)]


def _checked_error(t: Pretrained, written: LoadedModel, rows: list[Negated]) -> float:
    errors = logit_errors(written.scores([row.pair for row in rows]), t.expected(rows))
    if errors.max() > TOLERANCE:
        worst = rows[int(errors.argmax())]
        raise FologicError(
            f"the graft fails its check, so it is not kept: a logit is off by {errors.max():.3g}, "
            f"and may be by {TOLERANCE}, for the hypothesis {worst.pair[1]!r:.120}"
        )
    return float(errors.max())


def _card(result: Graft) -> str:
    # Indented and quoted, a user's text is code to Markdown, whatever it holds.
    def quoted(texts: Sequence[str]) -> str:
        return "\n".join(f"    {json.dumps(text, ensure_ascii=False)}" for text in texts)

    template = files(__package__).joinpath("card.txt").read_text(encoding="utf-8")
    texts = {"model": quoted([result.model]), "prefixes": quoted(result.prefixes)}
    return template.format_map(vars(result) | texts | {"tag": _CARD_TAG})
