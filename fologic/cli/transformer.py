"""`fologic compile` and `fologic run`."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fologic.cli.hints import note_absent_symbols
from fologic.cli.options import (
    OUTPUT,
    PATH,
    FormulaCommand,
    alphabet_option,
    device_option,
    json_option,
    plot_option,
    read_alphabet,
    read_classifier,
    read_formula,
    words_option,
)
from fologic.cli.output import say, say_json
from fologic.cli.strings import check_sources, file_option, string_blocks, strings_argument
from fologic.errors import FologicError
from fologic.logic.classifier import LABELS, Classifier, describe_labels
from fologic.logic.syntax import any_of

if TYPE_CHECKING:
    from torch import Tensor

    from fologic.compiler import Transformer

Strings = Sequence[Sequence[str]]


@click.command("compile", cls=FormulaCommand)
@click.argument("formula", required=False)
@click.option("--classifier", type=PATH, help="Compile this classifier in place of a FORMULA.")
@alphabet_option
@words_option
@click.option("-o", "--output", type=OUTPUT, required=True, metavar="DIR", help="Where to save it.")
@click.option(
    "--max-length",
    type=click.IntRange(1),
    default=1024,
    show_default=True,
    help="The longest string that it must get right. It refuses longer ones.",
)
@click.option(
    "--dtype",
    type=click.Choice(["float16", "bfloat16", "float32", "float64"]),
    help="Refused if it is too narrow.  [default: float32 if that is enough, or else float64]",
)
@click.option("--onnx", type=OUTPUT, help="Also write it as this ONNX file.")
@json_option
def compile_command(
    formula: str | None,
    classifier: Path | None,
    alphabet: str | None,
    words: bool,
    output: Path,
    max_length: int,
    dtype: str | None,
    onnx: Path | None,
    as_json: bool,
) -> None:
    """Write the weights of a stock transformer encoder that decides FORMULA.

    FORMULA is text, or @path for a file. With no --alphabet, the model takes any symbol.

    \b
    Example:
      fologic compile '#a > #b' --alphabet ab -o majority
    """
    if (formula is None) == (classifier is None):
        raise click.UsageError("give either a FORMULA or --classifier")
    sentence = read_formula(formula or "") if classifier is None else read_classifier(classifier)
    symbols = read_alphabet(alphabet, words)
    note_absent_symbols(any_of(sentence) if isinstance(sentence, Classifier) else sentence, symbols)

    import torch

    from fologic.compiler.transformer import to_onnx, to_transformer

    chosen = None if dtype is None else getattr(torch, dtype)
    model = to_transformer(sentence, symbols, max_length=max_length, dtype=chosen, device="cpu")
    if onnx is not None:
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it lists packages that it lacks
        to_onnx(model, onnx)
    model.save(output)
    if as_json:
        say_json(model.summary())
        return
    say(
        "{0}: layers {layers}, width {width}, {parameters:,} parameters, {dtype} "
        "({bits} bits needed up to length {max_length:,})".format(output, **model.summary())
    )


@click.command("run", cls=FormulaCommand)
@click.argument("folder", type=PATH, metavar="DIR")
@strings_argument
@file_option
@words_option
@click.option("--stock", is_flag=True, help="Use the stock forward pass, which is quadratic.")
@plot_option
@device_option
@json_option
def run_command(
    folder: Path,
    strings: tuple[str, ...],
    file: Path | None,
    words: bool,
    stock: bool,
    plot: Path | None,
    device: str | None,
    as_json: bool,
) -> None:
    """Print a saved model's verdict on each string: true or false, or a classifier's label.

    DIR comes from `fologic compile` or `fologic train`. A model whose symbols are words reads
    words. --plot draws a compiled model's residual stream on one STRING.

    \b
    Example:
      fologic run majority aab abb
    """
    check_sources(strings, file)
    if plot is not None and (len(strings) != 1 or file is not None):
        raise click.UsageError("--plot takes exactly one STRING")

    from fologic.compiler import fixed_point
    from fologic.compiler.runtime.saving import read_config
    from fologic.compiler.transformer import Transformer, plot_stream

    judge: Callable[[Strings, int], tuple[list[Any], Tensor]]
    if read_config(folder)["kind"] == fixed_point.KIND:
        if stock or plot:
            raise FologicError(f"--stock and --plot are for compiled models; {folder} was trained")
        trained = fixed_point.load(folder, device=device)
        judge, words = partial(_judge_trained, trained), words or trained.words
    else:
        model = Transformer.load(folder, device=device)
        judge = partial(_judge_compiled, model, stock)
        words = words or any(len(symbol) != 1 for symbol in model.alphabet.symbols)

    report: dict[str, list[Any]] = {"verdicts": [], "logits": []}
    row = 1
    for block in string_blocks(strings, file, words):
        verdicts, logits = judge(block, row)
        row += len(block)
        if as_json:
            report["verdicts"] += verdicts
            report["logits"] += logits.tolist()
        else:
            click.echo("\n".join(map(str, verdicts)).lower())
        if plot is not None:
            plot_stream(model, block[0], plot)
    if as_json:
        say_json(report)


def _judge_compiled(
    model: "Transformer", stock: bool, strings: Strings, first_row: int
) -> tuple[list[Any], "Tensor"]:
    logits = model.logits(strings, stock=stock, first_row=first_row)
    verdicts = (logits > 0).tolist()
    if not model.is_classifier:
        return verdicts, logits
    for row, holding in enumerate(verdicts, first_row):
        if sum(holding) != 1:
            raise FologicError(f"the classifier gives row {row} {describe_labels(holding)}")
    return [LABELS[holding.index(True)] for holding in verdicts], logits


def _judge_trained(model: Any, strings: Strings, first_row: int) -> tuple[list[Any], "Tensor"]:
    from fologic.compiler.fixed_point.numeric import labels_of

    logits = model(strings)
    names = LABELS if model.is_classifier else (False, True)
    return [names[label] for label in labels_of(logits).tolist()], logits.squeeze(1)
