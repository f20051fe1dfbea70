"""The one check that every output passes, so that nothing of the user's is lost."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from fologic.data.names import PathLike, check_name, descriptor
from fologic.errors import FologicError

# People keep these beside a model or a data set, and fologic reads none of them from a folder.
_BY_PRODUCTS = (".foc", ".onnx", ".pdf", ".png", ".svg")


class FolderKind(NamedTuple):
    """A kind of folder that fologic writes, and how to tell its own from someone else's."""

    description: str  # such as "a model"
    names: Sequence[str]  # the files that it is known to hold, so that a refusal can come early
    is_ours: Callable[[Path], bool]  # of a folder; if this cannot read it, it is not ours
    remark: str = ""  # added to a refusal


class _Job(NamedTuple):
    inputs: list[PathLike]
    outputs: list[PathLike]


_job: ContextVar[_Job | None] = ContextVar("job", default=None)


@contextmanager
def protecting(*inputs: PathLike) -> Iterator[None]:
    """Inside, no output may replace these files, the files of these folders, or another output."""
    outer = _job.get() or _Job([], [])
    token = _job.set(_Job([*outer.inputs, *inputs], [*outer.outputs]))
    try:
        yield
    finally:
        _job.reset(token)


def declare_input(path: PathLike) -> None:
    """Add to what `protecting` protects. Outputs may have been declared before it."""
    if job := _job.get():
        job.inputs.append(path)
        for output in [*job.outputs, "-"]:
            _check_against(output, path, ())


def declare_output(path: PathLike) -> None:
    """Check an output before the work, and keep any other output from taking its place."""
    check_output(path)
    if job := _job.get():
        _check_unclaimed(path)
        job.outputs.append(path)


def standard_output_is_taken() -> bool:
    """Whether a declared output goes there, so that a report must not."""
    job = _job.get()
    return job is not None and 1 in map(descriptor, job.outputs)


def check_output(path: PathLike) -> None:
    """Refuse an output that is an input, or that has no place to be written in."""
    check_name(path)
    if job := _job.get():
        for source in job.inputs:
            _check_against(path, source, job.outputs)
    if descriptor(path) is not None:
        return
    nearest = next(filter(os.path.exists, [_real(path), *_real(path).parents]))
    if nearest != _real(path) and not nearest.is_dir():
        raise FologicError(f"cannot write {path}: {nearest} is a file")
    if not os.access(nearest, os.W_OK):  # a rename would replace even a protected file
        raise FologicError(f"cannot write {path}: {nearest} is read-only")


def check_file(path: PathLike) -> None:
    """`check_output`, for a file."""
    check_output(path)
    if descriptor(path) is None and os.path.isdir(path):
        raise FologicError(f"cannot write {path}: it is a folder")


def check_folder(path: PathLike, kind: FolderKind, names: Iterable[str] = ()) -> None:
    """`check_output`, for a folder in which the files of `kind`, and `names`, will be written."""
    check_output(path)
    if descriptor(path) is not None:
        raise FologicError(f"a folder cannot go to standard output; give a path in place of {path}")
    if os.path.exists(path) and not os.path.isdir(path):
        raise FologicError(f"cannot write {path}: it is a file")
    files = [Path(path, name) for name in (*kind.names, *names)]
    for file in files:
        check_file(file)
        _check_unclaimed(file)
    taken = [file for file in files if os.path.lexists(file)]
    if taken and not _is_ours(Path(path), kind):
        listed = ", ".join(dict.fromkeys(file.name for file in taken))
        raise FologicError(
            f"{taken[0]} would be replaced, but {path} is not {kind.description} that fologic "
            f"wrote{kind.remark}; choose another folder, or remove {listed} from it"
        )


def _is_ours(folder: Path, kind: FolderKind) -> bool:
    try:
        return kind.is_ours(folder)
    except (FologicError, OSError, ValueError, RecursionError):
        return False


def _check_unclaimed(path: PathLike) -> None:
    if _real(path) == Path(os.devnull):
        return
    job = _job.get()
    if job and _place(path) in map(_place, job.outputs):
        raise FologicError(f"two outputs would be written to {path}; give each its own name")


def _check_against(output: PathLike, source: PathLike, declared: Sequence[PathLike]) -> None:
    number = descriptor(output)
    written = _identity(output if number is None else number)
    if written is None:
        return
    name = "standard output" if number == 1 else output
    if written == _identity(0 if os.fspath(source) == "-" else source):
        raise FologicError(f"{name} is the input; choose another output")
    real = _real(output)
    inside = real.is_relative_to(_real(source)) or (
        Path(os.path.abspath(output)).is_relative_to(os.path.abspath(source))
    )
    # An output that passed when it was declared may be written again, as a checkpoint is.
    passed = [place for place in map(_real, declared) if _real(source) in place.parents]
    harmless = real.suffix.lower() in _BY_PRODUCTS or any(map(real.is_relative_to, passed))
    if inside and number is None and real.is_file() and not harmless:
        raise FologicError(f"{name} is part of the input {source}; choose another output")


def _identity(file: PathLike | int) -> tuple[int, int] | None:
    """The same for every name of a file or folder. A terminal, a pipe or a device has none."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    stored = stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)
    return (status.st_dev, status.st_ino) if stored else None


def _place(output: PathLike) -> object:
    number = descriptor(output)
    return _identity(output if number is None else number) or number or _real(output)


def _real(path: PathLike) -> Path:
    return Path(os.path.realpath(path))
