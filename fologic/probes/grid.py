"""A grid of runs, for either paper: each model, after each training, with each seed."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

import msgspec

from fologic.compiler.runtime import ranks
from fologic.data.files import PathLike, can_be_read_twice, read_text, replacing, writing
from fologic.data.guard import FolderKind, check_folder
from fologic.data.writers import write_rows
from fologic.errors import FologicError, require
from fologic.probes.grid_figures import draw_figures
from fologic.probes.grid_results import BESIDE, Measured, Results, Run
from fologic.progress import progress

_RECORD = "grid.json"
_FORMAT = {"format": "fologic grid 1"}
_GRID = FolderKind(
    "a grid",
    (_RECORD, "results.csv", "tables.md"),
    lambda folder: json.loads(read_text(folder / _RECORD)) == _FORMAT,
)


class SeriesTable(NamedTuple):
    measure: str
    series: str
    header: list[str]
    rows: list[list[str]]


class Grid(NamedTuple):
    records: list[dict[str, object]]
    tables: list[SeriesTable]
    files: list[Path]
    reused: int  # runs that an earlier command had finished


def run_grid(
    folder: Path,
    runs: Sequence[Run],
    measure: Callable[[Run, Path], Iterable[Measured]],
    *,
    axis: str,
    inputs: Iterable[PathLike | None],
    options: object,
) -> Grid:
    """Measure each run in a folder of its own, and merge the results. `axis` says what x is.

    A run is measured again only if its model, the `inputs` or the `options` have changed.
    """
    require("matplotlib", extra="plot")
    check_folder(folder, _GRID)
    if ranks.world_size() > 1:
        raise FologicError("a grid runs in one process, so start it without torchrun")
    given = [Path(path) for path in inputs if path is not None]
    for path in given:
        if not can_be_read_twice(path):
            raise FologicError(f"a grid reads {path} again for each run, so it cannot be a pipe")

    results, reused = Results(), 0
    with progress("runs", len(runs)) as advance:
        for run in runs:
            own = folder / "runs" / f"{_slug(run)}-{_digest(run)}"
            facts = options, [*map(_stamp, [*given, Path(run.model), Path(run.training)])]
            saved = own / f"measured-{_digest(facts)}.json"
            if saved.exists():
                reused += 1
            else:
                measured = [*measure(run, own)]
                with writing(saved) as file:
                    file.write(msgspec.json.encode(measured).decode())
            results[run] = _read_measured(saved)
            advance(1)

    records = [
        run._asdict() | {"measure": m.measure, "series": m.series, axis: m.x}
        | {"value": m.value, "rows": m.rows, "remark": m.remark}
        for run, measured in results.items()
        for m in measured
    ]  # fmt: skip
    tables = [*_tables(results, axis)]
    with replacing(folder, _GRID) as scratch:
        scratch.mkdir()
        (scratch / _RECORD).write_text(json.dumps(_FORMAT))
        write_rows(scratch / "results.csv", records)
        (scratch / "tables.md").write_text("\n".join(map(_markdown, tables)), encoding="utf-8")
        draw_figures(scratch, results, axis)
        files = sorted(folder / file.name for file in scratch.iterdir() if file.name != _RECORD)
    return Grid(records, tables, files, reused)


def _read_measured(path: Path) -> list[Measured]:
    try:
        return msgspec.json.decode(read_text(path), type=list[Measured])
    except msgspec.DecodeError as error:
        raise FologicError(f"{path} is damaged ({error}); delete it to measure again") from None


def _slug(run: Run) -> str:
    words = re.findall(r"[A-Za-z0-9]+", f"{Path(run.model).name} {Path(run.training).name}")
    return f"{'-'.join(words)[:80]}-seed-{run.seed}"


def _digest(facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:12]


def _stamp(path: Path) -> list[tuple[str, int, int]]:
    """Changes when a file does, or a file in a folder. A name on the hub has none."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.is_file()]


def _tables(results: Results, axis: str) -> Iterable[SeriesTable]:
    """For each series, the mean and standard deviation over seeds, and the mean over models."""
    for (measure, series), lines in results.by_series().items():
        places = sorted({x for line in lines.values() for x in line}, key=lambda x: x or 0)
        rows = [[*name, *(_cell(line.get(x)) for x in places)] for name, line in lines.items()]
        alike = defaultdict(list)
        for (_, training), line in lines.items():
            alike[training].append(line)
        for training, group in alike.items():
            if len(group) > 1 and training != BESIDE:
                means = [
                    [fmean(fmean(line[x]) for line in group)]
                    if all(x in line for line in group)
                    else None
                    for x in places
                ]
                rows.append(["mean of the models", training, *map(_cell, means)])
        columns = [measure if x is None else f"{axis} {x}" for x in places]
        yield SeriesTable(measure, series, ["model", "training", *columns], rows)


def _cell(values: Sequence[float] | None) -> str:
    if not values:
        return "-"
    return f"{fmean(values):.3f}" + (f" ±{stdev(values):.3f}" if len(values) > 1 else "")


def _markdown(table: SeriesTable) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_|<>\[\]&$~#]", r"\\\g<0>", " ".join(text.split()))

    rule = ["---", "---"] + ["--:"] * (len(table.header) - 2)
    lines = [f"| {' | '.join(map(escaped, row))} |\n" for row in [table.header, rule, *table.rows]]
    return f"## {escaped(f'{table.measure}: {table.series}')}\n\n{''.join(lines)}"
