"""Theorem 1 on a data set, with a pretrained T: run T and T′ at each depth, and compare."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Unpack

import torch
from torch import Tensor

from fologic.compiler.graft.construction import MAX_ADDED_LAYERS
from fologic.compiler.runtime.devices import Device
from fologic.data.files import PathLike
from fologic.errors import FologicError, check_integer
from fologic.logic.classifier import LABELS, flipped
from fologic.nli.given_rows import open_rows
from fologic.nli.prefixes import COMMON_WORDINGS, DEFAULT_PREFIXES, check_depth, checked_texts
from fologic.nli.records import ReadOptions, Row
from fologic.probes.graft.drawing import DrawnRow, PlainRows
from fologic.probes.graft.grafted import TOLERANCE, Negated, Pretrained, logit_errors
from fologic.probes.graft.report import ModelDepth, ModelReport, WrongRow
from fologic.probes.models import LoadedModel
from fologic.progress import progress

# Products of a weight and a token that take a few minutes, and rows that do in a tiny model.
_PRODUCTS = {"cpu": 1e13, "cuda": 2e15}
_MOST_ROWS = {"cpu": 1000, "cuda": 10_000}
_BLOCK_TOKENS = {"cpu": 2048, "cuda": 1 << 17}  # between two reports of progress
_BLOCK_ROWS = {"cpu": 256, "cuda": 1 << 14}


def check_model(
    data: PathLike | Iterable[Row],
    model: PathLike,
    *,
    depth: int = 8,
    rows: int | None = None,
    deepest: int = 0,
    prefixes: Sequence[str] | None = None,
    label_order: Sequence[str] | None = None,
    device: Device = None,
    seed: int = 0,
    **read_options: Unpack[ReadOptions],
) -> ModelReport:
    """Check that T′ on each negated row has T's logits on the plain tokens, swapped at odd depth.

    `rows` are drawn at random; by default, as many as take a few minutes. The first `deepest` of
    them are also run with as many prefixes as fit.
    """
    check_depth(depth)
    check_integer("deepest", deepest)
    check_integer("seed", seed)
    if rows is not None:
        check_integer("rows", rows, 1)
    wordings = DEFAULT_PREFIXES if prefixes is None else checked_texts(prefixes)
    given, layout = open_rows(data, read_options)
    plain = PlainRows(given, COMMON_WORDINGS if prefixes is None else wordings)
    with progress("Loading T and building T′", 2) as advance:
        t = Pretrained.load(model, None if prefixes is None else wordings, label_order, device)
        most = max(depth, t.model.max_tokens)
        drawn, too_long = _choose(t, plain.draw(wordings, most, seed), depth, rows)
        advance(1)
        t_prime = t.graft()

    batches = [[one.at(level) for one in drawn] for level in range(depth + 1)]
    if deepest:
        batches.append([t.deepest(one.at(most)) for one in drawn[:deepest]])
    expected = _expected(t, [row for batch in batches for row in batch])
    with progress("Checking rows", len(expected)) as advance:
        outcomes = [
            _outcome(batch, drawn, wanted, *_scores([t.model, t_prime], batch, advance))
            for batch, wanted in zip(batches, expected.split([*map(len, batches)]), strict=True)
        ]

    results = [result for result, _ in outcomes]
    counterexample = next((wrong for _, wrong in outcomes if wrong), None)
    errors = [result.logit_error for result in results if result.logit_error is not None]
    return ModelReport(
        holds=counterexample is None,
        model=os.fspath(model),
        device=str(t.model.device),
        layers=t_prime.network.config.num_hidden_layers,
        base_layers=t.model.network.config.num_hidden_layers,
        rows=len(drawn),
        labelled_rows=len(plain.rows),
        skipped=plain.left_out["skipped"],
        not_entailed=plain.left_out["not_entailed"],
        already_negated=plain.left_out["already_negated"],
        too_long=too_long,
        tolerance=TOLERANCE,
        logit_error=max(errors) if len(errors) == len(results) else None,
        depths=results[: depth + 1],
        deepest=results[-1] if deepest else None,
        counterexample=counterexample,
        layout=layout,
    )


def _choose(
    t: Pretrained, candidates: Iterable[DrawnRow], depth: int, rows: int | None
) -> tuple[list[DrawnRow], int]:
    """The first rows that fit at this depth, and how many were passed over as too long."""
    config, device = t.model.network.config, t.model.device.type
    a_layer = config.hidden_size * (4 * config.hidden_size + 2 * config.intermediate_size)
    a_token = a_layer * (2 * config.num_hidden_layers + MAX_ADDED_LAYERS)  # in T and in T′
    chosen, too_long, products = [], 0, 0
    for one in candidates:
        if not t.fits(one.at(depth)):
            too_long += 1
            continue
        chosen.append(one)
        products += a_token * t.model.lengths([one.at(depth // 2).pair])[0] * (depth + 1)
        if len(chosen) == (rows or _MOST_ROWS[device]) or (
            not rows and products > _PRODUCTS[device]
        ):
            break
    if not chosen:
        raise FologicError(f"no row fits in {t.model.max_tokens:,} tokens at depth {depth}")
    return chosen, too_long


def _expected(t: Pretrained, rows: list[Negated]) -> Tensor:
    """In blocks that keep a row's depths together, since T runs once for all that read alike."""
    plain = [(len(row.premise + row.rest), row.premise, row.rest) for row in rows]
    order = torch.tensor(sorted(range(len(rows)), key=plain.__getitem__))
    expected = torch.empty(len(rows), len(LABELS))
    with progress("Running T on the plain rows", len(rows)) as advance:
        for block in order.split(_BLOCK_ROWS[t.model.device.type]):
            expected[block] = t.expected([rows[n] for n in block])
            advance(len(block))
    return expected


def _scores(
    models: list[LoadedModel], rows: list[Negated], advance: Callable[[int], None]
) -> Tensor:
    """`[model, row, label]`, in blocks of rows of like lengths."""
    lengths = torch.tensor(models[0].lengths([row.pair for row in rows]))
    scores = torch.empty(len(models), len(rows), len(LABELS))
    size = max(1, _BLOCK_TOKENS[models[0].device.type] // int(lengths.median()))
    for block in lengths.argsort(stable=True).split(size):
        pairs = [rows[n].pair for n in block]
        scores[:, block] = torch.stack([model.scores(pairs) for model in models])
        advance(len(block))
    return scores


def _outcome(
    rows: list[Negated], drawn: list[DrawnRow], expected: Tensor, base: Tensor, found: Tensor
) -> tuple[ModelDepth, WrongRow | None]:
    """The figures for one depth, and its worst row if that is outside the tolerance."""
    depths = torch.tensor([len(row.prefixes) for row in rows])
    gold = flipped(torch.tensor([one.gold.label for one in drawn[: len(rows)]]), depths)
    errors = logit_errors(found, expected)
    worst, wrong = int(errors.argmax()), errors > TOLERANCE
    error = float(errors[worst]) if errors[worst].isfinite() else None
    differs = _labels(found) != _labels(expected)
    result = ModelDepth(
        depth=int(depths.max()),
        rows=len(rows),
        base_accuracy=int((_labels(base) == gold).sum()) / len(rows),
        accuracy=int((_labels(found) == gold).sum()) / len(rows),
        disagreements=int((differs & wrong).sum()),
        near_ties=int((differs & ~wrong).sum()),
        logit_error=error,
    )
    if not wrong.any():
        return result, None
    wanted, given = (
        [name for n, name in enumerate(LABELS) if n == _labels(logits)[worst]]
        for logits in (expected, found)
    )
    where = drawn[worst].line, int(depths[worst]), *rows[worst].pair
    return result, WrongRow(*where, wanted, given, error)


def _labels(logits: Tensor) -> Tensor:
    """-1 where a logit is NaN."""
    return torch.where(logits.isnan().any(1), -1, logits.argmax(1))
