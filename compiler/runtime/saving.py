"""A model as a folder: its tensors in model.safetensors, and the rest in config.json."""

import hashlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from shutil import copymode
from typing import Any, TypeVar

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from fologic.compiler.runtime.devices import Device, pick_device
from fologic.data.files import PathLike, read_text, replacing
from fologic.errors import FologicError

CONFIG, WEIGHTS = "config.json", "model.safetensors"

Config = dict[str, Any]
Model = TypeVar("Model", bound=torch.nn.Module)


def save_model(
    model: torch.nn.Module, folder: PathLike, *, kind: str, version: int, config: Mapping[str, Any]
) -> None:
    """Write the model's `state_dict`, and the JSON values that its constructor needs."""
    tensors = {name: tensor.contiguous() for name, tensor in model.state_dict().items()}
    described = {"kind": kind, "version": version, **config}
    with replacing(folder) as scratch:
        scratch.mkdir()
        save_file(tensors, scratch / WEIGHTS)
        described["sha256"] = _digest(scratch, described)
        (scratch / CONFIG).write_text(json.dumps(described, indent=1) + "\n", encoding="utf-8")
        copymode(scratch / CONFIG, scratch / WEIGHTS)  # safetensors ignores the umask


def load_model(
    folder: PathLike,
    build: Callable[[Config], Model],
    *,
    kind: str,
    version: int,
    device: Device = None,
) -> Model:
    """`build(config)`, given the saved tensors with the types that they were saved in."""
    target, config = pick_device(device), read_config(folder)
    if config["kind"] != kind:
        raise FologicError(f"{folder} holds a {config['kind']} model, not a {kind} one")
    if config["version"] != version:
        raise FologicError(
            f"{folder} has format version {config['version']}, but this fologic reads {version}"
        )
    if not Path(folder, WEIGHTS).is_file():
        raise FologicError(f"{folder} has no {WEIGHTS}")
    # The config vouches for the weights: a longer max_length, say, would give wrong answers.
    if config.pop("sha256", None) != _digest(folder, config):
        raise FologicError(
            f"{CONFIG} and {WEIGHTS} in {folder} fail their checksum: one was damaged or changed"
        )
    try:
        model = build({key: config[key] for key in config if key not in ("kind", "version")})
        model.load_state_dict(load_file(Path(folder, WEIGHTS)), assign=True)
    except (SafetensorError, LookupError, TypeError, ValueError, RuntimeError) as error:
        raise FologicError(f"{folder} is not a valid {kind} model: {error}") from None
    return model.to(target)


def read_config(folder: PathLike) -> Config:
    """The config of a saved model of any kind. It has at least `kind` and `version`."""
    path = Path(folder, CONFIG)
    try:
        config = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise FologicError(f"{path} is not JSON: {error}") from None
    if not isinstance(config, dict) or not {"kind", "version"} <= config.keys():
        raise FologicError(f"{path} was not written by fologic: it gives no kind and version")
    return config


def _digest(folder: PathLike, config: Config) -> str:
    with Path(folder, WEIGHTS).open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(json.dumps(json.loads(json.dumps(config)), sort_keys=True).encode())
    return digest.hexdigest()
