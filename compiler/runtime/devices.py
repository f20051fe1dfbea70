"""Choosing where tensors live."""

import torch

from fologic.errors import FologicError

Device = str | torch.device | None


def pick_device(device: Device = None) -> torch.device:
    """The named device, checked, or else CUDA if there is one and the CPU if not."""
    if device is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        chosen = torch.device(device)
    except (RuntimeError, TypeError):
        raise FologicError(f"{device!r} is not a device; use cpu, cuda or cuda:N") from None
    if chosen.type not in ("cpu", "cuda", "meta"):
        raise FologicError(f"the device {device} is not supported; use cpu, cuda or cuda:N")
    if chosen.type == "cuda" and (chosen.index or 0) >= torch.cuda.device_count():
        found = torch.cuda.device_count()
        raise FologicError(f"there is no device {device}: torch finds {found} CUDA GPUs")
    return chosen


def real_device(device: Device = None) -> torch.device:
    """As `pick_device`, for work that needs values and not only shapes."""
    chosen = pick_device(device)
    if chosen.type == "meta":
        raise FologicError("the meta device holds no values; use cpu, cuda or cuda:N")
    return chosen
