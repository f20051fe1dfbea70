"""What the `fologic nli` commands print, as tables or as JSON."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from fologic.cli.output import say, say_json, say_table
from fologic.logic.classifier import LABELS

if TYPE_CHECKING:
    from fologic.probes.accuracy import Accuracy
    from fologic.probes.negation.challenge import Pool
    from fologic.probes.negation.inoculation import Data, Inoculation
    from fologic.probes.negation.probe import Point, Score
    from fologic.probes.negation.similarity import Similarities


def negate(files: Mapping[str, int], pool: "Pool", as_json: bool) -> None:
    rows = sum(files.values())
    unused = len(pool.rows) - rows
    if as_json:
        return say_json({"rows": rows, "files": files, **pool.tally(), "not_drawn": unused})
    for path, count in files.items():
        say(f"wrote {count:,} rows to {path}")
    say(f"left out: {pool.describe_left_out()}")
    say(f"usable but not drawn: {unused:,}")


def probe(
    model: str, device: str, curves: Mapping[str, list["Point"]], pool: "Pool", as_json: bool
) -> bool:
    """Print the report, and return whether the front end always gave the flipped plain label."""
    disagreements = sum(point.disagreements for points in curves.values() for point in points)
    rows = next(iter(curves.values()))[0].bare.overall.total
    if as_json:
        prefixes = [{"prefix": p, "depths": [*map(_depth, points)]} for p, points in curves.items()]
        head = {"holds": not disagreements, "model": model, "device": device, "rows": rows}
        say_json(head | pool.tally() | {"depths": prefixes[0]["depths"], "prefixes": prefixes})
        return not disagreements

    say(f"{model} on {rows:,} rows: accuracy (95% interval), and the bare model's by class")
    for prefix, points in curves.items():
        say(f"\n{prefix}")
        say_table(
            ["depth", "bare", *(label[0].upper() for label in LABELS), "front end"],
            [
                [depth, bare.overall, *(c.value for c in bare.classes.values()), behind.overall]
                for depth, bare, behind, _ in points
            ],
        )
    say(f"\nleft out: {pool.describe_left_out()}")
    say(f"front-end labels that are not the plain row's, flipped: {disagreements:,}")
    return not disagreements


def inoculate(
    model: str, device: str, result: "Inoculation", data: "Data", seen: Sequence[str], as_json: bool
) -> None:
    sizes = {"rows": len(data.train), "dev_rows": len(data.dev), "test_rows": len(data.test)}
    curves = {p: [*zip(result.before[p], result.after[p], strict=True)] for p in result.before}
    if as_json:
        prefixes = [
            {
                "prefix": prefix,
                "trained_on": prefix in seen,
                "depths": [_depth(old, inoculated_=new.bare) for old, new in points],
            }
            for prefix, points in curves.items()
        ]
        left_out = {name: pool.tally() for name, pool in data.sources.items()}
        head = {"model": model, "device": device, **sizes, "left_out": left_out}
        return say_json(head | {"epochs": result.epochs, "prefixes": prefixes})

    say(
        "{}: {:,} rows to train on, {:,} to validate, {:,} to test\n".format(model, *sizes.values())
    )
    say_table(["epoch", "loss", "dev accuracy"], [[*epoch.values()] for epoch in result.epochs])
    for prefix, points in curves.items():
        say(f"\n{prefix} ({'trained on' if prefix in seen else 'unseen'})")
        say_table(
            ["depth", "bare", "inoculated", "front end"],
            [[a.depth, a.bare.overall, b.bare.overall, a.front_end.overall] for a, b in points],
        )
    say()
    for name, pool in data.sources.items():
        say(f"left out of {name}: {pool.describe_left_out()}")


def similarity(
    found: Mapping[str, "Similarities"],
    rows: int,
    pool: "Pool",
    prefixes: Sequence[str],
    phrases: Sequence[str],
    as_json: bool,
) -> None:
    table = [
        {"figure": comparison.figure, "comparison": str(comparison), "m": m}
        | {when: measured.curves[comparison][m] for when, measured in found.items()}
        for comparison, curve in found["before"].curves.items()
        for m in curve
    ]
    alone = {when: measured.phrases for when, measured in found.items()}
    if as_json:
        head = {"rows": rows, **pool.tally(), "A": prefixes[0], "B": prefixes[1]}
        return say_json(head | {"similarities": table, "phrases": {"texts": phrases, **alone}})

    say(f"mean cosine similarity over {rows:,} hypotheses H")
    say(f"A = {prefixes[0]}\nB = {prefixes[1]}\n")
    say_table([*table[0]], [[*row.values()] for row in table])
    values = ", ".join(f"{value:.3f} {when}" for when, value in alone.items())
    say(f'\n"{phrases[0]}" against "{phrases[1]}": {values}')
    say(f"left out: {pool.describe_left_out()}")


def _depth(point: "Point", **more: "Score") -> dict[str, Any]:
    """As in `fologic theorem`, `base_accuracy` is the bare model's and `accuracy` that of T′."""
    scores = {"base_": point.bare, "": point.front_end, **more}
    classes = {
        label: _figures({key: score.classes[label] for key, score in scores.items()})
        for label in LABELS
    }
    overall = _figures({key: score.overall for key, score in scores.items()})
    return {
        "depth": point.depth,
        **overall,
        "disagreements": point.disagreements,
        "classes": classes,
    }


def _figures(accuracies: Mapping[str, "Accuracy"]) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    for key, accuracy in accuracies.items():
        figures |= {f"{key}accuracy": accuracy.value, f"{key}interval": accuracy.interval}
    return figures
