"""What the commands print. Users' text stays text: control characters are shown as escapes."""

import json
from collections.abc import Iterable, Sequence

import click

from fologic.data.guard import standard_output_is_taken


def printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def say(text: str = "") -> None:
    """Print a result: on standard error if a file is being written to standard output."""
    click.echo(printable(text), err=standard_output_is_taken())


def note(text: str) -> None:
    """Print a remark on standard error."""
    click.echo(printable(text), err=True)


def say_json(report: object) -> None:
    click.echo(json.dumps(report), err=standard_output_is_taken())


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table. Floats get three decimals, and columns of numbers align to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, title in enumerate(header):
        numeric = any(isinstance(row[column], int | float) for row in rows)
        table.add_column(Text(printable(title)), justify="right" if numeric else "left")
    for row in rows:
        table.add_row(*(Text(printable(_cell(value))) for value in row))
    console = Console(stderr=standard_output_is_taken())
    if not console.is_terminal:
        console.width = 10_000  # a file or a pipe has no edge to wrap at
    with console.capture() as drawn:  # on a closed pipe, rich itself would exit 1
        console.print(table)
    click.echo(drawn.get(), nl=False, err=console.stderr)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if type(value) is int else str(value)
