"""The prefixes as a tokenizer spells them."""

import re
import string
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from fologic.compiler.graft.gadgets import Word
from fologic.errors import FologicError, LimitError
from fologic.nli.prefixes import COMMON_WORDINGS, as_written, checked_texts, spellings

MAX_PREFIX_TOKENS = 64

_LOWER_CASE = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
# A word is spelled in one way at the start of a text, and may be in others after these.
_LEADS = ("", "it ", "it,")

Tokens = tuple[str, ...]


class SpelledPrefix(NamedTuple):
    text: str
    ends_in_word: bool  # so that it is no prefix if the next token carries the word on


@dataclass(frozen=True)
class Spelling:
    """Prefixes as words over *letters*. A letter is a token, in any case."""

    wordings: tuple[str, ...]
    letters: dict[int, int]  # of the token ids that have one
    prefixes: dict[Word, SpelledPrefix]
    separator: Word  # what stands between the premise and the hypothesis
    continuations: list[int]  # the token ids that carry a word on, as "ch" does after " that"

    @property
    def longest(self) -> int:
        return max(map(len, [self.separator, *self.prefixes]))


def spell(tokenizer: Any, prefixes: Sequence[str] | None) -> Spelling:
    """With no `prefixes`, those of the common wordings that the tokenizer has tokens for."""
    wordings = COMMON_WORDINGS if prefixes is None else checked_texts(prefixes)
    found = {wording: _variants(tokenizer, wording) for wording in wordings}
    unknown = [wording for wording, variants in found.items() if not variants]
    if unknown and (prefixes is not None or len(unknown) == len(found)):
        raise FologicError(f"the model's tokenizer has no tokens for the prefix {unknown[0]!r}")
    variants = {tokens: prefix for each in found.values() for tokens, prefix in each.items()}
    _check(variants)

    separator = _separator(tokenizer)
    folded = dict.fromkeys(token for tokens in [separator, *variants] for token in tokens)
    letter = {token: number for number, token in enumerate(folded)}
    ids = {number: _folded(tokenizer, token) for token, number in tokenizer.get_vocab().items()}
    return Spelling(
        wordings=tuple(wording for wording in wordings if wording not in unknown),
        letters={number: letter[token] for number, token in ids.items() if token in letter},
        prefixes={tuple(map(letter.__getitem__, t)): prefix for t, prefix in variants.items()},
        separator=tuple(map(letter.__getitem__, separator)),
        continuations=_continuations(tokenizer, [*ids]),
    )


def written_forms(wording: str) -> list[str]:
    """The wording with either apostrophe, and with a comma before or after a last "that"."""
    forms = spellings([wording.strip()])
    return [*forms, *(f"{form}," for form in forms if re.search(r"(?i)\sthat$", form))]


def _variants(tokenizer: Any, wording: str) -> dict[Tokens, SpelledPrefix]:
    variants: dict[Tokens, SpelledPrefix] = {}
    for text, lead in product(written_forms(wording), _LEADS):
        ends_in_word = as_written(text).endswith(" ") and bool(re.match(r"\w", text[-1]))
        before = tokenizer.tokenize(lead.strip())
        for cased in (text, text.lower(), text.capitalize(), text.title(), text.upper()):
            tokens = tokenizer.tokenize(lead + cased)
            own = tokens[len(before) :]
            if own and tokens[: len(before)] == before and _are_known(tokenizer, own):
                folded = tuple(_folded(tokenizer, token) for token in own)
                variants.setdefault(folded, SpelledPrefix(cased, ends_in_word))
    return variants


def _are_known(tokenizer: Any, tokens: list[str]) -> bool:
    return not {*tokenizer.convert_tokens_to_ids(tokens)} & {None, *tokenizer.all_special_ids}


def _folded(tokenizer: Any, token: str) -> str:
    """Only ASCII is folded: in a byte-level vocabulary, other capitals stand for other bytes."""
    return token if token == tokenizer.sep_token else token.translate(_LOWER_CASE)


def _separator(tokenizer: Any) -> Tokens:
    pair = tokenizer("it", "it")
    parts = pair.sequence_ids()
    between = pair.tokens()[len(parts) - parts[::-1].index(0) : parts.index(1)]
    if not between or parts[0] is not None:
        raise FologicError(
            "a graft needs a tokenizer that starts a pair with a special token, and has one "
            f"between its two texts; this one writes {' '.join(pair.tokens())}"
        )
    return tuple(_folded(tokenizer, token) for token in between)


def _continuations(tokenizer: Any, ids: list[int]) -> list[int]:
    backend = tokenizer.backend_tokenizer
    word = tokenizer.encode("it", add_special_tokens=False)
    texts = backend.decode_batch([word, *([*word, n] for n in ids)], skip_special_tokens=False)
    added = (text[len(texts[0]) :] for text in texts[1:])
    return [number for number, text in zip(ids, added, strict=True) if re.match(r"\w", text)]


def _check(variants: dict[Tokens, SpelledPrefix]) -> None:
    """Condition (N) for tokens: a prefix that starts inside another must end with it.

    That happens where a space is a token of its own.
    """
    by_first = defaultdict(list)
    for tokens, prefix in variants.items():
        by_first[tokens[0]].append(tokens)
        if len(tokens) > MAX_PREFIX_TOKENS:
            raise LimitError(
                f"a graft takes prefixes of at most {MAX_PREFIX_TOKENS} tokens, and "
                f"{prefix.text!r:.80} has up to {len(tokens):,}"
            )
    for outer in variants:
        for before, rest in ((outer[:n], outer[n:]) for n in range(1, len(outer))):
            for inner in by_first[rest[0]]:
                overlaps = inner[: len(rest)] == rest[: len(inner)]
                if overlaps and not (rest in variants and before + inner in variants):
                    raise FologicError(
                        f"as this model's tokenizer spells them, the prefix "
                        f"{variants[inner].text!r} can start inside {variants[outer].text!r}; "
                        "drop one of them"
                    )
