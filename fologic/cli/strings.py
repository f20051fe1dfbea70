"""The strings that `eval` and `run` judge: arguments, or the lines of a file."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from fologic.cli.options import PATH, check_text
from fologic.cli.output import note
from fologic.data.files import reading

_BLOCK_CHARACTERS = 1 << 20

strings_argument = click.argument("strings", nargs=-1, metavar="[STRING]...")
file_option = click.option(
    "--file", type=PATH, help="Read a string from each line; `-` is standard input."
)


def check_sources(strings: Sequence[str], file: Path | None) -> None:
    check_text(*strings)
    if not strings and file is None:
        raise click.UsageError("give some strings, or --file (`--file -` reads standard input)")
    if len(strings) == 1 and "." in strings[0] and os.path.isfile(strings[0]):
        note(f"note: {strings[0]} is read as a string; for its lines, write --file {strings[0]}")


def line_blocks(file: Path | None) -> Iterator[str]:
    """A file in blocks of whole lines, each line ended by a newline."""
    if file is None:
        return
    with reading(file) as text:
        while block := text.read(_BLOCK_CHARACTERS):
            block += text.readline()
            yield block if block.endswith("\n") else block + "\n"


def lines_of(block: str) -> list[str]:
    return block.split("\n")[:-1]


def string_blocks(
    strings: Sequence[str], file: Path | None, words: bool
) -> Iterator[Sequence[Sequence[str]]]:
    """The arguments and then the file's lines, in blocks, as characters or as words."""
    if strings:
        yield [string.split() for string in strings] if words else strings
    for block in line_blocks(file):
        lines = lines_of(block)
        yield [line.split() for line in lines] if words else lines
