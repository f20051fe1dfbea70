"""Experiments 1 and 2: fine-tune on negated rows, then try deeper negation and a new prefix."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from fologic.compiler.runtime import ranks
from fologic.data.guard import check_folder, check_output
from fologic.probes.loading import load_nli_model
from fologic.probes.model_folder import FINE_TUNED
from fologic.probes.negation.challenge import challenge_set, check_depth
from fologic.probes.negation.pairs import GoldPair, Pair
from fologic.probes.negation.pool import Pool, Source
from fologic.probes.negation.probe import Curves, accuracy_curves, fitting
from fologic.probes.training_settings import Settings

# The sizes of the paper's sets.
TRAIN_ROWS = 9999
HELD_OUT_ROWS = 4998


class InoculationSets(NamedTuple):
    """No premise is in two of the three sets."""

    train: list[GoldPair]
    dev: list[GoldPair]  # plain rows, as the paper stops on the original dev set
    test: list[GoldPair]
    test_pool: Pool
    sources: dict[str, Pool]


class Inoculation(NamedTuple):
    device: str
    sets: InoculationSets
    epochs: list[dict[str, float]]
    before: Curves
    after: Curves


def inoculate(
    source: Source,
    model: str,
    folder: Path,
    settings: Settings,
    *,
    dev: Path | None = None,
    depth: int,
    test_depth: int,
    prefixes: Sequence[str],
    unseen_prefixes: Sequence[str],
    rows: int | None = None,
    dev_rows: int | None = None,
    test_rows: int | None = None,
    **loading: Any,
) -> Inoculation | None:
    """Train a copy of `model` into `folder`, and test both. Under torchrun one process tests."""
    deepest, tested = max(depth, test_depth), [*dict.fromkeys([*prefixes, *unseen_prefixes])]
    predictions = folder / "predictions"
    check_depth(deepest)
    check_folder(folder, FINE_TUNED)
    check_output(predictions / "any")

    sources = [source, replace(source, path=dev)] if dev else [source]
    pools = [Pool.read(each, tested) for each in sources]
    plain = load_nli_model(model, **loading)
    sets = prepare(
        *(fitting(pool, plain, deepest, tested) for pool in pools),
        depth=depth,
        prefixes=prefixes,
        rows=rows,
        dev_rows=dev_rows,
        test_rows=test_rows,
        seed=settings.seed,
    )
    from fologic.probes.training import fine_tune  # once transformers is known to be there

    trained = replace(plain, network=deepcopy(plain.network))
    settings = replace(settings, group_by_length=True)  # the labels are balanced at each depth
    epochs = fine_tune(trained, _labelled(sets.train), _labelled(sets.dev), folder, settings)
    if ranks.rank() != 0:
        return None
    before, after = (
        accuracy_curves(each, sets.test_pool, sets.test, test_depth, tested, keep_in=predictions)
        for each in (plain, trained)
    )
    return Inoculation(str(plain.device), sets, epochs, before, after)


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
) -> InoculationSets:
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
    return InoculationSets(
        [*challenge_set(pool, depths, prefixes, size=rows, at_most=TRAIN_ROWS, seed=seed)],
        [*challenge_set(dev, [0], size=dev_rows, at_most=HELD_OUT_ROWS, seed=seed)],
        test.draw(test_rows, at_most=HELD_OUT_ROWS, seed=seed)[0],
        test,
        sources,
    )


def _labelled(rows: Sequence[GoldPair]) -> list[tuple[Pair, int]]:
    return [((row.premise, row.hypothesis), row.label) for row in rows]
