"""Install the last commit outside the checkout, from a wheel and from a git URL, and run it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

ROOT = Path(__file__).resolve().parent.parent


def run(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def tracked_files(clone):
    """Where each tracked source file belongs in the wheel."""
    names = run("git", "ls-files", "fologic", "compiler", "proofs", cwd=clone).splitlines()
    files = [name for name in names if not (clone / name).is_symlink()]
    return {name if name.startswith("fologic/") else f"fologic/{name}" for name in files}


def check_runs(requirement, target):
    run(sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", target, requirement)
    outside = {"cwd": target.parent, "env": os.environ | {"PYTHONPATH": str(target)}}
    code = "import fologic.proofs as proofs; print(proofs.__file__)"
    assert Path(run(sys.executable, "-c", code, **outside).strip()).is_relative_to(target)
    assert "Theorem 1 holds" in run(target / "bin" / "fologic", "theorem", **outside)
    print(f"fologic theorem runs when installed from {target.name}")


with tempfile.TemporaryDirectory() as name:
    scratch = Path(name)
    clone = scratch / "clone"
    run("git", "clone", "-q", ROOT, clone)
    run(sys.executable, "-m", "build", "--quiet", "--outdir", scratch, clone)
    [wheel] = scratch.glob("*.whl")
    packed = {name for name in ZipFile(wheel).namelist() if ".dist-info/" not in name}
    differences = packed ^ tracked_files(clone)
    assert not differences, f"the wheel and the tracked files differ: {sorted(differences)}"
    check_runs(wheel, scratch / "wheel")
    check_runs(f"git+{clone.as_uri()}", scratch / "git")
