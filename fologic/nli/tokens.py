"""The symbols that the logic reads a row as."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import chain, groupby

# Tokens are lower case and a bracket is a token of its own, so no text can spell this.
SEPARATOR = "[SEP]"
_BARE = "SEP"  # nor this, which stands for it while brackets are set apart

_ASCII_TOKEN = re.compile(r"\w+|\S")
_ASCII_MARKS = re.findall(r"[^\w\s]", "".join(map(chr, range(128))))
_JOINERS = "\u200c\u200d"  # Persian and the scripts of India write these inside words
_PLANES_WITH_MARKS = range(0x20000), range(0xE0000, 0xE1000)


def tokenize(text: str) -> list[str]:
    """Lower-cased words and single punctuation marks, in composed form (NFC)."""
    return written_tokens(text.lower())


def token_lines(texts: Iterable[str], *, typed: bool = False) -> str:
    """A line for each text, with its tokens between spaces. It is far quicker than `tokenize`.

    If the texts are `typed` rows, they may spell the separator.
    """
    blocks: list[str] = []
    for is_ascii, some in groupby(texts, str.isascii):
        if not is_ascii:
            blocks += map(" ".join, map(typed_row_tokens if typed else tokenize, some))
            continue
        block = "\n".join([text.replace("\n", " ") for text in some])
        block = _BARE.join(map(str.lower, block.split(SEPARATOR) if typed else [block]))
        for mark in filter(block.__contains__, _ASCII_MARKS):
            block = block.replace(mark, f" {mark} ")
        blocks.append(block.replace(_BARE, f" {SEPARATOR} "))
    return "\n".join([*blocks, ""])


def written_tokens(text: str) -> list[str]:
    """As `tokenize`, in the text's own letter case."""
    if text.isascii():
        return _ASCII_TOKEN.findall(text)
    return _any_token().findall(unicodedata.normalize("NFC", text))


def row_tokens(premise: str, hypothesis: str) -> list[str]:
    return [*tokenize(premise), SEPARATOR, *tokenize(hypothesis)]


def typed_row_tokens(text: str) -> list[str]:
    """The tokens of a row that is typed as `premise [SEP] hypothesis`."""
    return [token for part in text.split(SEPARATOR) for token in (SEPARATOR, *tokenize(part))][1:]


def is_combining(character: str) -> bool:
    """Whether the character belongs to the one before it, as an accent or a vowel sign does."""
    return unicodedata.category(character)[0] == "M" or character in _JOINERS


@cache
def _any_token() -> re.Pattern[str]:
    # `re` has no class for combining marks, and its \w leaves them out.
    marks = "".join(filter(is_combining, map(chr, chain(*_PLANES_WITH_MARKS))))
    mark = rf"(?:(?![\x00-\x7f])[{marks}])"  # the lookahead spares most characters a long search
    return re.compile(rf"\w+(?:{mark}\w*)*|\S{mark}*")
