"""Running a command under torchrun, with CPU ranks that speak over the loopback interface only."""

import os
import socket
import subprocess
import sys

LOOPBACK = "127.0.0.1"


def torchrun(ranks, *arguments):
    """`fologic ARGUMENTS` on so many ranks, at a thread each."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    addresses = ["--master-addr", LOOPBACK, "--local-addr", LOOPBACK, "--master-port", port]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", ranks]
    command = [*launcher, *addresses, "-m", "--", "fologic", *arguments, "--device", "cpu"]
    interface = "lo0" if sys.platform == "darwin" else "lo"
    settings = {"GLOO_SOCKET_IFNAME": interface, "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
    return subprocess.run(
        [*map(str, command)], env=os.environ | settings, capture_output=True, text=True
    )
