"""The memory of a device."""

import torch
from torch import Tensor

from fologic.batch.rows import Array

_ELSEWHERE = 1 << 30  # bytes that a device with no driver to ask is taken to have


def upload(array: Array, device: torch.device) -> Tensor:
    """The array on the device, without waiting for the work that is queued there."""
    return torch.from_numpy(array).to(device, non_blocking=True)


def free_memory(device: torch.device) -> int:
    """Bytes that the driver has free, and that torch holds but does not use."""
    if device.type != "cuda":
        return _ELSEWHERE
    cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return torch.cuda.mem_get_info(device)[0] + cached
