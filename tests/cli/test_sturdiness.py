"""Ctrl-C, a closed pipe and a full disk leave no traceback and no half-written file."""

import os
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
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_being_stopped(command, stop, output):
    process = subprocess.Popen(
        [*FOLOGIC, *command, "-o", output],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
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
    assert result.returncode == 2 and result.stderr.endswith("out.jsonl: File too large\n")


STUCK = """
import hashlib, sys
import fologic.logic.parser
from fologic.cli import main
from fologic.data.files import writing

def stuck(*args, **kwargs):
    with writing(sys.argv[1]):
        print("started", flush=True)
        hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)  # minutes in one native call

fologic.logic.parser.parse = stuck
main(["valid", "true"])
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_native_call(stop, output):
    process = subprocess.Popen(
        [sys.executable, "-c", STUCK, output],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    )
    try:
        assert process.stdout.readline() == b"started\n"
        time.sleep(0.2)
        process.send_signal(stop)
        assert process.wait(timeout=20) == 128 + stop
    finally:
        process.kill()


@pytest.fixture(params=["", "1"], ids=["buffered", "unbuffered"])
def lines(request, tmp_path, monkeypatch):
    """A command that prints far more than a pipe holds, in one write."""
    monkeypatch.setenv("PYTHONUNBUFFERED", request.param)
    (tmp_path / "lines").write_text("a\n" * 100_000)
    return [sys.executable, "-B", "-m", "fologic", "eval", "#a > 0", "--file", tmp_path / "lines"]


def test_standard_output_that_is_cut_short(lines, tmp_path):
    with (tmp_path / "out").open("w") as file:
        result = subprocess.run(
            lines,
            stdout=file,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        )
    assert result.returncode == 2 and result.stderr.endswith(b"File too large\n")


def test_a_pipe_that_closes_during_a_write(lines):
    process = subprocess.Popen(lines, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert process.stdout.readline() == b"true\n"
    process.stdout.close()
    assert process.stderr.read() == b"" and process.wait() == 141


@pytest.mark.parametrize("command", [["--help"], ["eval", "true", "--score", "-"]], ids=str)
def test_help_and_tables_into_a_closed_pipe(command):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*FOLOGIC, *command], input=b"string,label\na,1\n", stdout=writer)
    os.close(writer)
    assert result.returncode == 141


@pytest.mark.parametrize(
    ("closed", "command", "status", "remark"),
    [
        (0, ["eval", "true", "--file", "-"], 2, b"standard input"),
        (1, ["eval", "true", "a"], 2, b"standard output"),
        (1, ["sample", "#a > #b", "--alphabet", "ab", "-o", os.devnull], 0, b""),
        (2, ["eval", "true and", "a"], 2, b""),
        (2, ["sample", "#a > #b", "-o", os.devnull], 0, b""),
    ],
)
def test_a_closed_standard_stream(closed, command, status, remark):
    result = subprocess.run(
        [*FOLOGIC, *command], capture_output=True, preexec_fn=lambda: os.close(closed)
    )
    assert (result.returncode, result.stdout) == (status, b"")
    assert remark in result.stderr and b"Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("kind", "message", "status"),
    [
        ("OutOfMemoryError", "CUDA out of memory. Tried to allocate 2.00 GiB", 3),
        ("AcceleratorError", "CUDA error: an illegal memory access was encountered\nMore.", 2),
        (None, "CUDA driver error: unknown error", 2),
        (None, "DefaultCPUAllocator: can't allocate memory: you tried to allocate 8 bytes", 3),
        (None, "Error while serializing: I/O error: No space left on device (os error 28)", 2),
    ],
)
def test_a_failure_of_the_machine_names_its_cause(cli, monkeypatch, kind, message, status):
    import torch

    def fail(*args, **kwargs):
        raise (getattr(torch, kind) if kind else RuntimeError)(message)

    monkeypatch.setattr("fologic.logic.parser.parse", fail)
    result = cli("valid", "true")
    assert result.exit_code == status and result.stderr.endswith(message.split("\n")[0] + "\n")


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
