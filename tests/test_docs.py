"""The manual's examples run, and print what it says.

In a `console` block, a line that starts with `$ ` is a command and the lines under it are its
output, where `...` matches anything. It must exit with the status that this output implies, or
the one that a comment `# exit status N` after it gives. A `python` block is a script, or a doctest
if it has `>>>`.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

import fologic
from benchmarks import summary
from fologic.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("examples/*.md")]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

# How a line of the documented output starts, and the status that it implies. The first one wins.
STATUSES = {
    r"exit status \d": 0,  # the example echoes it
    "undecided|error: undecided|error: .* is too narrow": 3,
    "error: ": 2,
    "unsatisfiable|not (equivalent|implied|valid|a partition)|Theorem 1 does not hold": 1,
}


def expected_status(command, output):
    if stated := re.search(r"# exit status (\d+)$", command):
        return int(stated[1])
    return next((n for line, n in STATUSES.items() if re.search(f"(?m)^({line})", output)), 0)


def run_console(block):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "CUDA_VISIBLE_DEVICES": ""}
    for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
        found = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=environment,
        )
        output = re.sub(r"(?m)^.*: [\d,]+ of [\d,]+\n", "", found.stdout)  # progress
        matches = doctest.OutputChecker().check_output(expected, output, FLAGS)
        assert matches and "Traceback" not in output, f"$ {command}\n{output}"
        assert found.returncode == expected_status(command, expected), f"status of $ {command}"


@pytest.mark.parametrize(
    "block",
    [
        "$ false\n",
        "$ false | cat\n",
        "$ echo not equivalent\nnot equivalent\n",
        "$ echo error: bad; exit 1\nerror: bad\n",
        "$ exit 2  # exit status 3\n",
    ],
)
def test_a_wrong_status_fails(block):
    with pytest.raises(AssertionError, match="status of"):
        run_console(block)


def run_python(block, names):
    if ">>>" not in block:
        exec(block, names)
        return
    test = doctest.DocTestParser().get_doctest(block, names, "example", None, 0)
    assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
    names.update(test.globs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_page(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", text, re.M | re.S):
        if language == "console":
            run_console(block)
        elif language == "python":
            run_python(block, names)
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.S)
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
        assert (page.parent / link).exists(), link


@pytest.mark.parametrize(
    ("page", "lines"),
    [
        ("README.md", summary.PEERS),
        ("docs/benchmarks.md", summary.PEERS),
        ("docs/benchmarks.md", summary.COSTS),
    ],
)
def test_the_tables_of_speed_are_those_of_the_recorded_results(page, lines):
    assert summary.table(lines) in (ROOT / page).read_text(encoding="utf-8")


def commands(group, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name))


def test_every_command_has_an_example_and_is_in_the_manual(cli):
    manual = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    for command in commands(main):
        assert (
            f"fologic {command}" in cli(*command.split(), "--help").stdout.partition("Example")[2]
        )
        assert f"`{command}" in manual, command


def test_the_version_is_the_same_everywhere(cli):
    citation = (ROOT / "CITATION.cff").read_text(encoding="utf-8")
    changes = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert f"\nversion: {fologic.__version__}\n" in citation
    assert re.findall(r"^## (.*)", changes, re.MULTILINE)[0] == fologic.__version__
    assert cli("--version").stdout.split()[-1] == fologic.__version__
