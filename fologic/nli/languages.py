"""Choosing one language from a corpus that has several, as XNLI has."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from typing import Any

from fologic.data.columns import Chunk, row_error
from fologic.data.files import PathLike
from fologic.errors import FologicError

_ENGLISH, _EVERY = "en", "all"


class Languages:
    """Keeps the chosen language. With no choice, that is English, or the only one that there is."""

    def __init__(self, path: PathLike, choice: str | None) -> None:
        if not isinstance(choice, str | None):
            raise FologicError(f"language is a code such as 'en', or 'all', not {choice!r:.60}")
        self._path, self._choice = path, choice and _code(choice)
        self._rows: Counter[str] = Counter()  # in each language

    @property
    def chosen(self) -> str:
        if self._choice:
            return self._choice
        return next(iter(self._rows)) if len(self._rows) == 1 else _ENGLISH

    @property
    def in_doubt(self) -> bool:
        return bool(self._rows) and not self._choice and _ENGLISH not in self._rows

    @property
    def left_out(self) -> int:
        return 0 if self.chosen == _EVERY else self._rows.total() - self._rows[self.chosen]

    def check_settled(self) -> None:
        if self.left_out and self.chosen not in self._rows:
            raise FologicError(
                f"{self._path} has no rows in {self.chosen!r}; choose --language from "
                f"{', '.join(sorted(self._rows))[:200]}, or all"
            )

    def count(self, chunk: Chunk) -> None:
        self._rows.update(filter(None, _codes(chunk)))

    def kept(self, chunk: Chunk) -> list[bool] | None:
        """Which rows to keep, or None for all of them."""
        if "language" not in chunk.values or self.chosen == _EVERY:
            return None
        keep = ("", self.chosen)
        return [code in keep for code in _codes(chunk)]


def _codes(chunk: Chunk) -> list[str]:
    return [_code(str(language or "")) for language in chunk.values.get("language", ())]


@lru_cache(256)
def _code(language: str) -> str:
    code = language.strip().lower()
    return _ENGLISH if re.fullmatch(r"en([-_].*)?|eng([-_].*)?|english", code) else code


def one_language_a_row(chunk: Chunk, path: PathLike) -> Chunk:
    """Spread out the rows of Hugging Face's XNLI, each of which holds every translation."""
    if _translations(chunk["premise"][0]) is None:
        return chunk
    places, texts = [], []
    for place, pair in enumerate(zip(chunk["premise"], chunk["hypothesis"], strict=True)):
        premises, hypotheses = map(_translations, pair)
        if not premises or not hypotheses or premises.keys() != hypotheses.keys():
            cause = "the premise and the hypothesis are not text in the same languages"
            raise row_error(path, chunk.numbers[place], cause)
        places += [place] * len(premises)
        texts += [(code, premise, hypotheses[code]) for code, premise in premises.items()]
    values = {role: [column[place] for place in places] for role, column in chunk.values.items()}
    values["language"], values["premise"], values["hypothesis"] = map(
        list, zip(*texts, strict=True)
    )
    return replace(chunk, numbers=[chunk.numbers[place] for place in places], values=values)


def _translations(value: Any) -> dict[str, Any] | None:
    match value:
        case {"language": list(codes), "translation": list(texts)} if len(codes) == len(texts):
            return dict(zip(map(str, codes), texts, strict=True))
        case dict() if all(re.fullmatch(r"[a-z]{2,3}([-_]\w+)?", code) for code in value):
            return value
    return None
