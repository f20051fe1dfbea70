"""Fine-tuning a pretrained model on problems."""

import os
from dataclasses import asdict
from typing import Any, TypedDict

from fologic.data.files import PathLike
from fologic.data.guard import check_folder, protecting
from fologic.errors import FologicError, check_integer
from fologic.probes.model_folder import FINE_TUNED
from fologic.probes.nlsat.arguments import expect, expect_seed
from fologic.probes.nlsat.labelled import hold_out, read_alike, readable
from fologic.probes.nlsat.tasks import load_for
from fologic.probes.training_settings import Settings


class TrainingReport(TypedDict):
    model: str
    rows: int
    dev_rows: int
    too_long: int
    variables: list[int]
    epochs: list[dict[str, float]]


def train(
    data: PathLike,
    model: PathLike,
    folder: PathLike,
    *,
    dev: PathLike | None = None,
    bfloat16: bool = False,
    device: str | None = None,
    seed: int = 0,
    **settings: Any,
) -> TrainingReport:
    """Fine-tune `model`, and save in `folder` the epoch that does best on `dev`.

    With no `dev`, a tenth of `data` is held out. `settings` are the fields of `Settings`.
    """
    chosen = _settings(seed, settings)
    paths = [data, dev] if dev else [data]
    answers, files = read_alike(paths)
    expect(model, str | os.PathLike, "the name or the folder of a model")
    with protecting(*paths, model):
        check_folder(folder, FINE_TUNED)
    parts = files if dev else hold_out(files[0], 0.1, seed=seed)
    loaded = load_for(answers, model, new_head=True, bfloat16=bfloat16, device=device)
    from fologic.probes.training import fine_tune

    training, validation = (readable(loaded, part) for part in parts)
    # The saved model remembers this, so that `probe` can say which problems are larger.
    sizes = sorted({row.variables for row in training if row.variables})
    loaded.network.config.nlsat_variables = sizes
    epochs = fine_tune(
        loaded,
        [(row.text, row.label) for row in training],
        [(row.text, row.label) for row in validation],
        folder,
        chosen,
    )
    return TrainingReport(
        model=str(folder),
        rows=len(training),
        dev_rows=len(validation),
        too_long=sum(map(len, parts)) - len(training) - len(validation),
        variables=sizes,
        epochs=epochs,
    )


def _settings(seed: int, given: dict[str, Any]) -> Settings:
    expect_seed(seed)
    for name in given.keys() - (known := asdict(Settings())).keys():
        raise FologicError(f"train takes no {name}; the settings are {', '.join(known)}")
    settings = Settings(**{"keep_best": True, "seed": seed, **given})
    expect(settings.learning_rate, int | float, "a number for learning_rate")
    check_integer("warmup_steps", settings.warmup_steps)
    for name in ("batch_size", "max_epochs", "patience"):
        check_integer(name, getattr(settings, name), least=1)
    return settings
