from itertools import combinations_with_replacement, product

import pytest

from fologic.errors import FologicError
from fologic.nli.prefixes import DEFAULT_PREFIXES, check_prefixes
from fologic.nli.tokens import SEPARATOR, row_tokens, tokenize


def test_tokens_are_lower_case_words_and_single_marks():
    assert tokenize(" Isn't  Zoë 42?!") == ["isn", "'", "t", "zoë", "42", "?", "!"]


def test_text_cannot_spell_the_separator():
    assert row_tokens(SEPARATOR, "b") == ["[", "sep", "]", SEPARATOR, "b"]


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
