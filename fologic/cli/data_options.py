"""The options that say how to read a file of NLI rows."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from fologic.cli.options import together


def _columns(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if any("=" not in pair for pair in pairs):
        raise click.BadParameter("write ROLE=NAME, such as premise=sentence1_edited")
    return dict(pair.split("=", 1) for pair in pairs)


_options = together(
    click.option(
        "--column",
        "columns",
        metavar="ROLE=NAME",
        multiple=True,
        callback=_columns,
        help="The column that holds the premise, hypothesis, label or parse. Repeat it for each.",
    ),
    click.option(
        "--label-names",
        metavar="A,B,...",
        help="What the labels 0, 1, ... of the data mean, such as not_entailment,entailment.",
    ),
    click.option(
        "--language",
        metavar="CODE",
        help="The language to read from a file that has several, or `all`.  [default: en]",
    ),
)


def data_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command one argument, `read_options`, of keywords for `read_rows`."""

    @wraps(command)
    def gathered(
        *, columns: dict[str, str], label_names: str | None, language: str | None, **others: Any
    ) -> None:
        names = label_names and label_names.split(",")
        given = {"columns": columns, "label_names": names, "language": language}
        command(read_options={name: value for name, value in given.items() if value}, **others)

    return _options(gathered)
