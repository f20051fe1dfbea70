"""A model as a folder: its tensors in model.safetensors, and the rest in config.json."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from shutil import copymode
from typing import Any, NamedTuple, TypeVar

import msgspec
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from fologic.compiler.runtime.devices import Device, pick_device
from fologic.data.files import PathLike, read_text, replacing
from fologic.data.guard import FolderKind
from fologic.data.names import check_name
from fologic.errors import FologicError

CONFIG, WEIGHTS = "config.json", "model.safetensors"

Config = dict[str, Any]
Module = TypeVar("Module", bound=torch.nn.Module)

_INVALID = (
    *(FologicError, SafetensorError, msgspec.ValidationError),
    *(AttributeError, LookupError, TypeError, ValueError, RuntimeError),
)


class Format(NamedTuple):
    """What a kind of model has in its config. A new version adds one upgrade."""

    kind: str
    schema: type  # a TypedDict of the newest version, which bounds what is built from it
    upgrades: Sequence[Callable[[Config], Config]]  # from version 1 to 2, from 2 to 3, and so on

    @property
    def version(self) -> int:
        return len(self.upgrades) + 1


def save_model(
    model: torch.nn.Module, folder: PathLike, format: Format, config: Mapping[str, Any]
) -> None:
    """Write the model's `state_dict`, and the JSON values that its constructor needs."""
    tensors = {name: tensor.contiguous() for name, tensor in model.state_dict().items()}
    if any(tensor.is_meta for tensor in tensors.values()):
        raise FologicError("a model on the meta device has no weights to save")
    described = {"kind": format.kind, "version": format.version, **config}
    with replacing(folder, MODEL_FOLDER) as scratch:
        scratch.mkdir()
        try:
            save_file(tensors, scratch / WEIGHTS)
        except (SafetensorError, RuntimeError) as error:
            raise FologicError(f"cannot write {Path(folder, WEIGHTS)}: {error}") from None
        described["sha256"] = _digest(scratch, described)
        (scratch / CONFIG).write_text(json.dumps(described, indent=1) + "\n", encoding="utf-8")
        copymode(scratch / CONFIG, scratch / WEIGHTS)  # safetensors ignores the umask


def load_model(
    folder: PathLike, format: Format, build: Callable[[Config], Module], device: Device
) -> Module:
    """`build(config)`, given the saved tensors with the types that they were saved in."""
    target, config = pick_device(device), read_config(folder)
    kind, version = config["kind"], config["version"]
    if kind != format.kind:
        raise FologicError(f"{folder} holds a {kind} model, not a {format.kind} one")
    if type(version) is not int or not 1 <= version <= format.version:
        raise FologicError(
            f"{folder} has format version {version!r}, but this fologic reads 1 to {format.version}"
        )
    if not Path(folder, WEIGHTS).is_file():
        raise FologicError(f"{folder} has no {WEIGHTS}")
    # The config vouches for the weights: a longer max_length, say, would give wrong answers.
    if not _passes_checksum(folder, config):
        raise FologicError(
            f"{CONFIG} and {WEIGHTS} in {folder} fail their checksum: one was damaged or changed"
        )
    try:
        for upgrade in format.upgrades[version - 1 :]:
            config = upgrade(config)
        model = build(msgspec.convert(config, format.schema))
        model.load_state_dict(load_file(Path(folder, WEIGHTS)), assign=True)
    except _INVALID as error:
        cause = " ".join(str(error).split())
        raise FologicError(f"{folder} is not a valid {kind} model: {cause:.300}") from None
    return model.to(target)


def read_config(folder: PathLike) -> Config:
    """The config of a saved model of any kind. It has at least `kind` and `version`."""
    check_name(folder)
    path = Path(folder, CONFIG)
    if not os.path.isfile(path):
        raise FologicError(
            f"{folder} is not a model: give a folder that `fologic compile` or `fologic train` "
            f"wrote, which has a {CONFIG}"
        )
    try:
        config = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise FologicError(f"{path} is not JSON: {error}") from None
    if not isinstance(config, dict) or not {"kind", "version"} <= config.keys():
        raise FologicError(f"{path} was not written by fologic: it gives no kind and version")
    return config


def _passes_checksum(folder: PathLike, config: Config) -> bool:
    described = {key: config[key] for key in config if key != "sha256"}
    return config.get("sha256") == _digest(folder, described)


MODEL_FOLDER = FolderKind(
    "a model", [CONFIG, WEIGHTS], lambda folder: _passes_checksum(folder, read_config(folder))
)


def _digest(folder: PathLike, config: Config) -> str:
    with Path(folder, WEIGHTS).open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(json.dumps(json.loads(json.dumps(config)), sort_keys=True).encode())
    return digest.hexdigest()
