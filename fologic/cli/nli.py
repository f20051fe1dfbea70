"""`fologic nli`: the negation experiments."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fologic.cli import nli_reports as reports
from fologic.cli.data_options import data_options
from fologic.cli.graft import graft_command
from fologic.cli.model_options import (
    bfloat16_option,
    label_order_option,
    model_option,
    training_options,
)
from fologic.cli.options import (
    OUTPUT,
    PATH,
    Decorator,
    count_option,
    device_option,
    json_option,
    plot_option,
    seed_option,
    split_option,
    together,
)
from fologic.nli.prefixes import DEFAULT_PREFIXES

if TYPE_CHECKING:
    from fologic.probes.negation.pool import Source


def _prefix_option(
    help: str, name: str = "--prefix", default: str = DEFAULT_PREFIXES[0]
) -> Decorator:
    return click.option(
        name, metavar="TEXT", multiple=True, default=[default], show_default=True, help=help
    )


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
_model_options = together(
    model_option,
    label_order_option,
    click.option("--template", help="Give the model one text, such as '{premise} {hypothesis}'."),
    bfloat16_option,
    device_option,
    plot_option,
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
@_prefix_option("Repeat it to mix prefixes at random.")
@count_option("--rows", None, "Rows to write in all.  [default: the most]")
@split_option
@_common_options
def negate(
    source: "Source", output: Path, prefix: tuple[str, ...], as_json: bool, **options: Any
) -> None:
    """Write a class-balanced challenge set of negated rows.

    \b
    Example:
      fologic nli negate snli_train.jsonl --depth 5 --up-to --split 8,1,1 -o negated.jsonl
    """
    from fologic.probes.negation.challenge import write_challenge_sets

    written = write_challenge_sets(source, output, prefixes=prefix, **options)
    reports.negate(written, as_json)


@nli_command.command()
@count_option("--depth", 8, "Test each depth from 0 to this.", least=0)
@count_option("--rows", None, "Rows, the same at each depth.  [default: up to 300]", least=3)
@_prefix_option("Repeat it to test several, each on its own.")
@_model_options
@_common_options
def probe(
    source: "Source",
    prefix: tuple[str, ...],
    model: str,
    plot: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Score a model under negation, bare and behind the front end.

    If it is interrupted, the same command carries on where it stopped.

    \b
    Example:
      fologic nli probe mnli_dev.jsonl --model facebook/bart-large-mnli --plot depths.png
    """
    from fologic.probes.negation import pictures
    from fologic.probes.negation import probe as probing

    result = probing.probe(source, model, prefixes=prefix, **options)
    reports.probe(model, result, as_json)
    if plot:
        pictures.draw_accuracy(plot, model, result.curves)
    if result.disagreements:
        raise SystemExit(1)


@nli_command.command()
@click.option("-o", "--output", type=OUTPUT, required=True, help="The folder for the new model.")
@click.option("--dev", type=PATH, help="A file of dev and test rows.  [default: part of DATA]")
@count_option("--depth", 5, "Train on each depth from 1 to this.")
@count_option("--test-depth", 8, "Test each depth from 0 to this.")
@_prefix_option("The prefix to train on. Repeat it to mix prefixes.")
@_prefix_option("A prefix only to test on.", "--unseen-prefix", DEFAULT_PREFIXES[1])
@count_option("--rows", None, "Rows to train on.  [default: up to 9,999]", least=3)
@count_option("--dev-rows", None, "Plain rows to validate on.  [default: up to 4,998]", least=3)
@count_option("--test-rows", None, "Rows to test on.  [default: up to 4,998]", least=3)
@training_options(batch_size=64, learning_rate=1e-5, max_epochs=100)
@_model_options
@_common_options
def inoculate(
    source: "Source",
    output: Path,
    prefix: tuple[str, ...],
    unseen_prefix: tuple[str, ...],
    model: str,
    plot: Path | None,
    as_json: bool,
    **options: Any,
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

    settings = Settings(
        **{f.name: options.pop(f.name) for f in fields(Settings) if f.name in options}
    )
    result = inoculation.inoculate(
        source, model, output, settings, prefixes=prefix, unseen_prefixes=unseen_prefix, **options
    )
    if result is None:
        return
    reports.inoculate(model, result, prefix, as_json)
    if plot:
        trained_on = dict.fromkeys(prefix, options["depth"])
        pictures.draw_accuracy(
            plot, model, result.before, inoculated=result.after, trained_on=trained_on
        )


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
