"""The processes that torchrun starts. Without it there is one, and none of this does anything."""

import atexit
import os
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar

import torch
from torch import distributed

from fologic.compiler.runtime.devices import Device, real_device
from fologic.errors import FologicError

T = TypeVar("T")


def _variable(name: str, default: int) -> int:
    return int(os.environ[name]) if distributed.is_torchelastic_launched() else default


def rank() -> int:
    return _variable("RANK", 0)


def local_rank() -> int:
    """This process's place on its own machine, and so the index of its GPU."""
    return _variable("LOCAL_RANK", 0)


def world_size() -> int:
    return _variable("WORLD_SIZE", 1)


def own_device(device: Device) -> torch.device:
    """As `real_device`, but plain `cuda` is this rank's own GPU."""
    chosen = real_device(device)
    if chosen.type == "cuda" and chosen.index is None and world_size() > 1:
        return real_device(f"cuda:{local_rank()}")
    return chosen


@cache
def destroy_group_at_exit() -> None:
    """For whoever starts a process group: its threads can abort Python as it shuts down."""

    @atexit.register
    def destroy() -> None:
        if distributed.is_initialized():
            distributed.destroy_process_group()


def gather(work: Callable[[], T]) -> Iterator[T]:
    """Every rank's result, in order. Bad input on one rank is an error on them all."""
    if world_size() == 1:
        yield work()
        return
    if not distributed.is_initialized():
        distributed.init_process_group("gloo")  # only a few numbers travel, so GPUs take no part
        destroy_group_at_exit()
    results: list[Any] = [None] * world_size()
    try:
        mine: object = work()
    except (FologicError, OSError) as error:
        mine = error
    distributed.all_gather_object(results, mine)
    for result in results:
        if isinstance(result, Exception):
            raise result
        yield result


def on_first(work: Callable[[], T]) -> T:
    """Rank 0 does the work, and every rank gets its result."""
    return next(gather(work if rank() == 0 else lambda: None))  # type: ignore[return-value]
