"""Experiments 1 and 2: fine-tune on negated rows, then try deeper negation and a new prefix."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from fologic.nli.records import Row
from fologic.probes.models import Model
from fologic.probes.negation.challenge import Negated, Pool
from fologic.probes.negation.front_end import Pair
from fologic.probes.negation.probe import Curves, probe

# The sizes of the paper's sets.
TRAIN_ROWS = 9999
HELD_OUT_ROWS = 4998


class Data(NamedTuple):
    """No premise is in two of the three sets."""

    train: list[Negated]
    dev: list[Negated]  # plain rows, as the paper stops on the original dev set
    test: list[Row]
    test_pool: Pool
    sources: dict[str, Pool]


class Inoculation(NamedTuple):
    epochs: list[dict[str, float]]
    before: Curves
    after: Curves


def prepare(
    pool: Pool,
    held_out: Pool | None = None,
    *,
    depth: int,
    prefixes: Sequence[str],
    rows: int | None = None,
    dev_rows: int | None = None,
    test_rows: int | None = None,
    seed: int = 0,
) -> Data:
    """Draw dev and test rows from halves of `held_out`, or else from a fifth of `pool` each."""
    sources = {"data": pool}
    if held_out is None:
        pool, dev, test = pool.split({"train": 3, "dev": 1, "test": 1}, seed=seed)
    else:
        premises = {row.premise for row in pool.rows}
        seen = [row for row in held_out.rows if row.premise in premises]
        sources["dev"] = held_out = held_out.without(seen, "premise_in_training")
        dev, test = held_out.split({"dev": 1, "test": 1}, seed=seed)
    depths = range(1, depth + 1)
    return Data(
        [*pool.challenge_set(depths, prefixes, size=rows, at_most=TRAIN_ROWS, seed=seed)],
        [*dev.challenge_set([0], size=dev_rows, at_most=HELD_OUT_ROWS, seed=seed)],
        test.draw(test_rows, at_most=HELD_OUT_ROWS, seed=seed)[0],
        test,
        sources,
    )


def inoculate(
    model: Model,
    data: Data,
    test_depth: int,
    test_prefixes: Sequence[str],
    folder: Path,
    **settings: Any,
) -> Inoculation | None:
    """Train a copy of `model` into `folder`, and test both. Under torchrun one process tests."""
    from fologic.probes.training import Settings, fine_tune, is_first_process

    trained = replace(model, network=deepcopy(model.network))
    chosen = Settings(group_by_length=True, **settings)  # the labels are balanced at each depth
    epochs = fine_tune(trained, _examples(data.train), _examples(data.dev), folder, chosen)
    if not is_first_process():
        return None
    before, after = (
        probe(
            m, data.test_pool, data.test, test_depth, test_prefixes, keep_in=folder / "predictions"
        )
        for m in (model, trained)
    )
    return Inoculation(epochs, before, after)


def _examples(rows: Sequence[Negated]) -> list[tuple[Pair, int]]:
    return [((row.premise, row.hypothesis), row.label) for row in rows]
