"""`fologic audit`."""

import os
import sys
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fologic.cli.hints import note_absent_symbols
from fologic.cli.model_options import label_order_option
from fologic.cli.options import (
    FormulaCommand,
    alphabet_option,
    count_option,
    device_option,
    json_option,
    plot_option,
    read_alphabet,
    read_sentence_or_classifier,
    seed_option,
    words_option,
)
from fologic.cli.output import quoted, say, say_json, say_table
from fologic.errors import FologicError
from fologic.logic.syntax import Formula

if TYPE_CHECKING:
    from fologic.sampling.audit import Audit

_LONG_RUN = 8


@click.command("audit", cls=FormulaCommand)
@click.argument("formula")
@click.argument("model")
@alphabet_option
@words_option
@count_option("--min-length", 0, "Of the strings that are tried.", least=0)
@count_option("--max-length", None, "[default: 400, or the model's limit if less]", least=0)
@count_option("--budget", 10_000, "The most strings that the model is asked about.")
@count_option("--batch-size", 64, "The most strings in one call of the model.")
@click.option(
    "--threshold", type=float, help="The model gives scores, and those above this accept."
)
@label_order_option
@seed_option
@device_option
@plot_option
@json_option
def audit_command(
    formula: str, model: str, alphabet: str | None, plot: Path | None, as_json: bool, **options: Any
) -> None:
    """Search for strings that a model gets wrong. The exit status is 1 if one is found.

    MODEL is a folder from `fologic compile` or `fologic train`, a Hugging Face folder, a .onnx
    file, or FILE.py:NAME for a function from a list of strings to their verdicts, which is run.
    Finding no failure does not show that there is none.

    \b
    Example:
      fologic audit '#a > #b' model.py:predict --alphabet ab --plot audit.png
    """
    from fologic.probes.auditing import audit
    from fologic.probes.auditing.scripts import is_script

    try:
        language = read_sentence_or_classifier(formula)
    except FologicError:
        if is_script(formula) or os.path.isdir(formula) or formula.endswith(".onnx"):
            raise click.UsageError(f"{formula} is a MODEL; the FORMULA comes first") from None
        raise
    symbols = read_alphabet(alphabet, options["words"])
    if isinstance(language, Formula) and symbols is not None:
        note_absent_symbols(language, symbols)
    found = audit(model, language, symbols, **options)
    if plot is not None:
        found.plot(plot)
    if as_json:
        say_json({"holds": found.failure is None} | found.report())
    else:
        _show(found)
    sys.exit(0 if found.failure is None else 1)


def _show(found: "Audit") -> None:
    if found.failure is None:
        say("no failure found")
    else:
        say(f"failure found, of length {found.length:,}: {quoted(found.failure)}")
        if len(found.failure) == found.length and (runs := _in_runs(found.failure)):
            say(f"that is {runs}")
        expected, given = (str(verdict).lower() for verdict in (found.expected, found.given))
        say(f"the language says {expected}, and the model says {given}")
    rows = [
        [
            f"{band.shortest}-{band.longest}",
            band.strings,
            _share(band.accuracy),
            band.random_strings,
            _share(band.random_accuracy),
        ]
        for band in found.by_length
    ]
    say()
    say_table(["lengths", "surveyed", "accuracy", "of them random", "accuracy"], rows)
    say()
    classes = ", ".join(f"{amount:,} {name}" for name, amount in found.classes.items())
    symbols = " ".join(map(quoted, found.alphabet[:8])) + " ..." * (len(found.alphabet) > 8)
    say(f"Queries: {found.queries:,} ({classes}), over the symbols {symbols}.")
    say(_coverage(found))


def _coverage(found: "Audit") -> str:
    if found.is_shortest:
        return "Every shorter string was tried, so no failure in range is shorter."
    missed = "a failure" if found.failure is None else "a shorter failure"
    caveat = f"This is a search, and may have missed {missed}."
    if found.exhaustive_to is None:
        return caveat
    span = f"of length {found.min_length:,} to {found.exhaustive_to:,}"
    if found.exhaustive_to == found.max_length:
        return f"Every string {span} was tried."
    return f"{caveat} It tried every string {span}."


def _share(accuracy: float | None) -> float | str:
    """One error must not be rounded away."""
    if accuracy is None:
        return ""
    return accuracy if accuracy == 1 else min(accuracy, 0.999)


def _in_runs(string: str) -> str | None:
    """As Python would write it, if it is a few runs, and one is too long to count by eye."""
    runs = [(quoted(symbol), len([*run])) for symbol, run in groupby(string)]
    if len(runs) > _LONG_RUN or all(length < _LONG_RUN for _, length in runs):
        return None
    return " + ".join(symbol + f" * {length}" * (length > 1) for symbol, length in runs)
