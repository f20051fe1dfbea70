"""Options of the commands that run or train a pretrained model."""

import click

from fologic.cli.options import Decorator, count_option, together

model_option = click.option(
    "--model", required=True, metavar="NAME", help="A Hugging Face model's name, or its folder."
)
label_order_option = click.option(
    "--label-order",
    metavar="A,B,C",
    callback=lambda ctx, param, text: text and text.split(","),
    help="What the model's outputs mean, first to last, if their names do not say.",
)
bfloat16_option = click.option(
    "--bfloat16", is_flag=True, help="Compute in bfloat16: faster, but close calls may change."
)


def training_options(*, batch_size: int, learning_rate: float, max_epochs: int) -> Decorator:
    """Options named as the fields of `fologic.probes.training_settings.Settings`."""
    return together(
        count_option("--batch-size", batch_size, "Rows in a step, over all devices."),
        click.option("--learning-rate", default=learning_rate, show_default=True, help="AdamW's."),
        count_option("--warmup-steps", 0, "Steps over which the rate rises from 0.", least=0),
        count_option("--max-epochs", max_epochs, "Stop after this many epochs."),
        count_option("--patience", 5, "Stop after this many epochs with no gain on the dev set."),
    )
