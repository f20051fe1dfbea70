"""`fologic nli`: the negation experiments."""

import gc
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fologic.cli import nli_reports as reports
from fologic.cli.model_options import (
    bfloat16_option,
    check_output_folder,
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
    together,
)
from fologic.cli.output import beside
from fologic.data.files import writing
from fologic.errors import FologicError
from fologic.logic.classifier import LABELS
from fologic.nli.prefixes import DEFAULT_PREFIXES

if TYPE_CHECKING:
    from fologic.probes.models import Model

_ROWS = 300


def _prefix_option(
    help: str, name: str = "--prefix", default: str = DEFAULT_PREFIXES[0]
) -> Decorator:
    return click.option(
        name, metavar="TEXT", multiple=True, default=[default], show_default=True, help=help
    )


_data_options = together(
    click.argument("data", type=PATH),
    click.option("--keep-fragments", is_flag=True, help="Use incomplete sentences too."),
    click.option("--spacy", metavar="PIPELINE", help="Find names with spaCy: en_core_web_sm."),
    seed_option,
    json_option,
)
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


def _shares(ctx: click.Context, param: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    shares = [int(part) if part.strip().isdecimal() else 0 for part in text[:30].split(",")]
    if len(shares) != 3 or not all(shares):
        raise click.BadParameter("give three whole numbers above 0, such as 8,1,1")
    return dict(zip(("train", "dev", "test"), shares, strict=True))


@nli_command.command()
@click.option("-o", "--output", type=OUTPUT, required=True, help="The JSON Lines file to write.")
@count_option("--depth", 1, "Prefixes on each row.", least=0)
@click.option("--up-to", is_flag=True, help="Use each depth from 1 to --depth, in equal shares.")
@_prefix_option("Repeat it to mix prefixes at random.")
@count_option("--rows", None, "Rows to write in all.  [default: the most]")
@click.option(
    "--split",
    metavar="8,1,1",
    callback=_shares,
    help="Write OUT.train, OUT.dev and OUT.test, in these proportions and with no premise shared.",
)
@_data_options
def negate(
    data: Path,
    output: Path,
    depth: int,
    up_to: bool,
    prefix: tuple[str, ...],
    rows: int | None,
    split: dict[str, int] | None,
    seed: int,
    as_json: bool,
    **reading: Any,
) -> None:
    """Write a class-balanced challenge set of negated rows.

    \b
    Example:
      fologic nli negate snli_train.jsonl --depth 5 --up-to --split 8,1,1 -o negated.jsonl
    """
    from fologic.data.names import check_json_lines_name, part_path
    from fologic.probes.negation.challenge import Pool, write_set

    if up_to and not depth:
        raise FologicError("--up-to needs a --depth of at least 1")
    for path in [part_path(output, name) for name in split] if split else [output]:
        if path.resolve() == data.resolve():
            raise FologicError(f"{path} is the input; choose another output file")
    check_json_lines_name(output)
    # Rows form no cycles, and searching half a million of them for some would take longest.
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)
    depths = range(1 if up_to else depth, depth + 1)
    pool = Pool.read(data, prefix, **reading)
    parts = {output: (pool, rows)}
    if split:
        parts = {
            part_path(output, name): (
                part,
                rows and max(3, rows * share // sum(split.values())),
            )
            for (name, share), part in zip(split.items(), pool.split(split, seed=seed), strict=True)
        }
    sets = {
        path: part.challenge_set(depths, prefix, size=size, seed=seed)
        for path, (part, size) in parts.items()
    }
    with ExitStack() as stack:  # no part replaces an old one until all are written
        files = {path: stack.enter_context(writing(path)) for path in sets}
        written = {str(path): write_set(files[path], sets[path]) for path in sets}
    with beside(output):
        reports.negate(written, pool, as_json)


@nli_command.command()
@count_option("--depth", 8, "Test each depth from 0 to this.", least=0)
@count_option("--rows", None, f"Rows, the same at each depth.  [default: up to {_ROWS}]", least=3)
@_prefix_option("Repeat it to test several, each on its own.")
@_model_options
@_data_options
def probe(
    data: Path,
    depth: int,
    rows: int | None,
    prefix: tuple[str, ...],
    model: str,
    plot: Path | None,
    keep_fragments: bool,
    spacy: str | None,
    seed: int,
    as_json: bool,
    **loading: Any,
) -> None:
    """Score a model under negation, bare and behind the front end.

    If it is interrupted, the same command carries on where it stopped.

    \b
    Example:
      fologic nli probe mnli_dev.jsonl --model facebook/bart-large-mnli --plot depths.png
    """
    from fologic.probes.negation import pictures
    from fologic.probes.negation import probe as probing
    from fologic.probes.negation.challenge import Pool

    pool = Pool.read(data, prefix, keep_fragments=keep_fragments, spacy=spacy)
    loaded = _load(model, loading)
    pool = probing.fitting(pool, loaded, depth, prefix)
    [drawn] = pool.draw(rows, at_most=_ROWS, seed=seed)
    curves = probing.probe(loaded, pool, drawn, depth, prefix)
    holds = reports.probe(model, str(loaded.device), curves, pool, as_json)
    if plot:
        pictures.draw_accuracy(plot, model, curves)
    if not holds:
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
@_data_options
def inoculate(
    data: Path,
    output: Path,
    dev: Path | None,
    depth: int,
    test_depth: int,
    prefix: tuple[str, ...],
    unseen_prefix: tuple[str, ...],
    model: str,
    plot: Path | None,
    seed: int,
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
    from fologic.probes.negation.challenge import Pool
    from fologic.probes.negation.probe import fitting

    def take(*names: str) -> dict[str, Any]:
        return {name: options.pop(name) for name in names}

    check_output_folder(output, model)
    tested = list(dict.fromkeys(prefix + unseen_prefix))
    reading = take("keep_fragments", "spacy")
    pools = [Pool.read(path, tested, **reading) for path in (data, dev) if path]
    loaded = _load(model, take("label_order", "template", "bfloat16", "device"))
    pools = [fitting(pool, loaded, max(depth, test_depth), tested) for pool in pools]
    sizes = take("rows", "dev_rows", "test_rows")
    sets = inoculation.prepare(*pools, depth=depth, prefixes=prefix, seed=seed, **sizes)
    result = inoculation.inoculate(loaded, sets, test_depth, tested, output, seed=seed, **options)
    if result is None:
        return
    reports.inoculate(model, str(loaded.device), result, sets, prefix, as_json)
    if plot:
        trained_on = dict.fromkeys(prefix, depth)
        pictures.draw_accuracy(
            plot, model, result.before, inoculated=result.after, trained_on=trained_on
        )


@nli_command.command()
@click.option("--after", metavar="NAME", help="The inoculated model, to set beside --model.")
@count_option("--depth", 8, "Compare each depth up to this.")
@count_option("--rows", None, f"Hypotheses to embed.  [default: up to {_ROWS}]", least=3)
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
@_data_options
def similarity(
    data: Path,
    after: str | None,
    depth: int,
    rows: int | None,
    prefixes: tuple[str, str],
    phrases: tuple[str, str],
    model: str,
    plot: Path | None,
    keep_fragments: bool,
    spacy: str | None,
    seed: int,
    as_json: bool,
    **loading: Any,
) -> None:
    """Compare the embeddings of equivalent hypotheses, before and after inoculation.

    This is the paper's Experiment 3.

    \b
    Example:
      fologic nli similarity mnli_dev.jsonl --model FacebookAI/roberta-large-mnli \\
        --after inoculated --plot similarity.png
    """
    from fologic.probes.negation import pictures
    from fologic.probes.negation.challenge import Pool
    from fologic.probes.negation.probe import fitting
    from fologic.probes.negation.similarity import similarities

    pool = Pool.read(data, prefixes, keep_fragments=keep_fragments, spacy=spacy)
    names = {"before": model} | ({"after": after} if after else {})
    models = {when: _load(name, loading) for when, name in names.items()}
    for loaded in models.values():
        pool = fitting(pool, loaded, depth, prefixes)
    [drawn] = pool.draw(rows, at_most=_ROWS, seed=seed)
    found = {
        when: similarities(loaded, pool, drawn, depth, prefixes, phrases)
        for when, loaded in models.items()
    }
    reports.similarity(found, len(drawn), pool, prefixes, phrases, as_json)
    if plot:
        pictures.draw_similarities(plot, found, prefixes, phrases)


def _load(name: str, options: dict[str, Any]) -> "Model":
    from fologic.probes.loading import load_model
    from fologic.probes.models import TextToTextModel

    model = load_model(name, LABELS, **options)
    if isinstance(model, TextToTextModel) and model.template is None:
        raise FologicError(
            f"{name} is not a three-way classifier; use one, or if this model writes NLI labels as "
            "text, give its prompt, as in --template 'mnli hypothesis: {hypothesis} premise: "
            "{premise}'"
        )
    return model
