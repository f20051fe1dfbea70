"""Choosing where tensors live."""

import torch

from fologic.errors import FologicError

Device = str | torch.device | None

_ACCELERATORS = "cuda", "mps", "xpu"


def pick_device(device: Device = None, *, only_integers: bool = False) -> torch.device:
    """The named device, checked, or else CUDA if there is one and the CPU if not.

    Work on floats may need float64, which other accelerators can lack.
    """
    if device is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        chosen = torch.device(device)
    except (RuntimeError, TypeError):
        raise FologicError(f"{device!r} is not a device; use cpu, cuda or cuda:N") from None
    if chosen.type in ("cpu", "meta"):
        return chosen
    if chosen.type not in (_ACCELERATORS if only_integers else ["cuda"]):
        raise FologicError(f"the device {device} is not supported here; use cpu, cuda or cuda:N")
    if (chosen.index or 0) >= (found := torch.get_device_module(chosen).device_count()):
        kind = chosen.type.upper()
        raise FologicError(f"there is no device {device}: torch finds {found} {kind} GPUs")
    return chosen


def real_device(device: Device = None, *, only_integers: bool = False) -> torch.device:
    """As `pick_device`, for work that needs values and not only shapes."""
    chosen = pick_device(device, only_integers=only_integers)
    if chosen.type == "meta":
        raise FologicError("the meta device holds no values; use cpu, cuda or cuda:N")
    return chosen
