"""`fologic sat`, `valid`, `equiv`, `implies` and `partition`: each looks for a shortest string."""

import sys
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from fologic.cli.hints import note_absent_symbols
from fologic.cli.options import (
    OUTPUT_FILE,
    FormulaCommand,
    alphabet_option,
    json_option,
    read_alphabet,
    read_classifier,
    read_formula,
    read_sentence_or_classifier,
    timeout_option,
    together,
    words_option,
)
from fologic.cli.output import note, quoted, say, say_json
from fologic.data.files import writing
from fologic.deadline import Deadline
from fologic.errors import FologicError, UndecidedError
from fologic.logic.alphabet import named_symbols
from fologic.logic.classifier import (
    LABELS,
    Classifier,
    as_sentences,
    describe_labels,
    disagreement,
    mislabelled,
)
from fologic.logic.pattern import patterns_in
from fologic.logic.syntax import Formula

if TYPE_CHECKING:
    from fologic.checker import Witness

_LONGEST_SHOWN = 200  # tokens; a longer string is shown as counts, or as runs if its order matters
_MOST_RUNS = 20


def _decider(name: str) -> Callable[[Callable[..., None]], click.Command]:
    length: dict[str, Any] = {"type": click.IntRange(0), "metavar": "N"}
    options = together(
        alphabet_option,
        words_option,
        click.option("--min-length", default=0, help="Leave out shorter strings.", **length),
        click.option("--max-length", help="Leave out longer strings.", **length),
        timeout_option,
        click.option(
            "-o", "--output", type=OUTPUT_FILE, help="Write the string found, however long."
        ),
        json_option,
    )
    return lambda function: click.command(name, cls=FormulaCommand)(options(function))


class _Decision(NamedTuple):
    sought: Formula
    answers: tuple[str, str]  # with such a string, and without
    role: str = "counterexample"
    # What the string shows: for the JSON, and in words.
    explain: Callable[["Witness"], tuple[dict[str, Any], str]] | None = None


@_decider("sat")
@click.argument("formula")
def sat_command(formula: str, **options: Any) -> None:
    """Find a shortest accepted string, or prove that there is none.

    \b
    Example:
      fologic sat '#a = 2#b and #b >= 3'
    """
    _decide(
        _Decision(read_formula(formula), ("satisfiable", "unsatisfiable"), "witness"), **options
    )


@_decider("valid")
@click.argument("formula")
def valid_command(formula: str, **options: Any) -> None:
    """Prove that every string is accepted, or find a shortest that is not.

    \b
    Example:
      fologic valid '#a + #b = #p[true]' --alphabet ab
    """
    _decide(_Decision(~read_formula(formula), ("not valid", "valid")), **options)


@_decider("equiv")
@click.argument("first")
@click.argument("second")
def equiv_command(first: str, second: str, **options: Any) -> None:
    """Prove that two sentences agree, or find a shortest string where not.

    FIRST and SECOND may also both be classifiers, each as @path.

    \b
    Example:
      fologic equiv '#a > #b' '2#a > #p[true]' --alphabet ab
    """
    left, right = read_sentence_or_classifier(first), read_sentence_or_classifier(second)

    def explain(found: "Witness") -> tuple[dict[str, Any], str]:
        if isinstance(left, Classifier) and isinstance(right, Classifier):
            labels = {"first": found.labels(left), "second": found.labels(right)}
            given = (" and ".join(names) or "no label" for names in labels.values())
            return {"labels": labels}, "the first gives it {}, and the second {}".format(*given)
        side = "first" if found.satisfies(as_sentences(left)[0]) else "second"
        return {"accepted_by": side}, f"only the {side} sentence accepts it"

    answers = ("not equivalent", "equivalent")
    _decide(_Decision(disagreement(left, right), answers, explain=explain), **options)


@_decider("implies")
@click.argument("first")
@click.argument("second")
def implies_command(first: str, second: str, **options: Any) -> None:
    """Prove that SECOND accepts whatever FIRST does, or find a shortest exception.

    \b
    Example:
      fologic implies '#a > #b' 'exists p. Q_a(p)'
    """
    sought = read_formula(first) & ~read_formula(second)
    _decide(_Decision(sought, ("not implied", "implied")), **options)


@_decider("partition")
@click.argument("classifier")
def partition_command(classifier: str, **options: Any) -> None:
    """Prove that a classifier gives every string exactly one label.

    CLASSIFIER is a file that defines entailment, neutral and contradiction.

    \b
    Example:
      fologic partition examples/classifier.foc
    """
    sentences = read_classifier(classifier)

    def explain(found: "Witness") -> tuple[dict[str, Any], str]:
        labels = found.labels(sentences)
        return {"labels": labels}, f"it gets {describe_labels([x in labels for x in LABELS])}"

    answers = ("not a partition", "a partition: every string gets exactly one label")
    _decide(_Decision(mislabelled(sentences), answers, explain=explain), **options)


def _decide(
    decision: _Decision,
    *,
    alphabet: str | None,
    words: bool,
    min_length: int,
    max_length: int | None,
    timeout: float,
    output: Path | None,
    as_json: bool,
) -> None:
    from fologic.checker.search import Search

    symbols, named = read_alphabet(alphabet, words), named_symbols(decision.sought)
    note_absent_symbols(decision.sought, symbols)
    deadline = Deadline(timeout)
    search = Search(decision.sought, symbols, min_length=min_length, max_length=max_length)
    try:
        search.run(deadline)
    except UndecidedError as error:
        if search.findings.best is None:
            if as_json:
                say_json({"holds": None, "answer": "undecided", decision.role: None})
            else:
                say("undecided")
            raise
        note(f"note: the answer is proved, but not that this string is a shortest: {error}")

    found, answer = search.findings.best, decision.answers[search.findings.best is None]
    holds = (found is not None) == (decision.role == "witness")
    report: dict[str, Any] = {"holds": holds, "answer": answer, decision.role: None}
    if patterns_in([decision.sought]):
        report["alphabet"] = list(search.symbols)
    last = "any length" if max_length is None else f"{max_length:,}"
    is_ranged = min_length or max_length is not None
    lines = [f"{answer} (lengths from {min_length:,} to {last})" if is_ranged else answer]
    if found:
        joint = " " if words or any(len(symbol) != 1 for symbol in symbols or named) else ""
        details, meaning = decision.explain(found) if decision.explain else ({}, "")
        shown = _describe(found) | {"shortest": search.findings.low >= found.length} | details
        report[decision.role] = shown
        lines += [*_lines(decision.role, shown, joint), *([meaning] if meaning else [])]
        unnamed = set() if symbols else found.counts().keys() - named
        lines += [f"{quoted(s)} stands for any symbol that is not named" for s in unnamed]
    if as_json:
        say_json(report)
    else:
        say("\n".join(lines))
    if found and output:
        _write_line(found, joint, output)
    sys.exit(0 if holds else 1)


def _write_line(found: "Witness", joint: str, output: Path) -> None:
    for symbol in found.counts():
        if symbol.split() != [symbol] if joint else symbol in "\r\n":
            raise FologicError(
                f"cannot write {output}: a line of {'words' if joint else 'text'} cannot hold "
                f"the symbol {symbol!r}; --json gives the string"
            )
    with writing(output) as file:
        file.write(joint.join(found.tokens()) + "\n")


def _describe(found: "Witness") -> dict[str, Any]:
    return {
        "length": found.length,
        "tokens": found.tokens() if found.length <= _LONGEST_SHOWN or found.spelling else None,
        "counts": [{"where": str(part.where), "symbols": part.symbols} for part in found.parts],
    }


def _lines(role: str, shown: dict[str, Any], joint: str) -> list[str]:
    title = f"{'shortest ' * shown['shortest']}{role}, of length {shown['length']:,}:"
    if shown["tokens"] is not None:
        runs = [f"{len([*run]):,} × {quoted(s)}" for s, run in groupby(shown["tokens"])]
        if shown["length"] > _LONGEST_SHOWN and len(runs) <= _MOST_RUNS:
            return [title, f"  {', then '.join(runs)}"]
        return [f"{title} {quoted(joint.join(shown['tokens']))}"]
    lines = [title]
    for part in shown["counts"]:
        amounts = ", ".join(f"{k:,} × {quoted(s)}" for s, k in part["symbols"].items())
        lines.append(f"  {amounts}" + ("" if part["where"] == "⊤" else f" where {part['where']}"))
    return lines
