"""`fologic expressible`."""

import sys
from typing import TYPE_CHECKING

import click

from fologic.cli.hints import note_wildcards
from fologic.cli.options import (
    FormulaCommand,
    alphabet_option,
    json_option,
    read_alphabet,
    read_formula,
)
from fologic.cli.output import quoted, say, say_json
from fologic.errors import FologicError
from fologic.logic.alphabet import named_symbols
from fologic.logic.pattern import Pattern
from fologic.logic.syntax import Formula

if TYPE_CHECKING:
    from fologic.regular.expressibility import Obstacle


@click.command("expressible", cls=FormulaCommand)
@click.argument("pattern", metavar="re:PATTERN")
@alphabet_option
@json_option
def expressible_command(pattern: str, alphabet: str | None, as_json: bool) -> None:
    """Say whether FOC[+;MOD] and C-RASP define a regular language.

    A yes comes with a sentence, and a no with the strings that show why. The exit status is 0 if
    either logic defines it.

    \b
    Example:
      fologic expressible 're:(ab)*'
    """
    from fologic.regular.expressibility import expressible

    if not pattern.startswith(("re:", "@")) or not isinstance(
        language := read_formula(pattern), Pattern
    ):
        raise FologicError("expected a regular expression after re:, as in 're:(ab)*'")
    symbols = read_alphabet(alphabet, words=False)
    note_wildcards(language, symbols)
    answer = expressible(language, symbols)
    holds = answer.foc or answer.c_rasp
    logics = {
        "foc": ("FOC[+;MOD]", answer.foc_sentence, answer.foc_obstacle),
        "c_rasp": ("C-RASP", answer.c_rasp_sentence, answer.c_rasp_obstacle),
    }
    beyond = None if holds else answer.any_sentence
    if as_json:
        report = {"holds": holds, "foc": answer.foc, "c_rasp": answer.c_rasp}
        sentences = {"sentence": answer.sentence, "extended_sentence": beyond}
        sentences |= {f"{key}_sentence": sentence for key, (_, sentence, _) in logics.items()}
        say_json(
            report
            | {"alphabet": symbols or list(named_symbols(language))}
            | {key: None if found is None else str(found) for key, found in sentences.items()}
            | {f"{key}_obstacle": why and why._asdict() for key, (*_, why) in logics.items()}
        )
    else:
        for name, sentence, obstacle in logics.values():
            _show(name, sentence, obstacle)
        if beyond is not None:
            _show("With offsets, MOD and last together", beyond, None)
    sys.exit(0 if holds else 1)


def _show(logic: str, sentence: Formula | None, obstacle: "Obstacle | None") -> None:
    if obstacle is not None:
        reason, accepted, rejected = obstacle
        lines = [reason, f"{quoted(accepted)} is accepted, and {quoted(rejected)} is not"]
    elif sentence is None:
        lines = ["its sentence is too large to build"]
    else:
        lines = str(sentence).split("\n")
    say("\n  ".join([f"{logic}: {'no' if obstacle else 'yes'}", *lines]))
