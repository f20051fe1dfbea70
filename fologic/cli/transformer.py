"""`fologic compile` and `fologic run`."""

import logging
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from fologic.cli.hints import (
    note_absent_symbols,
    note_impossible_tokens,
    note_spaces,
    note_untrained_symbols,
)
from fologic.cli.options import (
    OUTPUT,
    OUTPUT_FILE,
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
from fologic.cli.output import note, say, say_json
from fologic.cli.strings import check_sources, file_option, string_blocks, strings_argument
from fologic.data.files import replacing
from fologic.data.guard import check_folder
from fologic.logic.classifier import Classifier
from fologic.logic.syntax import any_of


@click.command("compile", cls=FormulaCommand)
@click.argument("formula", required=False)
@click.option("--classifier", type=PATH, help="Compile this classifier in place of a FORMULA.")
@alphabet_option
@words_option
@click.option("--nli", is_flag=True, help="It reads NLI rows: `premise [SEP] hypothesis`.")
@click.option("-o", "--output", type=OUTPUT, required=True, metavar="DIR", help="Where to save it.")
@click.option(
    "--max-length",
    type=click.IntRange(1),
    default=1024,
    show_default=True,
    help="The longest string that it must get right. It refuses longer ones.",
)
@click.option(
    "--causal",
    is_flag=True,
    help="Use a causal mask, and judge every prefix. A sentence with order always does.",
)
@click.option(
    "--dtype",
    type=click.Choice(["float16", "bfloat16", "float32", "float64"]),
    help="Refused if it is too narrow.  [default: float32 if that is enough, or else float64]",
)
@click.option("--onnx", type=OUTPUT_FILE, help="Also write it as this ONNX file.")
@json_option
def compile_command(
    formula: str | None,
    classifier: Path | None,
    alphabet: str | None,
    words: bool,
    nli: bool,
    output: Path,
    max_length: int,
    causal: bool,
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
    symbols = read_alphabet(alphabet, words or nli)
    note_absent_symbols(any_of(sentence) if isinstance(sentence, Classifier) else sentence, symbols)

    import torch

    from fologic.compiler.runtime.saving import MODEL_FOLDER
    from fologic.compiler.transformer import to_onnx, to_transformer

    check_folder(output, MODEL_FOLDER)
    chosen = None if dtype is None else getattr(torch, dtype)
    model = to_transformer(
        sentence,
        symbols,
        max_length=max_length,
        causal=causal,
        words=words,
        tokenizer="nli" if nli else None,
        dtype=chosen,
        device="cpu",
        for_onnx=onnx is not None,
    )
    if model.tokenizer == "nli" and isinstance(sentence, Classifier):
        note_impossible_tokens(sentence)
    with ExitStack() as outputs:  # the graph takes its place only once the model is saved too
        if onnx is not None:
            logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it lists packages it lacks
            to_onnx(model, outputs.enter_context(replacing(onnx)))
        model.save(output)
    if as_json:
        say_json(model.summary())
        return
    text = "{0}: {1}layers {layers}, width {width}, {parameters:,} parameters, {dtype} "
    text += "({bits} bits needed up to length {max_length:,})"
    say(text.format(output, "causal, " * model.causal, **model.summary()))


@click.command("run", cls=FormulaCommand)
@click.argument("folder", type=PATH, metavar="DIR")
@strings_argument
@file_option
@words_option
@click.option("--stock", is_flag=True, help="Use the stock forward pass, which is quadratic.")
@click.option(
    "--prefixes", is_flag=True, help="Give a verdict for each prefix, the empty one first."
)
@plot_option
@device_option
@json_option
def run_command(
    folder: Path,
    strings: tuple[str, ...],
    file: Path | None,
    words: bool,
    stock: bool,
    prefixes: bool,
    plot: Path | None,
    device: str | None,
    as_json: bool,
) -> None:
    """Print a saved model's verdict on each string: true or false, or a classifier's label.

    DIR comes from `fologic compile` or `fologic train`. It cuts each STRING into tokens as it did
    when it was made. --plot draws a compiled model's residual stream on one STRING.

    \b
    Example:
      fologic run majority aab abb
    """
    check_sources(strings, file)
    if plot is not None and (len(strings) != 1 or file is not None):
        raise click.UsageError("--plot takes exactly one STRING")

    from fologic.compiler.models import judge, judge_prefixes, load
    from fologic.compiler.transformer import Transformer, plot_stream

    model = load(folder, device=device)
    if not isinstance(model, Transformer):
        if stock or prefixes or plot:
            raise click.UsageError(
                f"--stock, --prefixes and --plot are for compiled models; {folder} was trained"
            )
    elif model.exact is False:
        note(f"The weights in {folder} were changed after compiling, so its verdicts may be wrong.")

    report: dict[str, list[Any]] = {"verdicts": [], "logits": []}
    row = 1
    lines: Iterable[str]
    rows: Iterable[tuple[object, object]]
    for block in string_blocks(strings, file, words and model.tokenizer == "characters"):
        if row == 1 and model.tokenizer == "characters":
            if not isinstance(model, Transformer):
                note_untrained_symbols(block, model.alphabet)
            elif file and any(" " in string for string in block):
                note_spaces(model.alphabet.symbols)
        if prefixes:
            each = judge_prefixes(model, block, stock=stock, first_row=row)
            lines = (" ".join(map(str, judged.verdicts)) for judged in each)
            rows = ((judged.verdicts, judged.logits.tolist()) for judged in each)
        else:
            verdicts, logits = judge(model, block, stock=stock, first_row=row)
            lines, rows = map(str, verdicts), zip(verdicts, logits.tolist(), strict=True)
        row += len(block)
        if as_json:
            for verdict, logit in rows:
                report["verdicts"].append(verdict)
                report["logits"].append(logit)
        else:
            click.echo("\n".join(lines).lower())
        if plot is not None and isinstance(model, Transformer):
            plot_stream(model, block[0], plot)
    if as_json:
        say_json(report)
