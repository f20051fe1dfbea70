"""Building the lake project in this folder, and checking that it takes no short cut."""

import json
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from subprocess import PIPE, STDOUT
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from fologic.errors import FologicError

SOURCE = Path(__file__).parent
VERSION = (SOURCE / "lean-toolchain").read_text(encoding="utf-8").strip().partition(":v")[2]
INSTALL = f"micromamba create -n lean -c conda-forge lean4={VERSION}"

AXIOMS = {"propext", "Classical.choice", "Quot.sound"}  # Lean's own
# Each of these lets a claim in unproved, or makes a definition run otherwise than it reads.
_SHORT_CUT = re.compile(
    r"\b(sorry\w*|admit|axiom|native\w*|bv_decide|implemented_by|extern|csimp|unsafe|partial|opaque"
    r"|set_option|macro\w*|elab\w*|run_(?:cmd|tac|elab|meta)|import Lean|import Tie)\b"
)
_AUDIT = """import Proof
example : Claims Reading.printed.equations Reading.integers.equations Reading.repaired.equations
  Scaling.sentence checkPrefixes evaluate := claims
#print axioms claims
"""

Ask = Callable[[Any], Any]  # a question for Tie.lean, and its answer


class RejectedError(FologicError):
    """Lean did not accept the project, or it takes a short cut."""

    exit_status = 1


class Theorem(NamedTuple):
    file: str
    theorem: str
    says: str


def require_lean() -> None:
    if shutil.which("lake") is None:
        raise FologicError(
            f"this needs Lean {VERSION}, and its lake is not on the path: run {INSTALL}, "
            "and then micromamba activate lean; or install elan, which fetches that version"
        )


def proof_files(folder: Path = SOURCE) -> dict[str, str]:
    """The text of each file that the proof may import."""
    paths = [folder / "Statements.lean", folder / "Proof.lean", *folder.glob("Proof/**/*.lean")]
    return {p.relative_to(folder).as_posix(): p.read_text(encoding="utf-8") for p in sorted(paths)}


def steps() -> list[Theorem]:
    """The theorems that say what they are for."""
    documented = re.compile(r"/-- ((?:(?!-/).)*) -/\ntheorem (\S+)", re.DOTALL)
    return [
        Theorem(file, theorem, " ".join(says.split()))
        for file, text in proof_files().items()
        for says, theorem in documented.findall(text)
    ]


def refuse_short_cuts(folder: Path) -> None:
    for file, text in proof_files(folder).items():
        if found := _SHORT_CUT.search(text):
            line = text.count("\n", 0, found.start()) + 1
            raise RejectedError(f"{file}, line {line}: the proof may not use {found[0]}")


def checked_axioms(printed: str) -> list[str]:
    """The axioms in the output of `#print axioms`, once all are Lean's own."""
    found = re.search(r"'claims' depends on axioms: \[(.*?)\]", printed, re.DOTALL)
    if found is None:
        raise RejectedError(f"Lean did not list the axioms of the proof:\n{printed}")
    axioms = re.findall(r"[^,\s]+", found[1])
    if added := sorted(set(axioms) - AXIOMS):
        raise RejectedError(f"the proof rests on {', '.join(added)}")
    return axioms


class Project:
    """A copy of the sources, since the package may be read-only and no earlier build is trusted."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    @contextmanager
    def copied(cls) -> Iterator["Project"]:
        require_lean()
        with TemporaryDirectory(prefix="fologic-lean-") as name:
            for file in [*proof_files(), "Tie.lean", "lakefile.toml", "lean-toolchain"]:
                (copy := Path(name, file)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(SOURCE / file, copy)
            project = cls(Path(name))
            project.check_version()
            yield project

    def check_version(self) -> None:
        done = self._run("--version")
        if not re.search(rf"Lean version {re.escape(VERSION)}\)", done.stdout):
            raise FologicError(
                f"the proof is for Lean {VERSION}, but lake says {done.stdout.strip()!r:.200}; "
                f"run {INSTALL}"
            )

    def prove(self) -> list[str]:
        """Have Lean check the proof, and give the axioms that it rests on."""
        refuse_short_cuts(self.folder)
        self._lake("build", "Proof")
        return checked_axioms(self._lake("env", "lean", "--stdin", given=_AUDIT))

    @contextmanager
    def questions(self) -> Iterator[Ask]:
        """Run Tie.lean for the length of the block."""
        self._lake("build", "Tie")
        command = ["lake", "env", "lean", "--run", "Tie.lean"]
        with subprocess.Popen(
            command, cwd=self.folder, stdin=PIPE, stdout=PIPE, stderr=STDOUT, encoding="utf-8"
        ) as lean:

            @cache
            def answer(question: str) -> Any:
                assert lean.stdin and lean.stdout
                print(question, file=lean.stdin, flush=True)
                if not (line := lean.stdout.readline()).startswith("["):
                    raise RejectedError(f"Tie.lean gave no answer: {line.strip()}")
                return json.loads(line)

            yield lambda question: answer(json.dumps(question))

    def _lake(self, *arguments: str, given: str = "") -> str:
        done = self._run(*arguments, given=given)
        if done.returncode:
            raise RejectedError(f"lake {' '.join(arguments)} failed:\n{done.stdout.strip()}")
        return done.stdout

    def _run(self, *arguments: str, given: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["lake", *arguments],
            cwd=self.folder,
            input=given,
            stdout=PIPE,
            stderr=STDOUT,
            encoding="utf-8",
        )
