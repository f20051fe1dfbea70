"""`fologic normalize`."""

import click

from fologic.circuit import normalize
from fologic.cli.hints import note_absent_symbols
from fologic.cli.options import (
    FormulaCommand,
    alphabet_option,
    json_option,
    read_alphabet,
    read_formula,
    words_option,
)
from fologic.cli.output import say, say_json
from fologic.errors import FologicError
from fologic.logic.pattern import patterns_in


@click.command("normalize", cls=FormulaCommand)
@click.argument("formula")
@click.option(
    "--format",
    "language",
    type=click.Choice(["text", "latex", "smtlib"], case_sensitive=False),
    default="text",
    show_default=True,
    help="SMT-LIB asks whether any string is accepted.",
)
@click.option("--textbook", is_flag=True, help="Name every count first, and use no if-then-else.")
@alphabet_option
@words_option
@json_option
def normalize_command(
    formula: str, language: str, textbook: bool, alphabet: str | None, words: bool, as_json: bool
) -> None:
    """Print the normal form: comparisons of counts, joined by connectives.

    \b
    Example:
      fologic normalize 'exists x. #a < x and x < #b' --format latex
    """
    if textbook and language == "smtlib":
        raise click.UsageError("--textbook goes with --format text or latex")
    if alphabet is not None and language != "smtlib":
        raise click.UsageError("--alphabet goes with --format smtlib; a normal form suits any")
    sentence = read_formula(formula)
    if language != "smtlib" and patterns_in([sentence]):
        raise FologicError(
            "a pattern has no normal form; `fologic expressible` looks for a sentence that "
            "defines it, and --format smtlib gives its automaton"
        )
    if language == "text" and not textbook:
        text = str(normalize(sentence))
    else:
        from fologic import export

        if language == "smtlib":
            symbols = read_alphabet(alphabet, words)
            note_absent_symbols(sentence, symbols)
            text = export.to_smtlib(sentence, symbols)
        else:
            form = export.textbook_form(sentence) if textbook else normalize(sentence)
            text = export.to_latex(form) if language == "latex" else export.to_paper_text(form)
    if as_json:
        say_json({"format": language, "normal_form": text})
    else:
        say(text)
