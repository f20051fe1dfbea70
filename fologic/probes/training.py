"""Fine-tuning with transformers' Trainer, which brings GPUs, torchrun and checkpoints."""

import hashlib
import json
import math
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from fologic.compiler.runtime import ranks
from fologic.data.files import PathLike, read_text, replacing
from fologic.data.guard import check_folder
from fologic.errors import FologicError, require
from fologic.probes.asked import IGNORED
from fologic.probes.model_folder import FINE_TUNED, FORMAT, RECORD
from fologic.probes.models import LoadedModel
from fologic.probes.questions import LabelledText
from fologic.probes.training_settings import Settings
from fologic.progress import progress


def fine_tune(
    model: LoadedModel,
    train: Sequence[LabelledText],
    dev: Sequence[LabelledText],
    folder: PathLike,
    settings: Settings,
) -> list[dict[str, float]]:
    """Train `model` in place and save it in `folder`. Return each epoch's loss and dev accuracy.

    The same call resumes after the last finished epoch, or just reloads a finished run.
    """
    require("accelerate", extra="models")
    if model.device.index not in (None, ranks.local_rank()):
        raise FologicError("to choose the GPUs that train, set CUDA_VISIBLE_DEVICES")
    if not train or not dev:
        raise FologicError("training needs rows to train on and rows to validate on")
    if not 0 < settings.learning_rate < math.inf:
        raise FologicError(f"the learning rate must be above 0, not {settings.learning_rate}")
    with TemporaryDirectory() as trial:  # each tokenizer has files of its own
        model.tokenizer.save_pretrained(trial)
        check_folder(folder, FINE_TUNED, [*os.listdir(trial), "generation_config.json"])

    facts = model.fingerprint(), list(train), list(dev), settings
    run = hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
    record, checkpoints = Path(folder, RECORD), Path(folder, f"unfinished-{run}")
    if record.exists() and run in (text := read_text(record)):
        saved = type(model.network).from_pretrained(folder, use_safetensors=True)
        model.network.load_state_dict(saved.state_dict())
        return json.loads(text)["epochs"]

    ranks.destroy_group_at_exit()  # under torchrun, the Trainer starts one
    trainer = _Trainer(model, train, dev, checkpoints, settings)
    checkpoints.mkdir(parents=True, exist_ok=True)
    steps = settings.max_epochs * len(trainer.get_train_dataloader())
    with progress("training steps, at most", steps) as advance:
        trainer.add_callback(_Progress(advance))
        trainer.train(resume_from_checkpoint=_last_whole_checkpoint(checkpoints))
    trainer.accelerator.unwrap_model(model.network, keep_fp32_wrapper=False)

    log = trainer.state.log_history
    losses = {entry["step"]: entry["loss"] for entry in log if "loss" in entry}
    epochs = [
        {"epoch": round(e["epoch"]), "loss": losses[e["step"]], "dev_accuracy": e["eval_accuracy"]}
        for e in log
        if "eval_accuracy" in e
    ]
    trainer.accelerator.wait_for_everyone()
    if ranks.rank() == 0:
        summary = {"format": FORMAT, "run": run, "settings": asdict(settings), "epochs": epochs}
        with replacing(folder, FINE_TUNED) as scratch:
            model.save(scratch)
            (scratch / RECORD).write_text(json.dumps(summary, indent=1))
        shutil.rmtree(checkpoints)
    return epochs


def _last_whole_checkpoint(folder: Path) -> str | None:
    # The Trainer writes its state last, so a checkpoint without it was interrupted.
    states = folder.glob("checkpoint-*/trainer_state.json")
    steps = [int(state.parent.name.removeprefix("checkpoint-")) for state in states]
    return str(folder / f"checkpoint-{max(steps)}") if steps else None


class _Trainer(transformers.Trainer):
    """Validates by `LoadedModel.batch_scores`, so that all kinds of model train alike."""

    def __init__(
        self,
        model: LoadedModel,
        train: Sequence[LabelledText],
        dev: Sequence[LabelledText],
        folder: Path,
        settings: Settings,
    ) -> None:
        self.scored = model
        dev_rows = _dataset(model, dev, lambda row, label: row | {"labels": label})
        super().__init__(
            model.network,
            _arguments(model, folder, settings),
            data_collator=self._collate,
            train_dataset=_dataset(model, train, model.training_row),
            eval_dataset=sorted(dev_rows, key=lambda row: len(row["input_ids"])),
            compute_metrics=lambda out: {"accuracy": np.mean(out.predictions == out.label_ids)},
            callbacks=[transformers.EarlyStoppingCallback(settings.patience)],
        )
        self.remove_callback(transformers.PrinterCallback)

    def _collate(self, rows: list[dict[str, Any]]) -> Any:
        if not isinstance(rows[0]["labels"], list):
            return self.scored.tokenizer.pad(rows, return_tensors="pt")
        # An answer's tokens. Pads on the right leave every position as it is in a row alone.
        words = [torch.tensor(row["labels"]) for row in rows]
        inputs = [{"input_ids": row["input_ids"]} for row in rows]
        batch = self.scored.tokenizer.pad(inputs, return_tensors="pt", padding_side="right")
        return {**batch, "labels": pad_sequence(words, batch_first=True, padding_value=IGNORED)}

    def prediction_step(self, model: Any, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        batch = dict(self._prepare_inputs(inputs))
        gold = batch.pop("labels")
        with torch.no_grad(), self.accelerator.autocast():
            return None, self.scored.batch_scores(batch).argmax(1), gold


def _dataset(
    model: LoadedModel,
    examples: Sequence[LabelledText],
    labelled: Callable[[dict[str, Any], int], Any],
) -> Any:
    rows = model.encode([text for text, _ in examples])
    return [labelled(row, label) for row, (_, label) in zip(rows, examples, strict=True)]


def _arguments(model: LoadedModel, folder: Path, settings: Settings) -> Any:
    arguments = transformers.TrainingArguments(
        output_dir=str(folder),
        num_train_epochs=settings.max_epochs,
        learning_rate=settings.learning_rate,
        lr_scheduler_type="constant_with_warmup",
        warmup_steps=settings.warmup_steps,
        train_sampling_strategy="group_by_length" if settings.group_by_length else "random",
        eval_strategy="epoch",
        save_strategy="epoch",
        logging_strategy="epoch",
        save_total_limit=2,
        metric_for_best_model="accuracy",
        load_best_model_at_end=settings.keep_best,
        restore_callback_states_from_checkpoint=True,
        seed=settings.seed,
        bf16=model.bfloat16,
        use_cpu=model.device.type == "cpu",
        dataloader_pin_memory=model.device.type == "cuda",
        disable_tqdm=True,
        report_to="none",
    )
    devices = arguments.world_size * max(1, arguments.n_gpu)
    arguments.per_device_train_batch_size = math.ceil(settings.batch_size / devices)
    arguments.per_device_eval_batch_size = arguments.per_device_train_batch_size
    return arguments


class _Progress(transformers.TrainerCallback):
    def __init__(self, advance: Callable[[int], None]) -> None:
        self.advance = advance

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self.advance(state.global_step)

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self.advance(1)
