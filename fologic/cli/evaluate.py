"""`fologic eval`."""

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fologic.cli.hints import note_impossible_tokens, note_wildcards, note_words
from fologic.cli.options import (
    PATH,
    FormulaCommand,
    formula_text,
    json_option,
    parse_sentence_or_classifier,
    read_alphabet,
    read_classifier,
    words_option,
)
from fologic.cli.output import note, say, say_json, say_table
from fologic.cli.strings import check_sources, file_option, string_blocks, strings_argument
from fologic.cli.verdicts import say_labels, say_prefixes, say_verdicts
from fologic.errors import FologicError
from fologic.logic.alphabet import named_symbols
from fologic.logic.classifier import Classifier
from fologic.logic.parser import parse_parts
from fologic.logic.pattern import any_string, patterns_in
from fologic.logic.syntax import Formula, Node

if TYPE_CHECKING:
    from fologic.nli.tokenizers import Tokenizer


@click.command("eval", cls=FormulaCommand)
@click.argument("formula", required=False)
@strings_argument
@file_option
@words_option
@click.option("--alphabet", metavar="SYMBOLS", help="With a pattern, what . and [^a] range over.")
@click.option("--classifier", type=PATH, help="Label strings with this file, in place of FORMULA.")
@click.option("--explain", is_flag=True, help="Show the counts and comparisons behind a verdict.")
@click.option(
    "--prefixes", is_flag=True, help="Give a verdict for each prefix, the empty one first."
)
@click.option("--score", type=PATH, help="Compare the verdicts with the labels in a data set.")
@json_option
def eval_command(
    formula: str | None,
    strings: tuple[str, ...],
    file: Path | None,
    words: bool,
    alphabet: str | None,
    classifier: Path | None,
    explain: bool,
    prefixes: bool,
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
        text, source = formula_text(formula)
        sentence = parse_sentence_or_classifier(text, source)
    else:
        raise click.UsageError("Missing argument 'FORMULA'.")
    if isinstance(sentence, Formula) and patterns_in([sentence]):
        if explain:
            raise FologicError(
                "--explain shows counts, and a pattern has none; --prefixes shows where its "
                "verdict changes, and `fologic expressible` looks for a sentence to explain"
            )
        symbols = read_alphabet(alphabet, words)
        note_wildcards(sentence, symbols)
        sentence = sentence if symbols is None else sentence & any_string(symbols)
    elif alphabet is not None:
        raise click.UsageError("--alphabet goes with a pattern; a sentence takes any symbol")
    if isinstance(sentence, Classifier):
        if score or explain or prefixes:
            raise click.UsageError("--score, --explain and --prefixes take no classifier")
        check_sources(strings, file)
        return say_labels(sentence, _tokenizer(sentence, words), strings, file, as_json)
    if prefixes and (score or explain):
        raise click.UsageError("--prefixes goes with neither --score nor --explain")
    if score is not None:
        from fologic.cli.score import report_score

        if strings or file or explain:
            raise click.UsageError("--score takes no other strings, and no --explain")
        return report_score(sentence, score, words, as_json)
    check_sources(strings, file)
    if not words:
        note_words(sentence)
    if explain:
        each = chain.from_iterable(string_blocks(strings, file, words))
        return _explain(sentence, parse_parts(text, source=source), list(each), as_json)
    (say_prefixes if prefixes else say_verdicts)(sentence, words, strings, file, as_json)


def _tokenizer(classifier: Classifier, words: bool) -> "Tokenizer":
    from fologic.nli.tokenizers import pick_tokenizer

    tokenizer = pick_tokenizer(None, named_symbols(*classifier), classifier=True, words=words)
    if tokenizer == "characters":
        note("note: the classifier names only characters, so strings are read as such; see --words")
    elif not words:
        note_impossible_tokens(classifier)
    return tokenizer


def _explain(sentence: Formula, named: dict[str, Node], strings: list[Any], as_json: bool) -> None:
    from fologic.circuit.explanation import Explainer

    explainer = Explainer(sentence, named)
    verdicts = map(sentence.decide, strings)
    if as_json:
        say_json({"verdicts": list(verdicts), "explanations": list(map(explainer, strings))})
        return
    for string, verdict in zip(strings, verdicts, strict=True):
        explanation = explainer(string)
        say(_shown(verdict))
        if rows := explanation.get("positions"):
            cells = [[row["part"], *map(_cell, row["values"])] for row in rows]
            say_table(["p", *map(str, range(1, len(string) + 1))], [["symbol", *string], *cells])
        for count in explanation["counts"]:
            say("  {count} = {value}".format(**count))
        for comparison in explanation["comparisons"]:
            holds = _shown(comparison["holds"])
            say("  {comparison}: {left} {relation} {right} is ".format(**comparison) + holds)


def _shown(verdict: bool) -> str:
    return "true" if verdict else "false"


def _cell(value: bool | int | str) -> int | str:
    return "⊥⊤"[value] if isinstance(value, bool) else value
