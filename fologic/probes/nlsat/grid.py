"""The slides' tables for several models, training sets and seeds."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from fologic.probes.grid import Grid, run_grid
from fologic.probes.grid_results import BESIDE, UNTRAINED, Measured, Run, every_run
from fologic.probes.nlsat.labelled import read_alike
from fologic.probes.nlsat.probing import probe
from fologic.probes.nlsat.training import train
from fologic.probes.predictions import one_answer_remark


def nlsat_grid(
    files: Sequence[Path],
    folder: Path,
    settings: dict[str, Any],
    *,
    models: Sequence[str],
    beside: Sequence[str],
    trainings: Sequence[Path],
    dev: Path | None,
    seeds: Sequence[int],
    rows: int | None,
    **loading: Any,
) -> Grid:
    """Train each model on each of `trainings`, if there are any, and score it on `files`."""
    read_alike([*files, *trainings])  # a bad file is refused before the first training
    hardware = {name: loading[name] for name in ("bfloat16", "device")}

    def measure(run: Run, own: Path) -> Iterator[Measured]:
        if run.training in (UNTRAINED, BESIDE):
            report = probe(files, run.model, rows=rows, seed=run.seed, **loading)
        else:
            train(run.training, run.model, own, dev=dev, seed=run.seed, **hardware, **settings)
            report = probe(files, own, rows=rows, seed=run.seed, **hardware)
        remark = one_answer_remark(report["one_answer"])
        groups: dict[str, list[Any]] = {}
        for group in report["groups"]:
            if group["accuracy"] is not None:
                groups.setdefault(f"{group['fragment']}, {group['sampling']}", []).append(group)
        for series, sizes in groups.items():
            for g in sizes:
                yield Measured("accuracy", series, g["variables"], g["accuracy"], g["rows"], remark)
            correct, total = (sum(g[key] for g in sizes) for key in ("correct", "rows"))
            yield Measured("accuracy on all sizes", series, None, correct / total, total, remark)

    return run_grid(
        folder,
        every_run(models, [*map(str, trainings)] or [UNTRAINED], beside, seeds),
        measure,
        axis="variables",
        inputs=[*files, dev, loading.get("examples")],
        options=(files, dev, rows, sorted(settings.items()), sorted(loading.items())),
    )
