"""Triton with no card: kernels are compiled for a named GPU, and their launches only counted."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import NamedTemporaryFile
from types import SimpleNamespace
from typing import NamedTuple

import torch
from triton import knobs
from triton.backends.compiler import GPUTarget
from triton.runtime import driver

from fologic.batch.plan import Plan
from fologic.compiler.program.runner import Runner


@contextmanager
def stand_in(architecture: int) -> Iterator[SimpleNamespace]:
    """Tensors on the CPU stand for the card's. The result counts the `launches`."""

    def launch(*_):
        card.launches += 1

    card = SimpleNamespace(
        launches=0,
        get_current_device=lambda: card_number,
        get_current_stream=lambda _: 0,
        get_current_target=lambda: GPUTarget("cuda", architecture, 32),
        launcher_cls=lambda *_: launch,
        utils=SimpleNamespace(
            get_device_properties=lambda _: {"max_shared_mem": 48 << 10},
            load_binary=lambda *_: (None, None, 0, 0, 1024),
        ),
    )
    card_number = object()  # Triton keeps each device's kernels apart
    driver.set_active(card)
    try:
        yield card
    finally:
        driver.set_active(None)


class Instructions(NamedTuple):
    a_token: float  # over all the threads that share a row
    widest_load: int  # bits
    launches: int


def count_instructions(
    plan: Plan, dtype: torch.dtype, width: int, architecture: int, *, checked: bool
) -> Instructions:
    """From the machine code, with both sides of each branch. `checked` rows have lengths too.

    The batch ends with a whole vector, so it has no slower code for its last few rows.
    """
    tokens = torch.zeros((256 if width < 10**5 else 16, width), dtype=dtype)
    lengths = torch.zeros(len(tokens), dtype=torch.int64) if checked else None
    fused = Runner(plan, tokens.device, fused=True).fused
    with stand_in(architecture) as card:
        fused(tokens, lengths, checked)
    launch = fused.launch(tokens, lengths, checked)
    [kernel] = launch.kernel.device_caches[card.get_current_device()][0].values()

    lines = _disassembled(kernel.asm["cubin"])
    labels = {line[:-1]: at for at, line in enumerate(lines) if line.endswith(":")}
    counted = {at for at, line in enumerate(lines) if line.endswith(";") and "NOP" not in line}
    loads = {
        at: int(found[1] or 32)
        for at, line in enumerate(lines)
        if (found := re.search(r"LDG\.E(?:\.[US]?(\d+))?", line))
    }
    branches = {at: re.search(r"BRA.*`\((\S+)\)", line) for at, line in enumerate(lines)}
    bodies = [range(labels[branch[1]], at + 1) for at, branch in branches.items() if branch]
    loops = [counted.intersection(body) for body in bodies if any(at in loads for at in body)]
    # A loop that ptxas unrolls also stays as it was, for the trips that are left over.
    a_thread = len(counted.difference(*loops)) + min(map(len, loops), default=0) * launch.trips
    threads = 32 * kernel.metadata.num_warps * launch.grid[1] / launch.variant.rows
    return Instructions(a_thread * threads / width, max(loads.values()), card.launches)


def _disassembled(cubin: bytes) -> list[str]:
    with NamedTemporaryFile() as file:
        file.write(cubin)
        file.flush()
        command = [knobs.nvidia.nvdisasm.path, "--print-code", file.name]
        listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [line.strip() for line in listing.splitlines()]
