"""Arguments and options that several commands share."""

import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fologic.cli.output import note
from fologic.data.files import read_text
from fologic.data.guard import declare_input
from fologic.data.names import check_name
from fologic.errors import FologicError

if TYPE_CHECKING:
    from fologic.logic.classifier import Classifier
    from fologic.logic.syntax import Formula

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


class _Path(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        check_name(value)  # an empty name would become the current folder
        return super().convert(value, param, ctx)


PATH = _Path(path_type=Path)  # of an input
OUTPUT = _Path(path_type=Path, readable=False)  # a folder, or rows, which its command checks more
OUTPUT_FILE = _Path(path_type=Path, readable=False)
SHARE = click.FloatRange(0, 1)


class FormulaCommand(click.Command):
    """Formulas and strings may start with a minus sign, so only a whole argument is an option.

    Left to click, `-#a < 2 or false` would be `-#a < 2` and then `-o 'r false'`.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args and any(param.name in ("formula", "first") for param in self.params):
            ctx.fail("Missing argument. Put the formula in quotes: to a shell # starts a comment")
        known = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        values = {name: 0 if option.is_flag else 1 for option in known for name in option.opts}
        options: list[str] = []
        arguments: list[str] = []
        rest = iter(args)
        for argument in rest:
            if argument == "--":
                arguments += rest
            elif argument in values or re.match("--[A-Za-z]", argument):
                given = list(islice(rest, wanted := values.get(argument, 0)))
                if len(given) < wanted:
                    raise click.BadOptionUsage(argument, f"{argument} needs a value", ctx)
                options += [argument, *given]
            else:
                if f"-{argument}" in values and argument.startswith("-"):
                    note(f"note: {argument} is not read as an option; that is -{argument}")
                arguments.append(argument)
        return super().parse_args(ctx, [*options, "--", *arguments])


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
words_option = click.option(
    "--words", is_flag=True, help="Symbols are words separated by spaces, not characters."
)
alphabet_option = click.option(
    "--alphabet", metavar="SYMBOLS", help="The symbols: `ab`, with --words `'the dog'`, or @FILE."
)
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True, help="Random seed."
)
timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="Stop as undecided after this long; `inf` is no limit.",
)


def together(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def count_option(name: str, default: int | None, help: str, *, least: int = 1) -> Decorator:
    kind = click.IntRange(least)
    return click.option(name, type=kind, metavar="N", default=default, show_default=True, help=help)


def _shares(ctx: click.Context, param: click.Parameter, text: str | None) -> tuple[float, ...]:
    from fologic.data.splits import named_shares

    if text is None:
        return ()
    try:
        return tuple(named_shares([*map(float, text.split(","))]).values())
    except (ValueError, FologicError):
        raise click.BadParameter("give two or three positive shares, such as 8,1,1") from None


split_option = click.option(
    "--split",
    metavar="8,1,1",
    callback=_shares,
    help="Write OUT.train, OUT.dev and OUT.test in these proportions, or with two, no OUT.dev.",
)


def _check_device(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    if name is not None:
        from fologic.compiler.runtime.devices import real_device

        real_device(name, only_integers=True)  # a job that needs more checks it again
    return name


device_option = click.option(
    "--device",
    metavar="NAME",
    callback=_check_device,
    help="A torch device, such as cpu or cuda.  [default: the best]",
)


def _check_plot(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    if path is not None:
        from fologic.data.plots import check_plot_path

        check_plot_path(path)
    return path


plot_option = click.option(
    "--plot",
    type=OUTPUT_FILE,
    callback=_check_plot,
    help="Draw the result in a .png, .svg or .pdf file.",
)


def read_formula(argument: str) -> "Formula":
    """The sentence that a FORMULA argument gives: text, or `@path` for a file."""
    from fologic.cli.hints import note_fractions
    from fologic.logic.parser import parse

    text, source = formula_text(argument)
    sentence = parse(text, source=source)
    note_fractions(sentence)
    return sentence


def read_sentence_or_classifier(argument: str) -> "Formula | Classifier":
    """`read_formula`, for a command that also takes a classifier."""
    return parse_sentence_or_classifier(*formula_text(argument))


def parse_sentence_or_classifier(text: str, source: str | None) -> "Formula | Classifier":
    from fologic.cli.hints import note_fractions
    from fologic.logic.classifier import Classifier, sentence_or_classifier

    found = sentence_or_classifier(text, source=source)
    note_fractions(*(found if isinstance(found, Classifier) else [found]))
    return found


def formula_text(argument: str) -> tuple[str, str | None]:
    """What a FORMULA argument holds, and the name of its file if it has one."""
    if re.fullmatch(r"[\w./\\-]+\.(foc|cr)", argument):
        raise FologicError(f"to read a formula from a file, write @{argument}")
    # A formula with arithmetic has a comparison too.
    if re.fullmatch(r"[\w.|()\[\]*+?]+", argument) and re.search("[*+?]", argument):
        raise FologicError(f"to give a regular expression, write 're:{argument}'")
    source = argument[1:] if argument.startswith("@") else None
    text = argument if source is None else _read_input(source)
    check_text(text)
    return text, source


def read_classifier(path: Path | str) -> "Classifier":
    """The classifier in a file, whose name may be written `@path` as a formula's is."""
    from fologic.cli.hints import note_fractions
    from fologic.logic.classifier import Classifier

    source = str(path).removeprefix("@")
    declare_input(source)
    classifier = Classifier.load(source)
    note_fractions(*classifier)
    return classifier


def _read_input(path: str) -> str:
    text = read_text(path)
    declare_input(path)
    return text


def check_text(*arguments: str) -> None:
    """Python keeps the bytes that it cannot decode as surrogates, which would match no symbol."""
    for argument in arguments:
        if re.search("[\udc80-\udcff]", argument):
            raise FologicError(f"{argument!a} is not text in this locale; use a UTF-8 locale")


def read_alphabet(argument: str | None, words: bool) -> list[str] | None:
    """The symbols that --alphabet gives, in order, or None for an open alphabet."""
    if argument is None:
        return None
    if argument.startswith("@") and len(argument) > 1:
        text = _read_input(argument[1:])
        argument = text if words else text.replace("\n", "")
    check_text(argument)
    symbols = list(dict.fromkeys(argument.split() if words else argument))
    if not symbols:
        raise FologicError("--alphabet has no symbols")
    return symbols
