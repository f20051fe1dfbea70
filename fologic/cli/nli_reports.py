"""What the `fologic nli` commands print, as tables or as JSON."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from fologic.cli.model_reports import say_asking
from fologic.cli.output import say, say_json, say_table
from fologic.logic.classifier import LABELS

if TYPE_CHECKING:
    from fologic.probes.accuracy import Accuracy
    from fologic.probes.negation.challenge import ChallengeFiles
    from fologic.probes.negation.file_scores import FileScores
    from fologic.probes.negation.inoculation import Inoculation
    from fologic.probes.negation.pool import Pool
    from fologic.probes.negation.probe import ClassAccuracies, DepthScores, Probe
    from fologic.probes.negation.similarity import EmbeddingStudy


def negate(written: "ChallengeFiles", as_json: bool) -> None:
    files, pool = {str(path): count for path, count in written.rows.items()}, written.pool
    rows = sum(files.values())
    unused = len(pool.rows) - rows
    if as_json:
        return say_json({"rows": rows, "files": files, **_reading(pool), "not_drawn": unused})
    for path, count in files.items():
        say(f"wrote {count:,} rows to {path}")
    say(f"left out: {pool.describe_left_out()}")
    say(f"usable but not drawn: {unused:,}")
    _say_reading(pool)


def probe(model: str, result: "Probe", as_json: bool) -> None:
    from fologic.probes.negation.probe import one_plain_answer
    from fologic.probes.negation.wordings import keeps_label

    (device, prompt, pool, curves), disagreements = result, result.disagreements
    rows, one_answer = next(iter(curves.values()))[0].bare.overall.total, one_plain_answer(curves)
    if as_json:
        prefixes = [
            {"prefix": prefix, "control": keeps_label(prefix), "depths": [*map(_depth, points)]}
            for prefix, points in curves.items()
        ]
        head = {"holds": not disagreements, "model": model, "device": device, "rows": rows}
        asking = {"prompt": prompt, "one_answer": one_answer}
        depths = {"depths": prefixes[0]["depths"], "prefixes": prefixes}
        return say_json(head | asking | _reading(pool) | depths)

    say(f"{model} on {rows:,} rows: accuracy (95% interval), and the bare model's by class")
    for prefix, points in curves.items():
        say(f"\n{prefix}{' (a control, which keeps the label)' * keeps_label(prefix)}")
        say_table(
            ["depth", "bare", *(label[0].upper() for label in LABELS), "mixed", "front end"],
            [
                [p.depth, p.bare.overall, *_by_class(p.bare), p.mixed.value, p.front_end.overall]
                for p in points
            ],
        )
    say("\nmixed: the bare model on depths 1 to this, in equal shares")
    say("front end: the plain row's answer, flipped, so it is level by construction")
    if any(map(keeps_label, curves)):
        say("The front end leaves a control in place, so there it scores as the bare model does.")
    say(f"left out: {pool.describe_left_out()}")
    _say_reading(pool)
    say_asking(prompt, one_answer)
    say(f"front-end labels that are not the plain row's, flipped: {disagreements:,}")


def score(name: str, front_end: bool, result: "FileScores", as_json: bool) -> None:
    from fologic.probes.negation.pool import describe_counts

    layout, prompt, overall, classes, by, groups, left_out, one_answer = result
    if as_json:
        parts = {
            "classes": {label: _tally(found) for label, found in classes.items()},
            "groups": [
                {"by": dict(zip(by, key, strict=True)), **_tally(found)}
                for key, found in groups.items()
            ],
        }
        head = {"model": name, "front_end": front_end, "prompt": prompt, "one_answer": one_answer}
        total = _tally(overall) if overall else {"rows": 0, "accuracy": None, "interval": None}
        return say_json(head | layout.report() | left_out | total | parts)

    if overall:
        name += " behind the front end" if front_end else ""
        say(f"{name} on {overall.total:,} rows: accuracy (95% interval) {overall}\n")
        say_table(["label", "rows", "accuracy"], [[k, a.total, str(a)] for k, a in classes.items()])
        say()
    else:
        say("No row has both a gold label and a prediction, so there is no accuracy.")
    if groups:
        say_table([*by, "rows", "accuracy"], [[*k, a.total, str(a)] for k, a in groups.items()])
        say()
    say(f"left out: {describe_counts(left_out)}")
    say(str(layout))
    say_asking(prompt, one_answer)


def inoculate(model: str, result: "Inoculation", seen: Sequence[str], as_json: bool) -> None:
    from fologic.probes.negation.probe import one_plain_answer

    asking = {"prompt": result.prompt, "one_answer": one_plain_answer(result.after)}
    device, data = result.device, result.sets
    sizes = {"rows": len(data.train), "dev_rows": len(data.dev), "test_rows": len(data.test)}
    curves = {p: [*zip(result.before[p], result.after[p], strict=True)] for p in result.before}
    if as_json:
        prefixes = [
            {
                "prefix": prefix,
                "trained_on": prefix in seen,
                "depths": [_depth(old, new) for old, new in points],
            }
            for prefix, points in curves.items()
        ]
        left_out = {name: pool.left_out_counts() for name, pool in data.sources.items()}
        read = _layout(data.sources["data"])
        if "dev" in data.sources:
            read["dev"] = _layout(data.sources["dev"])
        head = {"model": model, "device": device, **sizes, **read, "left_out": left_out}
        return say_json(head | asking | {"epochs": result.epochs, "prefixes": prefixes})

    say(
        "{}: {:,} rows to train on, {:,} to validate, {:,} to test\n".format(model, *sizes.values())
    )
    say_table(["epoch", "loss", "dev accuracy"], [[*epoch.values()] for epoch in result.epochs])
    for prefix, points in curves.items():
        say(f"\n{prefix} ({'trained on' if prefix in seen else 'unseen'})")
        say_table(
            ["depth", "bare", "inoculated", "front end", "mixed, bare", "mixed, inoculated"],
            [
                [a.depth, a.bare.overall, b.bare.overall, a.front_end.overall, a.mixed, b.mixed]
                for a, b in points
            ],
        )
    say("\nmixed: depths 1 to this, in equal shares")
    say_asking(result.prompt, one_plain_answer(result.after))
    for name, pool in data.sources.items():
        say(f"left out of {name}: {pool.describe_left_out()}")
        _say_reading(pool)


def similarity(
    study: "EmbeddingStudy", prefixes: Sequence[str], phrases: Sequence[str], as_json: bool
) -> None:
    pool, rows, found = study
    table = [
        {"figure": comparison.figure, "comparison": str(comparison), "m": m}
        | {when: measured.curves[comparison][m] for when, measured in found.items()}
        for comparison, curve in found["before"].curves.items()
        for m in curve
    ]
    alone = {when: measured.phrases for when, measured in found.items()}
    if as_json:
        head = {"rows": rows, **_reading(pool), "A": prefixes[0], "B": prefixes[1]}
        return say_json(head | {"similarities": table, "phrases": {"texts": phrases, **alone}})

    say(f"mean cosine similarity over {rows:,} hypotheses H")
    say(f"A = {prefixes[0]}\nB = {prefixes[1]}\n")
    say_table([*table[0]], [[*row.values()] for row in table])
    values = ", ".join(f"{value:.3f} {when}" for when, value in alone.items())
    say(f'\n"{phrases[0]}" against "{phrases[1]}": {values}')
    say(f"left out: {pool.describe_left_out()}")
    _say_reading(pool)


def _say_reading(pool: "Pool") -> None:
    say(str(pool.layout))
    if len(pool.classes) < len(LABELS):
        say(f"The usable rows are all {' or '.join(LABELS[label] for label in pool.classes)}.")
    if not pool.english:
        say("The rows do not read as English, so fragments, imperatives and openers were kept.")


def _layout(pool: "Pool") -> dict[str, Any]:
    labels = [LABELS[label] for label in pool.classes]
    return pool.layout.report() | {"balanced_over": labels, "english": pool.english}


def _reading(pool: "Pool") -> dict[str, Any]:
    return _layout(pool) | pool.left_out_counts()


def _by_class(found: "ClassAccuracies") -> list[float | str]:
    return [found.classes[label].value if label in found.classes else "-" for label in LABELS]


def _depth(point: "DepthScores", inoculated: "DepthScores | None" = None) -> dict[str, Any]:
    """As in `fologic theorem`, `base_accuracy` is the bare model's and `accuracy` that of T′."""
    scores, mixed = {"base_": point.bare, "": point.front_end}, {"base_": point.mixed}
    if inoculated:
        scores["inoculated_"], mixed["inoculated_"] = inoculated.bare, inoculated.mixed
    classes = {
        label: _figures({key: score.classes[label] for key, score in scores.items()})
        for label in point.bare.classes
    }
    overall = _figures({key: score.overall for key, score in scores.items()})
    return {
        "depth": point.depth,
        **overall,
        "disagreements": point.disagreements,
        "classes": classes,
        "mixed": _figures(mixed),
    }


def _tally(accuracy: "Accuracy") -> dict[str, Any]:
    return {"rows": accuracy.total, **_figures({"": accuracy})}


def _figures(accuracies: Mapping[str, "Accuracy"]) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    for key, accuracy in accuracies.items():
        figures |= {f"{key}accuracy": accuracy.value, f"{key}interval": accuracy.interval}
    return figures
