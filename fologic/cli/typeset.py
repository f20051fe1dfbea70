"""`fologic typeset`."""

import click

from fologic.cli.options import FormulaCommand, json_option, read_formula
from fologic.cli.output import say, say_json


@click.command("typeset", cls=FormulaCommand)
@click.argument("formula")
@click.option(
    "--format",
    "language",
    type=click.Choice(["latex", "text"], case_sensitive=False),
    default="latex",
    show_default=True,
    help="Text is the notation that fologic prints.",
)
@json_option
def typeset_command(formula: str, language: str, as_json: bool) -> None:
    """Print a formula as it is written, without normalising it.

    \b
    Example:
      fologic typeset 'exists x. #a < x and x < #b'
    """
    from fologic.export.latex import to_latex

    sentence = read_formula(formula)
    text = to_latex(sentence) if language == "latex" else str(sentence)
    if as_json:
        say_json({"format": language, "formula": text})
    else:
        say(text)
