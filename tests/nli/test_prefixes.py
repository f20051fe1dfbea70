import random
from itertools import combinations_with_replacement, product

import pytest

from fologic.errors import FologicError
from fologic.nli.prefixes import (
    COMMON_WORDINGS,
    DEFAULT_PREFIXES,
    PrefixMatcher,
    as_written,
    check_prefixes,
    checked_texts,
    spellings,
)
from fologic.nli.tokens import SEPARATOR, tokenize


def words(longest):
    return ["".join(w) for n in range(1, longest + 1) for w in product("ab", repeat=n)]


def test_condition_n_says_that_no_two_occurrences_share_a_position():
    texts = words(7)
    for prefixes in [*zip(words(4)), *combinations_with_replacement(words(4), 2)]:
        covered = (
            [
                i + k
                for p in prefixes
                for i in range(7)
                if text[i:].startswith(p)
                for k in range(len(p))
            ]
            for text in texts
        )
        if any(len(places) != len(set(places)) for places in covered):
            with pytest.raises(FologicError):
                check_prefixes(prefixes)
        else:
            check_prefixes(prefixes)


@pytest.mark.parametrize(
    "prefixes, message",
    [
        (["that is not that"], "overlaps itself: 'that'"),
        (["it is", "is not"], "'it is' overlaps 'is not': 'is'"),
        (["not", *DEFAULT_PREFIXES], "'it is not true that' contains 'not'"),
        (["no", "no"], "given twice"),
        ([""], "empty"),
        ([], "at least one"),
        ([f"not {SEPARATOR}"], "holds the separator"),
    ],
)
def test_refusals_name_the_cause(prefixes, message):
    with pytest.raises(FologicError, match=message):
        check_prefixes([prefix.split() for prefix in prefixes])


def test_runs_in_text_are_the_runs_in_its_tokens():
    chance, texts = random.Random(0), ["né pas", "ne!", "¬", "कि"]
    matcher, prefixes = PrefixMatcher(checked_texts(texts)), [*map(tokenize, texts)]
    pieces = [*texts, "NÉ", "ne\u0301", "ne", "pas", "!", "क", "\u0301", "x", " ", " ", "\t"]
    for _ in range(20_000):
        text = "".join(chance.choices(pieces, k=chance.randrange(7)))
        tokens, count = tokenize(text), 0
        assert matcher.starts(text) == any(tokens[: len(p)] == list(p) for p in prefixes)
        while found := [p for p in prefixes if tokens[: len(p)] == p]:
            tokens, count = tokens[len(found[0]) :], count + 1
        rest, cancelled = matcher.cancel(text)
        assert (tokenize(rest), cancelled) == (tokens, count)


@pytest.mark.parametrize(
    "prefix, text", [("并非", "苹果很甜。"), ("ไม่จริงที่", "น้ำร้อน"), ("并非，", "Al来了")]
)
def test_a_script_without_spaces_needs_none(prefix, text):
    assert as_written(prefix) == prefix
    assert PrefixMatcher([prefix]).cancel(f"{prefix}{prefix} {prefix}{text}") == (text, 3)


def test_prefixes_without_spaces_may_not_overlap_either():
    with pytest.raises(FologicError, match="contains"):
        checked_texts(["并非", "并非如此"])


def test_the_common_wordings_in_all_their_spellings_read_in_one_way():
    spelled = spellings(COMMON_WORDINGS)
    assert checked_texts(spelled) == spelled
    assert {*DEFAULT_PREFIXES, "it isn’t the case, that", "it's not true that"} <= {*spelled}
    assert PrefixMatcher(spelled).cancel(" ".join([*spelled, "so"])) == ("so", len(spelled))


def test_of_prefixes_that_start_alike_the_longest_is_found():
    assert PrefixMatcher(["not", "not so", "not so, that"]).cancel("not so not so, a") == (", a", 2)
