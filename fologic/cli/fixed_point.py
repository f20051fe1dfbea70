"""`fologic train` and `fologic extract`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fologic.cli.data_options import data_options
from fologic.cli.options import (
    OUTPUT,
    OUTPUT_FILE,
    PATH,
    device_option,
    json_option,
    seed_option,
    words_option,
)
from fologic.cli.output import note, quoted, say, say_json
from fologic.data.files import writing
from fologic.data.guard import check_folder
from fologic.logic.classifier import LABELS, Classifier

if TYPE_CHECKING:
    from fologic.compiler.fixed_point.held_out import Assessment, ErrorCount
    from fologic.nli.records import ReadOptions

_SAME_STRING = "The data gives one string two labels."
_SAME_BAG = "The model sees only how often each symbol stands at each position mod the period."


def _size_option(name: str, text: str) -> Callable[[Any], Any]:
    return click.option(f"--{name}", type=int, metavar="N", help=text)


@click.command("train")
@click.argument("data", type=PATH)
@click.option("-o", "--output", type=OUTPUT, required=True, help="The folder to save the model in.")
@words_option
@click.option("--nli", is_flag=True, help="DATA holds NLI rows.  [default: if it reads as such]")
@data_options
@_size_option("layers", "Encoder layers.  [default: 1]")
@_size_option("width", "Channels of the residual stream.  [default: 8]")
@_size_option("heads", "Attention heads.  [default: 2]")
@_size_option("hidden", "Units of a feed-forward block.  [default: 16]")
@_size_option("period", "Of the position embeddings.  [default: 1, 2 and 3 are tried; for NLI 1]")
@_size_option("bits", "Of a weight or an activation, from 3 to 8.  [default: 4]")
@_size_option("steps", "Gradient steps in an attempt, at most.  [default: 1000]")
@_size_option("attempts", "Fresh starts, until one fits.  [default: 6; past 256 symbols 1]")
@click.option(
    "--held-out",
    type=click.FloatRange(0, 1, max_open=True),
    default=0.1,
    show_default=True,
    metavar="SHARE",
    help="Of the different strings, kept out of training to measure the model on.",
)
@click.option("--prune/--no-prune", default=True, help="Zero the parts that are not needed.")
@seed_option
@device_option
@json_option
def train_command(
    data: Path,
    output: Path,
    words: bool,
    nli: bool,
    read_options: "ReadOptions",
    held_out: float,
    as_json: bool,
    **options: Any,
) -> None:
    """Train a fixed-point transformer, with its rounding in the loop.

    DATA holds labelled strings, as `fologic sample` writes them, or NLI rows.

    \b
    Example:
      fologic sample '#a > #b' --alphabet ab -o majority.jsonl
      fologic train majority.jsonl -o majority
    """
    from fologic.compiler.fixed_point import train
    from fologic.compiler.fixed_point.examples import read_examples
    from fologic.compiler.fixed_point.held_out import assess, hold_out
    from fologic.compiler.fixed_point.training import tokenizer_of
    from fologic.compiler.runtime.saving import MODEL_FOLDER, WEIGHTS
    from fologic.compiler.runtime.tokens import tokenized

    if (data / WEIGHTS).is_file():
        raise click.UsageError(
            f"{data} is a model, but DATA is the rows to train on; training starts from new weights"
        )
    check_folder(output, MODEL_FOLDER)
    strings, labels, tokenizer, layout, left_out = read_examples(
        data, words=words, nli=nli, **read_options
    )
    classifier, tokenizer = tokenizer == "nli", tokenizer or tokenizer_of(strings)
    rows = tokenized(strings, tokenizer)
    is_held = hold_out(rows, labels, held_out, options["seed"])
    kept = [row for row, held in enumerate(is_held) if not held]
    model = train(
        [rows[row] for row in kept],
        [labels[row] for row in kept],
        classifier=classifier,
        tokenizer=tokenizer,
        **{name: value for name, value in options.items() if value is not None},
    )
    model.save(output)
    found = assess(model, rows, labels, is_held)
    joined = ("" if tokenizer == "characters" else " ").join
    pair = [(joined(rows[n]), labels[n]) for n in (found.conflict.pair if found.conflict else ())]
    if as_json:
        made = {"symbols": len(model.alphabet), "classifier": classifier, "tokenizer": tokenizer}
        read = {} if layout is None else layout.report() | {"left_out": left_out}
        say_json(_figures(found, pair) | vars(model.shape) | made | read)
        return
    if layout is not None:
        say(str(layout))
    if left_out:
        say(f"Rows left out, as they have none of the three labels: {left_out:,}.")
    sizes = ", ".join(f"{name} {value}" for name, value in vars(model.shape).items())
    say(f"Model: {sizes}, symbols {len(model.alphabet):,}")
    say(f"Right on {_right(found.training)} training rows.")
    if found.held_out.rows:
        say(f"Right on {_right(found.held_out)} held-out rows, whose strings it never trained on.")
        if 0 < found.new_bags.rows < found.held_out.rows:
            say(f"Right on {_right(found.new_bags)} of those whose counts are new too.")
    elif held_out:
        say("No row is held out: there are too few different strings.")
    if found.conflict:
        names = LABELS if classifier else ("false", "true")
        shown = (f"{quoted(text)} is {names[n]}" for text, n in pair)
        say(
            f"No model of period {model.shape.period} can be right on more than "
            f"{found.conflict.ceiling:,} of all {len(rows):,} rows: " + ", but ".join(shown) + "."
        )
        say(_SAME_STRING if pair[0][0] == pair[1][0] else _SAME_BAG)
    elif found.training.errors:
        note("For a closer fit, try another --period, or more --steps, --attempts or --width.")


def _right(counted: "ErrorCount") -> str:
    return f"{counted.rows - counted.errors:,} of {counted.rows:,}"


def _figures(found: "Assessment", pair: list[tuple[str, int]]) -> dict[str, Any]:
    training, held_out, strings, new_bags, conflict = found
    rows, errors = training.rows + held_out.rows, training.errors + held_out.errors
    return {
        "rows": rows,
        "errors": errors,
        "accuracy": 1 - errors / rows,
        "training": training.report(),
        "held_out": held_out.report() | {"strings": strings, "new_bags": new_bags.report()},
        "ceiling": conflict.ceiling / rows if conflict else 1.0,
        "conflict": [{"string": text, "label": label} for text, label in pair] or None,
    }


@click.command("extract")
@click.argument("folder", type=PATH, metavar="DIR")
@click.option("-o", "--output", type=OUTPUT_FILE, help="Write the sentence to a file.")
@click.option(
    "--timeout",
    type=click.FloatRange(0),
    default=20,
    show_default=True,
    metavar="SECONDS",
    help="Look this long for a shorter, equivalent sentence; 0 gives the model's own arithmetic.",
)
@json_option
def extract_command(folder: Path, output: Path | None, timeout: float, as_json: bool) -> None:
    """Print the sentence that equals a trained model on every string.

    A model that was trained on NLI rows gives a classifier of three sentences.

    \b
    Example:
      fologic extract majority -o majority.foc
      fologic equiv @majority.foc '#a > #b'
    """
    from fologic.compiler.fixed_point import extract, load
    from fologic.logic.dag import walk
    from fologic.logic.syntax import Compare

    found = extract(load(folder, device="cpu"), timeout=timeout)
    if output:
        with writing(output) as file:
            print(found, file=file)
    if as_json:
        nodes = walk(found if isinstance(found, Classifier) else [found])
        comparisons = sum(isinstance(node, Compare) for node in nodes)
        say_json({"comparisons": comparisons} | ({} if output else {"sentence": str(found)}))
    elif not output:
        say(str(found))
