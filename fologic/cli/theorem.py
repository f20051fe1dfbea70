"""The options of `fologic theorem`, and the choice of its mode."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from fologic.cli.data_options import data_options
from fologic.cli.model_options import label_order_option
from fologic.cli.options import (
    OUTPUT_FILE,
    PATH,
    count_option,
    device_option,
    json_option,
    plot_option,
    read_alphabet,
    read_classifier,
    seed_option,
)
from fologic.nli.prefixes import DEFAULT_PREFIXES

if TYPE_CHECKING:
    from fologic.logic.classifier import Classifier

# Each mode: the parameter that chooses it, and those that not every mode takes.
_MODES = {
    "random": ("trials", "alphabet", "checkpoint", "seed"),
    "exhaustive": ("exhaustive", "alphabet", "checkpoint"),
    "strings": ("strings", "alphabet"),
    "data": ("data", "depth", "seed", "save_classifier", "save_sentence", "save_data", "plot"),
}
# A pretrained T has one construction, so it takes none of the options that choose one.
_ONLY_WITH_MODEL = ("rows", "deepest", "label_order")
_WITH_MODEL = (
    *("model", "data", "depth", "prefixes", "seed", "plot", "device"),
    *("columns", "label_names", "language", *_ONLY_WITH_MODEL),
)


@click.command("theorem")
@click.argument("data", type=PATH, required=False)
@click.option(
    "--model",
    metavar="NAME",
    help="T, as a pretrained BERT, RoBERTa or DeBERTa-v3 model's name or folder. T′ is its graft.",
)
@count_option("--rows", None, "With --model, rows to draw.  [default: what takes a few minutes]")
@count_option("--deepest", None, "With --model, also give so many rows all the prefixes that fit.")
@label_order_option
@click.option(
    "--random",
    "trials",
    type=click.IntRange(1),
    metavar="N",
    help="Run N random trials through every engine. Each draws whatever no option sets.",
)
@click.option("--exhaustive", is_flag=True, help="Check every string of at most w tokens.")
@click.option(
    "--string",
    "strings",
    multiple=True,
    help="Check this string of tokens, as in 'a [SEP] not b'; repeat the option for several.",
)
@click.option(
    "--depth",
    type=click.IntRange(0),
    default=8,
    show_default=True,
    help="Negate each hypothesis up to this many times.",
)
@click.option(
    "--prefix",
    "prefixes",
    multiple=True,
    help="A negation prefix; repeat the option to mix several.  "
    f"[default: {', '.join(DEFAULT_PREFIXES)}; with --exhaustive: not, no way]",
)
@click.option(
    "--classifier",
    type=PATH,
    help="T, as a file, a folder from `fologic train`, or - for standard input.  "
    "[default on data: a fitted bag of words]",
)
@click.option(
    "--transform",
    type=click.Choice(["pad", "none"]),
    help="Whether T′ reads the paper's f(σ), or σ itself.  [default: pad]",
)
@click.option(
    "--engine",
    type=click.Choice(["kernels", "sentence", "transformer"]),
    help="The form of T′.  [default: kernels]",
)
@click.option(
    "--width",
    type=click.IntRange(1),
    help="w; longer rows are left out.  [default on data: the longest negated row]",
)
@click.option(
    "--separator/--no-separator",
    "separated",
    default=True,
    help="The paper has none, and then a prefix inside a premise breaks the theorem.",
)
@click.option("--alphabet", metavar="WORDS", help="The words of a property test, or @FILE.")
@click.option(
    "--checkpoint", type=OUTPUT_FILE, help="Keep progress in this file, and go on from it."
)
@click.option(
    "--fault",
    type=click.Choice(["f", "columns", "run", "shift", "parity", "flip"]),
    help="Plant a fault in this stage of T′.",
)
@click.option("--save-classifier", type=OUTPUT_FILE, help="Write T as three sentences.")
@click.option("--save-sentence", type=OUTPUT_FILE, help="Write T′ as three sentences.")
@click.option(
    "--save-data",
    type=OUTPUT_FILE,
    help="Write the generated data set, in the format that its name says.",
)
@data_options
@plot_option
@seed_option
@device_option
@json_option
@click.pass_context
def theorem_command(
    context: click.Context, /, as_json: bool, read_options: dict[str, Any], **options: Any
) -> None:
    """Build T′ from a classifier T, run it, and check Theorem 1.

    T′ should give a row whose hypothesis has n negation prefixes T's label for the plain row,
    flipped n times. DATA is an NLI file; with none, a generated data set is used.

    --random, --exhaustive and --string are property tests, which take no DATA. The first two
    shrink a failure and print a command that repeats it, and torchrun splits them over its ranks.

    \b
    Examples:
      fologic theorem snli_1.0_dev.jsonl --depth 8 --plot theorem.png
      fologic theorem snli_1.0_dev.jsonl --model cross-encoder/nli-MiniLM2-L6-H768
      fologic theorem --random 100 --classifier mine.foc
      fologic theorem --exhaustive --width 13 --checkpoint run.json
    """
    # The modes have their own defaults, so only what the user gave is passed on.
    given = {
        name: value
        for name, value in options.items()
        if context.get_parameter_source(name) is not ParameterSource.DEFAULT
    }
    given |= read_options
    mode = _choose_mode(context, given)
    given.pop("exhaustive", None)
    if "transform" in given:
        given["padded"] = given.pop("transform") == "pad"
    if "classifier" in given:
        given["classifier"] = _read_classifier(given["classifier"])
    if "alphabet" in given:
        given["alphabet"] = read_alphabet(given["alphabet"], words=True)

    from fologic.cli.theorem_data import run_on_data
    from fologic.cli.theorem_tests import run_test
    from fologic.compiler.runtime.ranks import world_size

    if world_size() > 1 and "checkpoint" not in _MODES[mode]:
        raise click.UsageError("torchrun splits only --random and --exhaustive over its ranks")
    if "model" in given:
        from fologic.cli.theorem_model import run_on_model

        sys.exit(0 if run_on_model(as_json=as_json, **given) else 1)
    if mode == "data":
        sys.exit(0 if run_on_data(as_json=as_json, **given) else 1)
    sys.exit(0 if run_test(mode, as_json=as_json, **given) else 1)


def _read_classifier(path: Path) -> "Classifier":
    if not path.is_dir():
        return read_classifier(path)
    from fologic.proofs.properties.arguments import given_classifier

    return given_classifier(path)


def _choose_mode(context: click.Context, given: dict[str, Any]) -> str:
    """The mode, if all the options apply to it."""
    flags = {option.name: option.opts[0] for option in context.command.params} | {"data": "DATA"}
    mode = next((mode for mode, names in _MODES.items() if names[0] in given), "data")
    for name in given:
        if "model" in given and name not in _WITH_MODEL:
            raise click.UsageError(f"{flags[name]} does not go with --model")
        if "model" not in given and name in _ONLY_WITH_MODEL:
            raise click.UsageError(f"{flags[name]} goes with --model")
        takers = [flags[names[0]] for names in _MODES.values() if name in names]
        if takers and name not in _MODES[mode]:
            chosen = "a data set" if mode == "data" else flags[_MODES[mode][0]]
            hint = "" if flags[name] in takers else f"; it goes with {' or '.join(takers)}"
            raise click.UsageError(f"{flags[name]} does not go with {chosen}{hint}")
    for name in ("columns", "label_names", "language"):
        if name in given and "data" not in given:
            raise click.UsageError(f"{flags[name]} says how to read DATA, but there is none")
    if "data" in given and "save_data" in given:
        raise click.UsageError("--save-data writes the generated data set, so it takes no DATA")
    needs_f = ("f", "columns") if given.get("engine", "kernels") == "kernels" else ("f",)
    if given.get("fault") in needs_f and given.get("transform") == "none":
        raise click.UsageError(
            f"--fault {given['fault']} needs f, which --transform none leaves out"
        )
    return mode
