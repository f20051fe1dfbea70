"""How a model or a classifier cuts a str into tokens. A list of tokens is always taken as it is."""

from collections.abc import Callable, Collection, Sequence
from typing import Literal, get_args
from unicodedata import normalize

from fologic.errors import FologicError
from fologic.nli.tokens import SEPARATOR, tokenize, typed_row_tokens

Tokenizer = Literal["characters", "words", "nli"]

SPLITS: dict[Tokenizer, Callable[[str], Sequence[str]]] = {
    "characters": str,
    "words": str.split,
    "nli": typed_row_tokens,
}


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
