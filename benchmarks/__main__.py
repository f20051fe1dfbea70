"""Run the benchmarks, record them in `benchmarks/results/`, and print the summary.

Name some to run only those: `python -m benchmarks logic kernels`.
"""

import os
import subprocess
import sys

from benchmarks.summary import PEERS, table

MODULES = (
    *("logic", "kernels", "theorem", "exhaustive", "checker", "sampling", "transformer"),
    *("extraction", "probes", "graft", "nlsat", "growth"),
)

# Each runs in a process of its own, on one thread, with Python's usual buffering and bytecode.
environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
for name in ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE"):
    environment.pop(name, None)

for name in sys.argv[1:] or MODULES:
    print(f"\n## {name}\n", flush=True)
    command = [sys.executable, "-m", f"benchmarks.{name}"]
    subprocess.run(command, env=environment | {"RECORD_AS": name}, check=True)
print("\n## Summary\n", table(PEERS), sep="\n")
