"""Every benchmark, as one table. Name some to run only those: `python -m benchmarks logic`."""

import os
import subprocess
import sys

from benchmarks.harness import HEADER

SECTIONS = {
    "logic": "One string at a time",
    "kernels": "Batches on the CPU",
    "gpu": "Batches on a GPU",
    "theorem": "Theorem 1",
    "exhaustive": "Exhaustive checks",
    "checker": "Deciding",
    "sampling": "Sampling",
    "transformer": "Transformers",
    "extraction": "Fixed-point encoders",
    "probes": "Negation probes",
    "nlsat": "NLSat",
}

# Each runs in a process of its own, on one thread, with Python's usual buffering and bytecode.
environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
for name in ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE"):
    environment.pop(name, None)

print(HEADER)
for name in sys.argv[1:] or SECTIONS:
    command = [sys.executable, "-m", f"benchmarks.{name}"]
    table = subprocess.check_output(command, env=environment, text=True)
    if rows := table.partition(HEADER)[2].strip():
        print(f"| **{SECTIONS.get(name, name)}** | | | | | |\n{rows}", flush=True)
