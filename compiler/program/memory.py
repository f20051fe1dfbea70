"""Moving data to a device."""

import torch
from torch import Tensor

from fologic.batch.plan import Array


def upload(values: Array | Tensor, device: torch.device) -> Tensor:
    """The values on the device, without waiting for the work that is queued there."""
    tensor = torch.as_tensor(values)
    if not (tensor.is_cpu and device.type == "cuda"):
        return tensor.to(device)
    if not tensor.is_pinned():  # a copy from pageable memory would wait
        tensor = torch.empty(tensor.shape, dtype=tensor.dtype, pin_memory=True).copy_(tensor)
    return tensor.to(device, non_blocking=True)
