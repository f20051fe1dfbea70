"""`fologic sample`."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fologic.cli.hints import note_absent_symbols
from fologic.cli.options import (
    OUTPUT,
    SHARE,
    FormulaCommand,
    alphabet_option,
    read_alphabet,
    read_formula,
    seed_option,
    split_option,
    timeout_option,
    words_option,
)
from fologic.cli.output import note, say_json
from fologic.logic.pattern import patterns_in

if TYPE_CHECKING:
    from fologic.sampling import Example, sample

_RUNS_SHOWN = 12


def _ranges(ctx: click.Context, param: click.Parameter, texts: Sequence[str]) -> list[range]:
    ranges = []
    for text in map(str.strip, ",".join(texts).split(",")):
        ends = re.fullmatch(r"([0-9]{1,30})(?:\s*(?:-|–|\.\.)\s*([0-9]{1,30}))?", text)
        if not ends or int(ends[1]) > int(ends[2] or ends[1]) or re.match("0[0-9]", text):
            raise click.BadParameter(f"{text!r} is not a length or a rising range, such as 41-500")
        ranges.append(range(int(ends[1]), int(ends[2] or ends[1]) + 1))
    return ranges


@click.command("sample", cls=FormulaCommand, context_settings={"show_default": True})
@click.argument("formula")
@alphabet_option
@words_option
@click.option("--rows", type=click.IntRange(1), default=1000, help="For each range of lengths.")
@click.option(
    "--lengths",
    "ranges",
    multiple=True,
    default=["0-40"],
    callback=_ranges,
    metavar="MIN-MAX",
    help="Both ends count. Repeat it for several ranges.",
)
@click.option("--accepted", type=SHARE, default=0.5, help="The share of rows that are accepted.")
@click.option(
    "--near-misses", type=SHARE, default=0.0, help="The share one edit from the other class."
)
@click.option("--prefix-labels", is_flag=True, help="Also label each prefix, the empty one first.")
@click.option("--uniform", is_flag=True, help="Seek neither unusual counts nor the border.")
@click.option("--distinct", is_flag=True, help="Give no string more than one row.")
@split_option
@click.option(
    "--format",
    "layout",
    type=click.Choice(["jsonl", "flare"], case_sensitive=False),
    default="jsonl",
    help="FLaRe's layout is a folder with main.tok and labels.txt.",
)
@click.option(
    "-o",
    "--output",
    type=OUTPUT,
    help="A .jsonl, .json, .csv, .tsv or .parquet file.  [default: standard output]",
)
@seed_option
@timeout_option
@click.option("--json", "as_json", is_flag=True, help="With -o, print a summary as JSON.")
def sample_command(
    formula: str,
    alphabet: str | None,
    ranges: list[range],
    split: tuple[float, ...],
    layout: str,
    output: Path | None,
    seed: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Draw a balanced set of accepted and rejected strings.

    \b
    Example:
      fologic sample '#a = #b' --alphabet ab --lengths 0-40 --near-misses 0.5 -o train.jsonl
    """
    from fologic.sampling import sample

    is_flare = layout == "flare"
    if is_flare and options["prefix_labels"]:
        raise click.UsageError("FLaRe's layout has no place for --prefix-labels; write a table")
    paths = _checked_paths(output, split, is_flare)
    sentence, symbols = read_formula(formula), read_alphabet(alphabet, options["words"])
    note_absent_symbols(sentence, symbols)
    samples: list[sample] = []
    for index, lengths in enumerate(ranges):
        options |= {"seed": [seed, index], "after": samples[-1] if samples else None}
        samples.append(sample(sentence, symbols, lengths=lengths, split=split, **options))
    if symbols is None and not patterns_in([sentence]):
        other = samples[0].symbols[-1]
        note(f"note: {other!r} stands for the symbols that are not named; --alphabet chooses them")
    parts = zip(*(s.parts().values() for s in samples), strict=True) if split else [samples]
    files = dict(zip(paths, map(chain.from_iterable, parts), strict=True))
    _write(files, is_flare, options)
    empty = _by_class(samples, sample.empty_lengths)
    missed = _by_class(samples, sample.missed_lengths)
    for name in filter(empty.get, empty):
        note(f"note: no string is {name} at length {_runs(empty[name])}")
    for name in filter(missed.get, missed):
        note(f"note: no {name} string was found at length {_runs(missed[name])}; there may be one")
    if as_json and output is not None:
        rows = options["rows"] * len(ranges)
        summary = {"rows": rows, "alphabet": samples[0].symbols, "empty_lengths": empty}
        if split:
            summary["files"] = [*map(str, paths)]
        if any(missed.values()):
            summary["missed_lengths"] = missed
        say_json(summary)


def _by_class(
    samples: "list[sample]", lengths_of: "Callable[[sample, bool], list[int]]"
) -> dict[str, list[int]]:
    return {
        name: sorted({n for drawn in samples for n in lengths_of(drawn, label)})
        for label, name in ((True, "accepted"), (False, "rejected"))
    }


def _checked_paths(output: Path | None, split: tuple[float, ...], is_flare: bool) -> list[Path]:
    from fologic.data.guard import check_folder
    from fologic.data.splits import named_shares, part_paths
    from fologic.data.writers import check_rows_path
    from fologic.sampling.flare import FLARE_FOLDER

    if output is None and is_flare:
        raise click.UsageError("--format flare writes a folder; name it with -o")
    if output is None and split:
        raise click.UsageError("--split writes several files; name them with -o")
    paths = [output or Path("-")]
    if split and is_flare:
        paths = [Path(f"{output}.{name}") for name in named_shares(split)]
    elif split:
        paths = part_paths(paths[0], split)
    for path in paths:
        if is_flare:
            check_folder(path, FLARE_FOLDER)
        else:
            check_rows_path(path)
    return paths


def _write(
    files: "Mapping[Path, Iterable[Example]]", is_flare: bool, options: dict[str, Any]
) -> None:
    from fologic.data.writers import write_row_files
    from fologic.sampling.flare import write_flare_folders
    from fologic.sampling.labelled import example_records

    if is_flare:
        return write_flare_folders(files)
    columns = ["string", "label", *(["prefix_labels"] if options["prefix_labels"] else [])]
    columns += ["neighbour"] if options["near_misses"] else []
    write_row_files({path: example_records(rows) for path, rows in files.items()}, columns=columns)


def _runs(lengths: list[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(lengths), lambda p: p[1] - p[0])]
    shown = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_RUNS_SHOWN]]
    more = sum(map(len, runs[_RUNS_SHOWN:]))
    return ", ".join(shown) + (f" and {more:,} more" if more else "")
