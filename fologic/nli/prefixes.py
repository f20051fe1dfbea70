"""Negation prefixes: when a run of them reads in one way only, and finding it in text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product

from fologic.errors import FologicError, LimitError, check_integer
from fologic.nli.tokens import SEPARATOR, is_combining, tokenize, written_tokens

DEFAULT_PREFIXES = ("it is not true that", "it is false that")
# With `spellings`, these are what a negation-proof model cancels unless it is given others.
COMMON_WORDINGS = tuple(
    f"{start} {end} that"
    for starts, ends in [
        (["it is not", "it's not", "it isn't"], ["true", "the case", "correct"]),
        (["it is", "it's"], ["false", "untrue", "incorrect"]),
    ]
    for end, start in product(ends, starts)
)
MAX_DEPTH = 1000  # prefixes put in front of one hypothesis

# Thai, Lao, Tibetan, Burmese, Khmer, Chinese and Japanese put no space between words.
_UNSPACED = (
    "([\u0e00-\u109f\u1780-\u17ff\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\uff00-\uff9f"
    "\U00020000-\U0003ffff])"
)


class PrefixMatcher:
    """Finds prefixes at the start of a text, whatever its case, spacing and Unicode form."""

    def __init__(self, prefixes: Iterable[str] = DEFAULT_PREFIXES, *, comma: bool = False) -> None:
        """With `comma`, one may follow each prefix."""
        longest_first = sorted(prefixes, key=len, reverse=True)
        spelled = _any_of([written_tokens(prefix) for prefix in longest_first])
        self._match = re.compile(rf"\s*({spelled})\s*" + r",?\s*" * comma, re.IGNORECASE).match
        self._find = re.compile(spelled, re.IGNORECASE).finditer

    def starts(self, text: str) -> bool:
        """Whether the text starts with a prefix."""
        return self._end(text, 0) > 0

    def places(self, text: str) -> Iterator[int]:
        """Where a prefix stands, anywhere in the text."""
        return (match.start() for match in self._find(text))

    def cancel(self, text: str) -> tuple[str, int]:
        """The text after its run of prefixes, and their number.

        A capital on the first prefix goes back to the text.
        """
        start = count = 0
        while end := self._end(text, start):
            start, count = end, count + 1
        rest = text[start:]
        if count and text.lstrip()[0].isupper():
            rest = rest[:1].upper() + rest[1:]
        return rest, count

    def _end(self, text: str, start: int) -> int:
        """Where the text goes on after a prefix at `start`, or 0 if there is none."""
        match = self._match(text, start)
        if match is None or (match.end(1) < len(text) and is_combining(text[match.end(1)])):
            return 0
        return match.end()


@lru_cache(256)
def as_written(prefix: str) -> str:
    """The prefix with the space that follows it, if its script has spaces."""
    prefix = prefix.strip()
    return prefix if _is_unspaced(prefix[-1:]) else f"{prefix} "


def spellings(wordings: Iterable[str]) -> tuple[str, ...]:
    """Each wording with either apostrophe, and with or without a comma before a last "that".

    Those of `COMMON_WORDINGS` meet condition (N), so they can be matched as text or as tokens.
    """
    return tuple(
        dict.fromkeys(
            re.sub("['’]", apostrophe, re.sub(r"(?i),?(?=\s+that$)", comma, wording, count=1))
            for wording in wordings
            for comma, apostrophe in product(["", ","], "'’")
        )
    )


def checked_texts(prefixes: str | Iterable[str]) -> tuple[str, ...]:
    """Prefixes that are given as text, once they meet condition (N)."""
    single = isinstance(prefixes, str) or not isinstance(prefixes, Iterable)
    texts: list[str] = []
    for text in [prefixes] if single else prefixes:
        if not isinstance(text, str):
            raise FologicError(f"expected each prefix as text, and got {text!r:.60}")
        texts.append(text)
    check_prefixes([_pieces(tokenize(text)) for text in texts])
    return tuple(texts)


def check_depth(depth: int) -> None:
    check_integer("depth", depth)
    if depth > MAX_DEPTH:
        raise LimitError(f"the depth may be at most {MAX_DEPTH:,}, but is {depth:,}")


def check_prefixes(prefixes: Sequence[Sequence[str]]) -> None:
    """Condition (N): no prefix contains or overlaps another, or overlaps itself.

    Each prefix is a sequence of tokens.
    """
    if not prefixes:
        raise FologicError("there must be at least one prefix")
    for prefix in prefixes:
        if not prefix:
            raise FologicError("a prefix cannot be empty")
        if SEPARATOR in tuple(prefix):
            raise FologicError(f"the prefix {_show(prefix)} holds the separator {SEPARATOR}")
    for (i, first), (j, second) in product(enumerate(map(tuple, prefixes)), repeat=2):
        if i != j and first == second:
            raise FologicError(f"the prefix {_show(first)} is given twice")
        if i != j and any(first[k : k + len(second)] == second for k in range(len(first))):
            raise FologicError(
                f"the prefixes overlap: {_show(first)} contains {_show(second)}; drop one of them"
            )
        for size in range(1, min(len(first), len(second))):
            if first[-size:] == second[:size]:
                other = "itself" if i == j else _show(second)
                raise FologicError(
                    f"the prefix {_show(first)} overlaps {other}: {_show(second[:size])} "
                    "could end one prefix and start the next"
                )


def _show(tokens: Sequence[str]) -> str:
    return repr(" ".join(tokens))


def _is_unspaced(text: str) -> bool:
    return not text.isascii() and re.match(_UNSPACED, text) is not None


def _pieces(tokens: Iterable[str]) -> list[str]:
    """The tokens, cut at each character of a script without spaces, where any may end a word."""
    return [piece for token in tokens for piece in re.split(_UNSPACED, token) if piece]


def _any_of(prefixes: Sequence[Sequence[str]]) -> str:
    """A pattern that reads the tokens that prefixes share only once, however many there are."""
    if len(prefixes) == 1:
        return r"\s*".join(map(_token_pattern, prefixes[0]))
    rests = defaultdict(list)
    for first, *rest in prefixes:
        rests[first].append(rest)
    branches = []
    for first, after in rests.items():
        longer = [rest for rest in after if rest]
        more = rf"(?:\s*{_any_of(longer)})" + ("" if all(after) else "?")
        branches.append(_token_pattern(first) + (more if longer else ""))
    return f"(?:{'|'.join(branches)})"


def _token_pattern(token: str) -> str:
    forms = dict.fromkeys([token, unicodedata.normalize("NFD", token)])
    ends_a_word = re.match(r"\w", token) and not _is_unspaced(token[-1])
    return f"(?:{'|'.join(map(re.escape, forms))})" + (r"(?!\w)" if ends_a_word else "")
