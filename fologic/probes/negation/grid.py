"""Experiments 1 to 3 for several models, depths of inoculation and seeds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fologic.probes.grid import Grid, run_grid
from fologic.probes.grid_results import BESIDE, UNTRAINED, Measured, Run, every_run
from fologic.probes.loading import load_nli_model
from fologic.probes.negation import inoculation
from fologic.probes.negation.inoculation import HELD_OUT_ROWS, Design
from fologic.probes.negation.pool import Source
from fologic.probes.negation.probe import Curves, accuracy_curves, fitting, one_plain_answer
from fologic.probes.negation.similarity import PHRASES, Similarities, similarities
from fologic.probes.predictions import one_answer_remark
from fologic.probes.training_settings import Settings


def negation_grid(
    source: Source,
    folder: Path,
    design: Design,
    settings: Settings,
    *,
    models: Sequence[str],
    beside: Sequence[str],
    depths: Sequence[int],
    seeds: Sequence[int],
    similarity_rows: int,
    **loading: Any,
) -> Grid:
    """For one seed, every run is tested on the same rows, of those that fit its model."""
    trainings = {f"depths 1 to {n}" if n > 1 else "depth 1": n for n in sorted(depths) if n}
    design = design._replace(test_depth=max(design.test_depth, *depths))
    pools = inoculation.read_pools(source, design)

    def measure(run: Run, own: Path) -> Iterator[Measured]:
        # In bfloat16 a graft would give NaN.
        options = {**loading, "bfloat16": False} if run.training == BESIDE else loading
        model = load_nli_model(run.model, read_options=source.read_options, **options)
        if trainings:
            depth = trainings.get(run.training, 1)
            sets = inoculation.draw_sets(pools, model, design._replace(depth=depth), seed=run.seed)
            pool, rows = sets.test_pool, sets.test
        else:  # nothing is trained, so nothing need be held out
            pool = fitting(pools[-1], model, design.deepest, design.tested)
            [rows] = pool.draw(design.test_rows, at_most=HELD_OUT_ROWS, seed=run.seed)
        if run.training in trainings:
            inoculation.train(model, sets, own, replace(settings, seed=run.seed))
        kept = own / inoculation.PREDICTIONS
        yield from _accuracies(
            accuracy_curves(model, pool, rows, design.deepest, design.tested, keep_in=kept)
        )
        if similarity_rows and len(design.tested) > 1 and run.training != BESIDE:
            [rows] = pool.draw(at_most=similarity_rows, seed=run.seed)
            pair = design.tested[0], design.tested[-1]
            found = similarities(model, pool, rows, design.deepest, pair, PHRASES)
            yield from _similarities(found, len(rows))

    return run_grid(
        folder,
        every_run(models, [UNTRAINED, *trainings], beside, seeds),
        measure,
        axis="depth",
        inputs=[source.path, design.dev, loading.get("examples")],
        options=(
            source,
            design,
            settings,
            bool(trainings),
            similarity_rows,
            sorted(loading.items()),
        ),
    )


def _accuracies(curves: Curves) -> Iterator[Measured]:
    remark = one_answer_remark(one_plain_answer(curves))
    for prefix, points in curves.items():
        for point in points:
            scores = {"accuracy": point.bare.overall, "mixed-depth accuracy": point.mixed}
            for name, score in scores.items():
                yield Measured(name, prefix.strip(), point.depth, score.value, score.total, remark)


def _similarities(found: Similarities, rows: int) -> Iterator[Measured]:
    for pairing, curve in found.curves.items():
        for m, cosine in curve.items():
            yield Measured("similarity", f"Figure {pairing.figure}: {pairing}", m, cosine, rows)
    yield Measured("similarity", " ~ ".join(PHRASES), None, found.phrases, 1)
