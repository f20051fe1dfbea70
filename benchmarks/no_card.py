"""Triton with no card: kernels are compiled for a named GPU, and their launches only recorded."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import NamedTuple

from triton.backends.compiler import GPUTarget
from triton.runtime import driver


class Code(NamedTuple):
    """What one thread runs. Both sides of each branch are counted."""

    once: int  # instructions
    looped: int  # those of the loops that load tokens, for one trip
    widest_load: int  # bits

    @classmethod
    def of(cls, kernel) -> "Code":
        lines = [line.split("\t")[-1] for line in kernel.asm["sass"].splitlines()]
        labels = {line[:-1]: at for at, line in enumerate(lines) if line.endswith(":")}
        counted = {at for at, line in enumerate(lines) if line.endswith(";") and line != "NOP;"}
        loads = {
            at: int(found[1] or 32)
            for at, line in enumerate(lines)
            if (found := re.search(r"LDG\.E(?:\.[US]?(\d+))?", line))
        }
        widest, loops = max(loads.values()), []
        for at, line in enumerate(lines):
            if branch := re.search(r"BRA.* (LBB\d+);", line):
                body = range(labels[branch[1]], at + 1)
                if any(loads.get(place) == widest for place in body):
                    loops.append(counted.intersection(body))
        # A loop that ptxas unrolls also stays as it was, for the trips that are left over.
        return cls(len(counted.difference(*loops)), min(map(len, loops), default=0), widest)


@contextmanager
def stand_in(architecture: int) -> Iterator[SimpleNamespace]:
    """Tensors on the CPU stand for the card's. The result counts the `launches`."""

    def launch(*_):
        card.launches += 1

    card = SimpleNamespace(
        launches=0,
        get_current_device=lambda: architecture,  # Triton keeps each device's kernels apart
        get_current_stream=lambda _: 0,
        get_current_target=lambda: GPUTarget("cuda", architecture, 32),
        launcher_cls=lambda *_: launch,
        utils=SimpleNamespace(
            get_device_properties=lambda _: {"max_shared_mem": 48 << 10},
            load_binary=lambda *_: (None, None, 0, 0, 1024),
        ),
    )
    driver.set_active(card)
    try:
        yield card
    finally:
        driver.set_active(None)
