"""How far a run has got: every case before a number has passed."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from fologic.data.files import PathLike, read_text, writing
from fologic.data.guard import check_file
from fologic.data.names import descriptor
from fologic.errors import FologicError

VERSION = 1


class Checkpoint:
    """With no path, nothing is kept. `job` is a text that changes if the cases do."""

    def __init__(self, path: PathLike | None, job: str) -> None:
        self.path, self.job = path, _digest(job)
        if path is not None:
            check_file(path)
            if descriptor(path) is not None or (Path(path).exists() and not Path(path).is_file()):
                raise FologicError(f"a checkpoint is read back, so name a file in place of {path}")

    def load(self) -> tuple[int, list[int]] | None:
        if self.path is None or not Path(self.path).exists():
            return None
        try:
            saved = json.loads(read_text(self.path))
            version, job, done, counts = (saved[k] for k in ("version", "job", "done", "counts"))
        except (ValueError, TypeError, KeyError, RecursionError):
            raise FologicError(f"{self.path} is not a checkpoint; name another file") from None
        if version != VERSION:
            raise FologicError(f"{self.path} is a checkpoint of format {version}, not {VERSION}")
        if job != self.job:
            raise FologicError(
                f"{self.path} is the checkpoint of a run with other options; "
                "give the same ones, or name another file"
            )
        if saved != self._record(done, counts):
            raise FologicError(f"{self.path} is damaged; delete it to start again")
        return done, counts

    def save(self, done: int, counts: Sequence[int]) -> None:
        if self.path is not None:
            self.load()  # another file may have taken its place since the run began
            with writing(self.path) as file:
                print(json.dumps(self._record(done, counts)), file=file)

    def _record(self, done: int, counts: Sequence[int]) -> dict[str, object]:
        record = {"version": VERSION, "job": self.job, "done": done, "counts": counts}
        return record | {"checksum": _digest(json.dumps(record))}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]
