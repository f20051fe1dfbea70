"""`fologic nli graft`."""

from pathlib import Path
from typing import Any

import click

from fologic.cli.model_options import label_order_option
from fologic.cli.options import OUTPUT, device_option, json_option
from fologic.cli.output import say, say_json


@click.command("graft")
@click.argument("model", metavar="NAME")
@click.option("-o", "--output", type=OUTPUT, required=True, help="The folder for the new model.")
@click.option(
    "--prefix",
    "prefixes",
    metavar="TEXT",
    multiple=True,
    help="A prefix to cancel; repeat the option for several.  "
    '[default: "it is not true that", "it is false that" and other common wordings]',
)
@label_order_option
@device_option
@json_option
def graft_command(
    model: str, output: Path, prefixes: tuple[str, ...], as_json: bool, **options: Any
) -> None:
    """Turn a pretrained encoder into a negation-proof stock checkpoint, with no training.

    NAME is a BERT, RoBERTa or DeBERTa-v3 NLI model on Hugging Face, or its folder. The new model
    is Theorem 1's T′. It is checked against the old one before it is kept, and needs no fologic.

    \b
    Example:
      fologic nli graft cross-encoder/nli-MiniLM2-L6-H768 -o negation-proof
    """
    from fologic.probes.graft import graft

    made = graft(model, output, prefixes=prefixes or None, **options)
    if as_json:
        say_json(vars(made))
        return
    size = "{} layers of width {:,}, {:,} parameters".format
    say(f"T:  {size(made.base_layers, made.base_width, made.base_parameters)}")
    say(f"T′: {size(made.layers, made.width, made.parameters)}")
    say(f"Prefixes: {'; '.join(made.prefixes)}")
    say(
        f"Checked against T on {made.checked_rows} rows, with up to {made.checked_depth:,} "
        f"prefixes: the largest logit error is {made.logit_error:.1e}."
    )
    say(f"Wrote {output}. Run it in float32.")
