"""Experiments 1 and 2: fine-tune on negated rows, then try deeper negation and a new prefix."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from fologic.compiler.runtime import ranks
from fologic.data.guard import check_folder, check_output
from fologic.nli.prefixes import check_depth
from fologic.probes.loading import load_nli_model
from fologic.probes.model_folder import FINE_TUNED
from fologic.probes.models import LoadedModel
from fologic.probes.negation.challenge import challenge_set
from fologic.probes.negation.pairs import GoldPair, Pair
from fologic.probes.negation.pool import Pool, Source
from fologic.probes.negation.probe import Curves, accuracy_curves, fitting
from fologic.probes.training_settings import Settings

# The sizes of the paper's sets.
TRAIN_ROWS = 9999
HELD_OUT_ROWS = 4998

PREDICTIONS = "predictions"


class InoculationSets(NamedTuple):
    """No premise is in two of the three sets."""

    train: list[GoldPair]
    dev: list[GoldPair]  # plain rows, as the paper stops on the original dev set
    test: list[GoldPair]
    test_pool: Pool
    sources: dict[str, Pool]


class Design(NamedTuple):
    """What is trained on and what is tested. The fields are options of `fologic nli inoculate`."""

    test_depth: int
    prefixes: Sequence[str]
    unseen_prefixes: Sequence[str]
    depth: int = 1
    dev: Path | None = None
    rows: int | None = None
    dev_rows: int | None = None
    test_rows: int | None = None

    @property
    def tested(self) -> list[str]:
        return [*dict.fromkeys([*self.prefixes, *self.unseen_prefixes])]

    @property
    def deepest(self) -> int:
        return max(self.depth, self.test_depth)


class Inoculation(NamedTuple):
    device: str
    prompt: dict[str, Any] | None
    sets: InoculationSets
    epochs: list[dict[str, float]]
    before: Curves
    after: Curves


def inoculate(
    source: Source, model: str, folder: Path, design: Design, settings: Settings, **loading: Any
) -> Inoculation | None:
    """Train a copy of `model` into `folder`, and test both. Under torchrun one process tests."""
    check_folder(folder, FINE_TUNED)
    check_output(folder / PREDICTIONS / "any")
    pools = read_pools(source, design)
    plain = load_nli_model(model, read_options=source.read_options, **loading)
    sets = draw_sets(pools, plain, design, seed=settings.seed)
    trained = replace(plain, network=deepcopy(plain.network))
    epochs = train(trained, sets, folder, settings)
    if ranks.rank() != 0:
        return None
    tested = sets.test_pool, sets.test, design.deepest, design.tested
    before, after = (
        accuracy_curves(each, *tested, keep_in=folder / PREDICTIONS) for each in (plain, trained)
    )
    return Inoculation(str(plain.device), plain.prompt(), sets, epochs, before, after)


def read_pools(source: Source, design: Design) -> list[Pool]:
    check_depth(design.deepest)
    sources = [source, replace(source, path=design.dev)] if design.dev else [source]
    return [Pool.read(each, design.tested) for each in sources]


def train(
    model: LoadedModel, sets: InoculationSets, folder: Path, settings: Settings
) -> list[dict[str, float]]:
    from fologic.probes.training import fine_tune  # once transformers is known to be there

    settings = replace(settings, group_by_length=True)  # the labels are balanced at each depth
    return fine_tune(model, _labelled(sets.train), _labelled(sets.dev), folder, settings)


def draw_sets(
    pools: Sequence[Pool], model: LoadedModel, design: Design, *, seed: int
) -> InoculationSets:
    """Draw dev and test rows from halves of a second pool, or else from a fifth of the one each."""
    pool, *others = (fitting(each, model, design.deepest, design.tested) for each in pools)
    sources = {"data": pool}
    if others:
        premises = {row.premise for row in pool.rows}
        seen = [row for row in others[0].rows if row.premise in premises]
        sources["dev"] = others[0].without(seen, "premise_in_training")
        dev, test = sources["dev"].split({"dev": 1, "test": 1}, seed=seed)
    else:
        pool, dev, test = pool.split({"train": 3, "dev": 1, "test": 1}, seed=seed)
    depths, prefixes = range(1, design.depth + 1), design.prefixes
    return InoculationSets(
        [*challenge_set(pool, depths, prefixes, size=design.rows, at_most=TRAIN_ROWS, seed=seed)],
        [*challenge_set(dev, [0], size=design.dev_rows, at_most=HELD_OUT_ROWS, seed=seed)],
        test.draw(design.test_rows, at_most=HELD_OUT_ROWS, seed=seed)[0],
        test,
        sources,
    )


def _labelled(rows: Sequence[GoldPair]) -> list[tuple[Pair, int]]:
    return [((row.premise, row.hypothesis), row.label) for row in rows]
