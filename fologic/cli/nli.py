"""`fologic nli`: the negation experiments."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fologic.cli import model_reports
from fologic.cli import nli_reports as reports
from fologic.cli.data_options import data_options
from fologic.cli.graft import graft_command
from fologic.cli.model_options import (
    grid_options,
    list_option,
    model_option,
    model_or_predictions_options,
    predictions_output_option,
    running_options,
    take,
    training_options,
)
from fologic.cli.options import (
    OUTPUT,
    PATH,
    Decorator,
    count_option,
    json_option,
    plot_option,
    seed_option,
    split_option,
    together,
)
from fologic.nli.prefixes import DEFAULT_PREFIXES

if TYPE_CHECKING:
    from fologic.probes.negation.pool import Source

_USUAL, _OTHER = DEFAULT_PREFIXES


def _prefix_option(name: str, dest: str, default: str, help: str) -> Decorator:
    return click.option(
        name, dest, metavar="TEXT", multiple=True, default=[default], show_default=True, help=help
    )


def _prefixes_and_controls(help: str) -> Decorator:
    """Give a command one argument, `prefixes`, in which the controls are marked."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @click.option(
            "--prefix", metavar="TEXT", multiple=True, help=f"{help}  [default: {_USUAL}]"
        )
        @click.option(
            "--control-prefix",
            metavar="TEXT",
            multiple=True,
            help="A prefix that keeps the label, such as 'it is true that'.",
        )
        @wraps(command)
        def gathered(prefix: list[str], control_prefix: list[str], **others: Any) -> None:
            from fologic.probes.negation.wordings import Control

            if both := {*prefix} & {*control_prefix}:
                raise click.UsageError(f"{min(both)!r} cannot both flip the label and keep it")
            command(prefixes=[*prefix, *map(Control, control_prefix)] or [_USUAL], **others)

        return gathered

    return decorate


def _source_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command one argument, `source`, for DATA and the options on reading it."""

    @click.argument("data", type=PATH)
    @data_options
    @click.option("--keep-fragments", is_flag=True, help="Use incomplete sentences too.")
    @click.option("--spacy", metavar="PIPELINE", help="Find names with spaCy: en_core_web_sm.")
    @wraps(command)
    def gathered(
        data: Path, read_options: Any, keep_fragments: bool, spacy: str | None, **others: Any
    ) -> None:
        from fologic.probes.negation.pool import Source

        command(source=Source(data, read_options, keep_fragments, spacy), **others)

    return gathered


_common_options = together(_source_options, seed_option, json_option)
_running_options = running_options(
    "{premise} and {hypothesis}", "entailment, neutral and contradiction"
)
_model_options = together(model_option, _running_options, plot_option)
_inoculation_options = together(
    click.option("--dev", type=PATH, help="A file of dev and test rows.  [default: part of DATA]"),
    count_option("--test-depth", 8, "Test each depth from 0 to this."),
    _prefix_option("--prefix", "prefixes", _USUAL, "The prefix to train on. Repeat it to mix."),
    _prefix_option("--unseen-prefix", "unseen_prefixes", _OTHER, "A prefix only to test on."),
    count_option("--rows", None, "Rows to train on.  [default: up to 9,999]", least=3),
    count_option("--dev-rows", None, "Plain rows to validate on.  [default: up to 4,998]", least=3),
    count_option("--test-rows", None, "Rows to test on.  [default: up to 4,998]", least=3),
    training_options(batch_size=64, learning_rate=1e-5, max_epochs=100),
)


@click.group()
def nli_command() -> None:
    """Test NLI models on "it is not true that", and make them negation-proof.

    \b
    Example:
      fologic nli probe snli_dev.jsonl --model facebook/bart-large-mnli
    """


@nli_command.command()
@click.option("-o", "--output", type=OUTPUT, required=True, help="The file to write.")
@count_option("--depth", 1, "Prefixes on each row.", least=0)
@click.option("--up-to", is_flag=True, help="Use each depth from 1 to --depth, in equal shares.")
@_prefixes_and_controls("Repeat it to mix prefixes at random.")
@count_option("--rows", None, "Rows to write in all.  [default: the most]")
@split_option
@_common_options
def negate(source: "Source", output: Path, as_json: bool, **options: Any) -> None:
    """Write a class-balanced challenge set of negated rows.

    \b
    Example:
      fologic nli negate snli_train.jsonl --depth 5 --up-to --split 8,1,1 -o negated.jsonl
    """
    from fologic.probes.negation.challenge import write_challenge_sets

    written = write_challenge_sets(source, output, **options)
    reports.negate(written, as_json)


@nli_command.command()
@count_option("--depth", 8, "Test each depth from 0 to this.", least=0)
@count_option("--rows", None, "Rows, the same at each depth.  [default: up to 300]", least=3)
@_prefixes_and_controls("Repeat it to test several, each on its own.")
@predictions_output_option
@_model_options
@_common_options
def probe(source: "Source", model: str, plot: Path | None, as_json: bool, **options: Any) -> None:
    """Score a model under negation, bare and behind the front end.

    If it is interrupted, the same command carries on where it stopped.

    \b
    Example:
      fologic nli probe mnli_dev.jsonl --model facebook/bart-large-mnli --plot depths.png
    """
    from fologic.probes.negation import pictures
    from fologic.probes.negation import probe as probing

    result = probing.probe(source, model, **options)
    reports.probe(model, result, as_json)
    if plot:
        pictures.draw_accuracy(plot, model, result.curves)
    if result.disagreements:
        raise SystemExit(1)


@nli_command.command()
@click.argument("data", type=PATH)
@model_or_predictions_options
@predictions_output_option
@click.option("--front-end", is_flag=True, help="Put the model behind the front end.")
@click.option(
    "--by",
    metavar="COLUMN",
    multiple=True,
    help="Break the accuracy down by it.  [default: prefix and depth, if DATA has them]",
)
@_running_options
@data_options
@json_option
def score(data: Path, read_options: Any, as_json: bool, **options: Any) -> None:
    """Score a model, or anyone's predictions, on every row of DATA as it stands.

    \b
    Example:
      fologic nli score negated.jsonl --model google/flan-t5-base -o predictions.csv
      fologic nli score negated.jsonl --predictions theirs.txt
    """
    from fologic.probes.negation.file_scores import score_file

    result = score_file(data, read_options, **options)
    name = str(options["model"] or options["predictions"])
    reports.score(name, options["front_end"], result, as_json)


@nli_command.command()
@click.option("-o", "--output", type=OUTPUT, required=True, help="The folder for the new model.")
@count_option("--depth", 5, "Train on each depth from 1 to this.")
@_inoculation_options
@_model_options
@_common_options
def inoculate(
    source: "Source", output: Path, model: str, plot: Path | None, as_json: bool, **options: Any
) -> None:
    """Fine-tune a model on negated rows, then test deeper negation and an unseen prefix.

    These are the paper's Experiments 1 and 2. If it is interrupted, the same command resumes.

    \b
    Example:
      fologic nli inoculate mnli_train.jsonl --dev mnli_dev.jsonl \\
        --model FacebookAI/roberta-large-mnli -o inoculated --plot inoculated.png
    """
    from fologic.probes.negation import inoculation, pictures
    from fologic.probes.training_settings import Settings

    design = inoculation.Design(**take(inoculation.Design, options))
    settings = Settings(**take(Settings, options))
    result = inoculation.inoculate(source, model, output, design, settings, **options)
    if result is None:
        return
    reports.inoculate(model, result, design.prefixes, as_json)
    if plot:
        trained_on = dict.fromkeys(design.prefixes, design.depth)
        pictures.draw_accuracy(
            plot, model, result.before, inoculated=result.after, trained_on=trained_on
        )


@nli_command.command()
@grid_options
@list_option(
    "--depth", click.IntRange(0), "Train up to each of these; 0 only tests.", default=["1,2,3,4,5"]
)
@_inoculation_options
@count_option("--similarity-rows", 300, "Hypotheses to embed for Experiment 3, or 0.", least=0)
@_running_options
@_source_options
@json_option
def grid(
    source: "Source",
    model: list[str],
    depth: list[int],
    seed: list[int],
    output: Path,
    as_json: bool,
    **options: Any,
) -> None:
    """Run Experiments 1 to 3 for each model, depth and seed, and merge the results.

    If it is interrupted, the same command carries on where it stopped. A model that is only
    tested, with --beside, always computes in float32, which a graft needs.

    \b
    Example:
      fologic nli grid mnli_train.jsonl --dev mnli_dev.jsonl --seed 0,1,2 -o runs \\
        --model FacebookAI/roberta-large-mnli --model facebook/bart-large-mnli
    """
    from fologic.probes.negation.grid import negation_grid
    from fologic.probes.negation.inoculation import Design
    from fologic.probes.training_settings import Settings

    design, settings = Design(**take(Design, options)), Settings(**take(Settings, options))
    result = negation_grid(
        source, output, design, settings, models=model, depths=depth, seeds=seed, **options
    )
    model_reports.grid(result, as_json)


@nli_command.command()
@click.option("--after", metavar="NAME", help="The inoculated model, to set beside --model.")
@count_option("--depth", 8, "Compare each depth up to this.")
@count_option("--rows", None, "Hypotheses to embed.  [default: up to 300]", least=3)
@click.option(
    "--prefixes",
    nargs=2,
    metavar="A B",
    default=DEFAULT_PREFIXES,
    show_default=True,
    help="The prefix that was trained on, and another.",
)
@click.option(
    "--phrases",
    nargs=2,
    metavar="TEXT TEXT",
    default=("false", "not true"),
    show_default=True,
    help="Two phrases to compare on their own.",
)
@_model_options
@_common_options
def similarity(
    source: "Source",
    model: str,
    after: str | None,
    prefixes: tuple[str, str],
    phrases: tuple[str, str],
    plot: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Compare the embeddings of equivalent hypotheses, before and after inoculation.

    This is the paper's Experiment 3.

    \b
    Example:
      fologic nli similarity mnli_dev.jsonl --model FacebookAI/roberta-large-mnli \\
        --after inoculated --plot similarity.png
    """
    from fologic.probes.negation import pictures
    from fologic.probes.negation.similarity import compare_embeddings

    models = {"before": model} | ({"after": after} if after else {})
    study = compare_embeddings(source, models, prefixes=prefixes, phrases=phrases, **options)
    reports.similarity(study, prefixes, phrases, as_json)
    if plot:
        pictures.draw_similarities(plot, study.models, prefixes, phrases)


nli_command.add_command(graft_command)
