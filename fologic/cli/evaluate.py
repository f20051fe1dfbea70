"""`fologic eval`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from fologic.cli.hints import note_impossible_tokens, note_words
from fologic.cli.options import (
    PATH,
    FormulaCommand,
    json_option,
    read_classifier,
    read_sentence_or_classifier,
    words_option,
)
from fologic.cli.output import note, say, say_json
from fologic.cli.strings import (
    check_sources,
    file_option,
    line_blocks,
    string_blocks,
    strings_argument,
)
from fologic.logic.alphabet import named_symbols
from fologic.logic.classifier import LABELS, Classifier
from fologic.logic.syntax import Formula

_WORTH_IMPORTING_NUMPY = 1 << 19  # characters


@click.command("eval", cls=FormulaCommand)
@click.argument("formula", required=False)
@strings_argument
@file_option
@words_option
@click.option("--classifier", type=PATH, help="Label strings with this file, in place of FORMULA.")
@click.option("--explain", is_flag=True, help="Show the counts and comparisons behind a verdict.")
@click.option("--score", type=PATH, help="Compare the verdicts with the labels in a data set.")
@json_option
def eval_command(
    formula: str | None,
    strings: tuple[str, ...],
    file: Path | None,
    words: bool,
    classifier: Path | None,
    explain: bool,
    score: Path | None,
    as_json: bool,
) -> None:
    """Print true or false for each string, or the label that a classifier gives it.

    FORMULA is text, or @path for a file. An empty line is the empty string.

    \b
    Example:
      fologic eval '#a > #b' aab abb --explain
      fologic eval @classifier.foc 'A dog runs. [SEP] Nobody moves.'
    """
    sentence: Formula | Classifier
    if classifier is not None:
        sentence = read_classifier(classifier)
        strings = strings if formula is None else (formula, *strings)
    elif formula is not None:
        sentence = read_sentence_or_classifier(formula)
    else:
        raise click.UsageError("Missing argument 'FORMULA'.")
    if isinstance(sentence, Classifier):
        if score or explain:
            raise click.UsageError("--score and --explain take a sentence, not a classifier")
        check_sources(strings, file)
        return _say_labels(sentence, strings, file, words, as_json)
    if score is not None:
        from fologic.cli.score import report_score

        if strings or file or explain:
            raise click.UsageError("--score takes no other strings, and no --explain")
        return report_score(sentence, score, words, as_json)
    check_sources(strings, file)
    if not words:
        note_words(sentence)
    if explain:
        blocks = string_blocks(strings, file, words)
        _explain(sentence, [string for block in blocks for string in block], as_json)
    elif as_json:
        say_json({"verdicts": [*map(bool, b"".join(_verdicts(sentence, strings, file, words)))]})
    else:
        for block in _verdicts(sentence, strings, file, words):
            click.echo(block.replace(b"\0", b"false\n").replace(b"\1", b"true\n"), nl=False)


def _verdicts(
    sentence: Formula, strings: tuple[str, ...], file: Path | None, words: bool
) -> Iterator[bytes]:
    """In blocks, one byte a string."""
    for block in string_blocks(strings, file if words else None, words):
        yield bytes(map(sentence.decide, block))
    for text in line_blocks(None if words else file):
        if len(text) < _WORTH_IMPORTING_NUMPY:
            yield bytes(map(sentence.decide, text.split("\n")[:-1]))
        else:
            from fologic.batch import evaluate_lines

            yield evaluate_lines(sentence, text).tobytes()


def _say_labels(
    classifier: Classifier, strings: tuple[str, ...], file: Path | None, words: bool, as_json: bool
) -> None:
    from fologic.nli.tokenizers import SPLITS, pick_tokenizer

    tokenizer = pick_tokenizer(None, named_symbols(*classifier), classifier=True, words=words)
    if tokenizer == "characters":
        note("note: the classifier names only characters, so strings are read as such; see --words")
    elif not words:
        note_impossible_tokens(classifier)
    blocks = (
        [LABELS[classifier.label(SPLITS[tokenizer](str(text)))] for text in block]
        for block in string_blocks(strings, file, words=False)
    )
    if as_json:
        say_json({"verdicts": [label for block in blocks for label in block]})
    else:
        for block in blocks:
            click.echo("\n".join(block))


def _explain(sentence: Formula, strings: list[Any], as_json: bool) -> None:
    from fologic.circuit.explanation import Explainer

    explainer = Explainer(sentence)
    verdicts = map(sentence.decide, strings)
    if as_json:
        say_json({"verdicts": list(verdicts), "explanations": list(map(explainer, strings))})
        return
    for verdict, explanation in zip(verdicts, map(explainer, strings), strict=True):
        say(str(verdict).lower())
        for count in explanation["counts"]:
            say("  {count} = {value}".format(**count))
        for comparison in explanation["comparisons"]:
            holds = str(comparison["holds"]).lower()
            say("  {comparison}: {left} {relation} {right} is ".format(**comparison) + holds)
