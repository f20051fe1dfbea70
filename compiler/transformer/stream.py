"""The residual stream on one string, as labelled values and as a picture."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import torch
from torch import Tensor

from fologic.batch.strings import to_indices
from fologic.compiler.runtime.tokens import tokenized
from fologic.compiler.transformer.model import LabelledChannel, Transformer, expect_compiled
from fologic.data.files import PathLike
from fologic.data.plots import figure
from fologic.errors import LimitError
from fologic.logic.classifier import LABELS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_DRAWN_TOKENS = 200
MAX_DRAWN_POINTS = 24
_ROWS_A_PANEL = 16
_LABEL_CHARACTERS = 64
_CELL_INCHES = 0.3


class Snapshot(NamedTuple):
    """The channels in use at one point, with their values [channels, positions].

    Under a causal mask there is a column for CLS and for each token, with the label's value there.
    With no mask those columns hold each position's share of the labelled count, and after counting
    there is one column, for CLS.
    """

    name: str
    channels: list[LabelledChannel]
    values: Tensor


def residual_stream(model: Transformer, string: Sequence[str]) -> list[Snapshot]:
    """What the stock forward pass holds at each point where something is written."""
    expect_compiled(model)
    seen: list[Tensor] = []
    hooks = [model.encoder.register_forward_pre_hook(lambda _, given: seen.append(given[0]))]
    layer: Any
    for layer in model.encoder.layers:
        hooks.append(layer.norm2.register_forward_pre_hook(lambda _, given: seen.append(given[0])))
        hooks.append(layer.register_forward_hook(lambda _, given, output: seen.append(output)))
    try:
        model.logits([string], stock=True)
    finally:
        for hook in hooks:
            hook.remove()

    snapshots = []
    for point in sorted({channel.first for channel in model.channels}):
        live = model.channels_at(point)
        stream = seen[point][:, 0].detach().cpu().double()
        attended = torch.arange(1, len(stream) + 1)
        if not model.causal and point > 2 * model.counting_layer:
            stream, attended = stream[:1], attended[-1:]
        values = torch.stack([stream[:, c.slot] * c.scale * attended**c.averaged for c in live])
        snapshots.append(Snapshot(_name(point), live, values))
    return snapshots


def _name(point: int) -> str:
    part = "attention" if point % 2 else "feed-forward"
    return f"layer {(point - 1) // 2}, {part}" if point else "embedding"


def plot_stream(
    model: Transformer, string: Sequence[str], path: PathLike | None = None
) -> "Figure":
    """Draw a panel for each snapshot, with a row for each channel, and then the logits."""
    expect_compiled(model)
    [string] = tokenized([string], model.tokenizer)
    to_indices(model.alphabet, [string])  # refuses what is not a string
    if len(string) > MAX_DRAWN_TOKENS:
        raise LimitError(f"a picture takes at most {MAX_DRAWN_TOKENS} tokens, not {len(string):,}")
    snapshots = residual_stream(model, string)
    if len(snapshots) > MAX_DRAWN_POINTS:
        raise LimitError(f"a picture has at most {MAX_DRAWN_POINTS} panels, not {len(snapshots):,}")
    logits = model.logits([string]).flatten()
    panels = [_rows(snapshot) for snapshot in snapshots]
    if model.causal:
        names = LABELS if model.is_classifier else ["verdict"]
        verdicts = (model.prefix_logits([string]) > 0).view(len(string) + 1, -1).T.long()
        panels.append(
            ("read-out, on each prefix", dict(zip(names, verdicts.tolist(), strict=True)))
        )
    heights = [len(rows) for _, rows in panels]
    longest = max(len(label) for _, rows in panels for label in rows)
    across = max(6.4, 1 + 0.075 * longest + 1.4 * _CELL_INCHES * (len(string) + 1))
    with figure(path, (across, 1 + _CELL_INCHES * sum(h + 1.5 for h in heights))) as drawing:
        column = drawing.subplots(len(heights), 1, height_ratios=heights, squeeze=False)[:, 0]
        for axes, (title, rows) in zip(column, panels, strict=True):
            _draw(axes, title, rows, len(string) + 1)
        tokens = ["CLS", *(_shortened(token, 16) for token in string)]
        column[0].xaxis.tick_top()
        column[0].set_xticks(range(len(tokens)), tokens, rotation=90 * (max(map(len, tokens)) > 3))
        shown = ", ".join(f"{x:+.4g}" for x in logits.tolist())
        drawing.supxlabel(f"read-out: {shown}", fontsize="medium")
    return drawing


def _rows(snapshot: Snapshot) -> tuple[str, dict[str, list[int]]]:
    """A panel's title and labelled rows. If not all fit, those newest and not zero come first."""
    rows = list(zip(snapshot.channels, snapshot.values.round().long().tolist(), strict=True))
    rows.sort(key=lambda row: (not any(row[1]), -row[0].first))
    shown = sorted(rows[:_ROWS_A_PANEL])
    hidden = f" ({len(shown)} of {len(rows):,} channels)" if len(shown) < len(rows) else ""
    labelled = {f"{_shortened(c.label, _LABEL_CHARACTERS)}   [{c.slot}]": row for c, row in shown}
    return snapshot.name + hidden, labelled


def _draw(axes: Any, title: str, rows: dict[str, list[int]], columns: int) -> None:
    values = torch.tensor([*rows.values()])
    shades = values / values.abs().amax(1, keepdim=True).clamp(min=1)
    axes.imshow(shades.numpy(), cmap="RdBu", vmin=-2.5, vmax=2.5, aspect="auto")
    for y, numbers in enumerate(rows.values()):
        for x, number in enumerate(numbers):
            axes.text(x, y, number, ha="center", va="center", size=8, alpha=1 if number else 0.35)
    axes.set_yticks(range(len(rows)), [*rows], size=9)
    axes.set_title(title, loc="left", size=10)
    axes.set(xticks=[], xlim=(-0.5, columns - 0.5), frame_on=False)
    axes.tick_params(length=0)


def _shortened(text: str, most: int) -> str:
    text = text if text.isprintable() else repr(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"
