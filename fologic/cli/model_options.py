"""Options of the commands that run or train a pretrained model."""

from typing import Any

import click

from fologic.cli.options import OUTPUT, PATH, Decorator, count_option, device_option, together


def _only_one(ctx: click.Context, param: click.Parameter, names: tuple[str, ...]) -> str | None:
    if len(names) > 1:
        raise click.BadParameter("this takes one model; `nli grid` and `nlsat grid` take several")
    return names[0] if names else None


def _words(ctx: click.Context, param: click.Parameter, text: str | None) -> list[str] | None:
    return None if text is None else text.split(",")


def _model_option(help: str, **options: Any) -> Decorator:
    return click.option("--model", metavar="NAME", multiple=True, help=help, **options)


def list_option(name: str, kind: "click.ParamType[Any]", help: str, **options: Any) -> Decorator:
    """An option whose values are separated by commas, or given by repeating it."""

    def parse(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> list[Any]:
        parts: list[Any] = [part for text in texts for part in text.split(",")]
        return [*dict.fromkeys(kind.convert(part, param, ctx) for part in parts)]

    options |= {"show_default": True, "multiple": True}
    return click.option(name, metavar="N[,N]...", callback=parse, help=help, **options)


model_option = _model_option(
    "A Hugging Face model's name, or its folder.", required=True, callback=_only_one
)
label_order_option = click.option(
    "--label-order",
    metavar="A,B,C",
    callback=_words,
    help="What the model's outputs mean, first to last, if their names do not say.",
)
bfloat16_option = click.option(
    "--bfloat16", is_flag=True, help="Compute in bfloat16: faster, but close calls may change."
)
model_or_predictions_options = together(
    _model_option("A Hugging Face model's name, or its folder.", callback=_only_one),
    click.option("--predictions", type=PATH, help="Score the predictions in this file instead."),
    click.option(
        "--prediction-column", metavar="NAME", help="Their column.  [default: prediction]"
    ),
)
predictions_output_option = click.option(
    "-o", "--output", type=OUTPUT, help="Write each row with its prediction and probabilities."
)
grid_options = together(
    _model_option("A Hugging Face model's name, or its folder. Repeat it for each.", required=True),
    click.option("--beside", metavar="NAME", multiple=True, help="A model only to test."),
    list_option("--seed", click.IntRange(0, 2**32 - 1), "Random seeds.", default=["0"]),
    click.option("-o", "--output", type=OUTPUT, required=True, help="The folder for all results."),
)


def running_options(fields: str, labels: str) -> Decorator:
    """Options of `fologic.probes.loading.load_model`."""
    return together(
        label_order_option,
        click.option("--template", help=f"The text that the model reads, with {fields} in it."),
        click.option(
            "--answers",
            metavar="A,B,...",
            callback=_words,
            help=f"The words that a language model answers with, for {labels}.",
        ),
        click.option("--examples", type=PATH, help="Rows to show a language model first."),
        bfloat16_option,
        device_option,
    )


def take(kind: type, options: dict[str, Any]) -> dict[str, Any]:
    """Remove and return the options that are named as the fields of a record."""
    return {name: options.pop(name) for name in kind.__annotations__ if name in options}


def training_options(*, batch_size: int, learning_rate: float, max_epochs: int) -> Decorator:
    """Options named as the fields of `fologic.probes.training_settings.Settings`."""
    return together(
        count_option("--batch-size", batch_size, "Rows in a step, over all devices."),
        click.option("--learning-rate", default=learning_rate, show_default=True, help="AdamW's."),
        count_option("--warmup-steps", 0, "Steps over which the rate rises from 0.", least=0),
        count_option("--max-epochs", max_epochs, "Stop after this many epochs."),
        count_option("--patience", 5, "Stop after this many epochs with no gain on the dev set."),
    )
