"""Finding the wanted columns among a table's names."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import Any

from fologic.data.files import PathLike
from fologic.errors import FologicError

CHUNK_ROWS = 256  # few enough to stay in the cache


class MissingColumnError(FologicError):
    """The file lacks a column, so it may hold some other kind of data."""


def row_error(path: PathLike, number: int, cause: str) -> FologicError:
    return FologicError(f"{path}, row {number}: {cause}")


@lru_cache(1024)
def plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def naming_columns(labels: Iterable[str]) -> list[str]:
    """What a column may be called that names the integers of one of these, as label_text does."""
    endings = ("text", "name", "str", "string", "word")
    return [name for label in labels for end in endings for name in (label + end, end + label)]


@dataclass
class Chunk:
    """Some rows of a table, by column. Each mapping has the roles that the table has."""

    numbers: Sequence[int]
    names: Mapping[str, str]
    values: dict[str, list[Any]]
    classes: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the names of 0, 1, ...
    is_delimited: bool = False  # so every value is text, whatever it was before it was saved

    def __getitem__(self, role: str) -> list[Any]:
        return self.values.get(role) or [None] * len(self.numbers)


@dataclass(frozen=True)
class Wanted:
    """The columns to read from a file: for each role, the names it may have, the best first."""

    path: PathLike
    roles: Mapping[str, Sequence[str]]
    optional: Collection[str] = ()

    def matches(self, names: Iterable[str]) -> dict[str, list[str]]:
        """For each role that has a column, the `names` that spell its best name."""
        spellings: dict[str, list[str]] = {}
        for name in names:
            spellings.setdefault(plain(name), []).append(name)
        return {
            role: spellings[found[0]]
            for role, known in self.roles.items()
            if (found := [name for name in map(plain, known) if name in spellings])
        }

    def choose(self, names: Collection[str], number: int) -> dict[str, str]:
        """Which of `names` has each role."""
        matches = self.matches(names)
        for role, known in self.roles.items():
            if len(matches.get(role, ())) > 1:
                raise row_error(self.path, number, f"two columns are named {matches[role][0]!r}")
            if role not in matches and role not in self.optional:
                seen = ", ".join(repr(name[:30]) for name in islice(names, 20)) or "no names"
                cause = f"the {role} column is missing: name it {' or '.join(known)} (found {seen})"
                raise MissingColumnError(*row_error(self.path, number, cause).args)
        return {role: name for role, (name,) in matches.items()}


def by_column(rows: Sequence[Any], keys: Mapping[str, str | int]) -> dict[str, list[Any]]:
    return {role: list(map(itemgetter(key), rows)) for role, key in keys.items()}
