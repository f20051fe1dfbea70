"""FLaRe's layout: a folder with `main.tok` beside `labels.txt`."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from hashlib import file_digest
from itertools import zip_longest
from pathlib import Path

from fologic.data.columns import row_error
from fologic.data.files import PathLike, reading, replacing, writing
from fologic.data.guard import FolderKind
from fologic.data.writers import Name
from fologic.errors import FologicError
from fologic.sampling.examples import Example, NumberedExample, checked_label

STRINGS_FILE, LABELS_FILE = "main.tok", "labels.txt"
_CHECKSUMS_FILE = "fologic.sha256"  # nothing else tells this folder from one of FLaRe's own


def _checksums(folder: Path) -> str:
    lines = []
    for name in (STRINGS_FILE, LABELS_FILE):
        with (folder / name).open("rb") as file:
            lines.append(f"{file_digest(file, 'sha256').hexdigest()}  {name}\n")
    return "".join(lines)


FLARE_FOLDER = FolderKind(
    "an unchanged data set",
    (STRINGS_FILE, LABELS_FILE, _CHECKSUMS_FILE),
    lambda folder: (folder / _CHECKSUMS_FILE).read_text("ascii") == _checksums(folder),
    f", as far as {_CHECKSUMS_FILE} shows (older versions left that file out)",
)


def read_flare(strings: Path) -> Iterator[NumberedExample]:
    beside = strings.with_name(LABELS_FILE)
    with reading(beside) as file:
        labels = file.read().rstrip().splitlines()
    with reading(strings) as lines:
        for number, (line, label) in enumerate(zip_longest(lines, labels), 1):
            if line is None:
                raise row_error(beside, number, f"{strings.name} has no line for this label")
            if label is not None:
                yield number, Example(line.split(), checked_label(label, beside, number))
            elif line.strip():
                raise row_error(strings, number, f"{LABELS_FILE} has no label for this line")


def write_flare(examples: Iterable[Example], folder: PathLike) -> None:
    write_flare_folders({folder: examples})


def write_flare_folders(folders: Mapping[Name, Iterable[Example]]) -> None:
    """None replaces an old one until all are written."""
    with ExitStack() as stack:
        for folder, examples in folders.items():
            _write(examples, stack.enter_context(replacing(folder, FLARE_FOLDER)))


def _write(examples: Iterable[Example], folder: Path) -> None:
    with writing(folder / STRINGS_FILE) as strings, writing(folder / LABELS_FILE) as labels:
        for string, label, _ in examples:
            line = " ".join(string)
            if line.split() != list(string):
                raise FologicError("FLaRe's layout cannot hold a symbol that is or has a space")
            strings.write(f"{line}\n")
            labels.write(f"{label:d}\n")
    (folder / _CHECKSUMS_FILE).write_text(_checksums(folder), "ascii")
