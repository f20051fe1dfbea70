"""How a model cuts a str into tokens. A list of tokens is always taken as it is."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, Literal, get_args
from unicodedata import normalize

from fologic.batch.strings import Strings, as_rows
from fologic.errors import FologicError
from fologic.nli.tokens import SEPARATOR, tokenize, typed_row_tokens

Tokenizer = Literal["characters", "words", "nli"]

_SPLITS: dict[Tokenizer, Callable[[str], list[str]]] = {"words": str.split, "nli": typed_row_tokens}


def tokenized(strings: Strings, tokenizer: Tokenizer) -> Sequence[Any]:
    rows = as_rows(strings)
    if tokenizer == "characters":  # a str is already a sequence of them
        return rows
    split = _SPLITS[tokenizer]
    return [split(row) if isinstance(row, str) else row for row in rows]


def pick_tokenizer(
    chosen: Tokenizer | None, symbols: Collection[str], *, classifier: bool, words: bool = False
) -> Tokenizer:
    """The one that was chosen, checked, or else the one that gives such symbols.

    `words` says that they are words, even if each is one character.
    """
    if chosen is not None:
        return check_tokenizer(chosen)
    if not words and all(len(symbol) == 1 for symbol in symbols):
        return "characters"
    if classifier and not words:
        return "nli"
    from_rows = all(s == SEPARATOR or tokenize(s) == [normalize("NFC", s)] for s in symbols)
    return "nli" if from_rows and (classifier or SEPARATOR in symbols) else "words"


def check_tokenizer(tokenizer: Tokenizer) -> Tokenizer:
    if not isinstance(tokenizer, str) or tokenizer not in get_args(Tokenizer):
        raise FologicError(f"tokenizer is 'characters', 'words' or 'nli', not {tokenizer!r:.60}")
    return tokenizer
