"""Ctrl-C, a closed pipe and a full disk leave no traceback and no half-written file."""

import resource
import signal
import subprocess
import sys
import time

import pytest

FOLOGIC = [sys.executable, "-m", "fologic"]
ENDLESS = [
    ["sample", "#a > #b", "--rows", "10000000"],
    ["nlsat", "generate", "--variables", "8", "--rows", "10000000"],
]


@pytest.fixture
def output(tmp_path):
    path = tmp_path / "out.jsonl"
    path.write_text("earlier work")
    yield path
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "earlier work"


@pytest.mark.parametrize("command", ENDLESS, ids=lambda command: command[0])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_being_stopped(command, stop, output):
    process = subprocess.Popen(
        [*FOLOGIC, *command, "-o", output],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not any(path.stat().st_size for path in output.parent.glob(".*/*")):
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(stop)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 128 + stop


@pytest.mark.parametrize(
    "command", [*ENDLESS, ["sat", "#a = 9000"]], ids=lambda command: command[0]
)
def test_a_full_disk(command, output):
    result = subprocess.run(
        [sys.executable, "-B", "-m", "fologic", *command, "-o", output],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert result.returncode == 2 and result.stderr.endswith("File too large\n")


def test_a_closed_pipe():
    process = subprocess.Popen(
        [*FOLOGIC, *ENDLESS[0]], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    assert process.stdout.readline().startswith(b"{")
    process.stdout.close()
    assert b"Error" not in process.stderr.read() and process.wait() == 141


def test_output_is_utf_8_whatever_the_locale(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert subprocess.check_output([*FOLOGIC, "normalize", "#a >= #b"]).decode() == "#a ≥ #b\n"


def test_a_fault_of_our_own_is_not_read_as_no(cli, monkeypatch):
    monkeypatch.setattr("fologic.logic.parser.parse", None)
    assert cli("valid", "true").exit_code == 70
