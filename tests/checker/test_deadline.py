import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

HARD = Path(__file__).parents[1] / "cases/files/mod12.foc"


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize(
    ("sent", "status"),
    [(None, 3), (signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)],
)
def test_a_hard_question_stops_and_leaves_no_process(sent, status):
    command = [
        sys.executable,
        "-m",
        "fologic",
        "sat",
        f"@{HARD}",
        "--timeout",
        "60" if sent else "2",
    ]
    with subprocess.Popen(command) as process:
        time.sleep(1.5)
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        while not (pids := children.read_text().split()) and process.poll() is None:
            time.sleep(0.01)
        if sent:
            os.kill(process.pid, sent)
        assert process.wait(4) == status
    time.sleep(0.6)
    assert pids and not any(map(is_running, pids))
