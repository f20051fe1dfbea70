import random
import sys
import unicodedata

import pytest

from fologic.nli.tokens import (
    SEPARATOR,
    is_combining,
    row_tokens,
    token_lines,
    tokenize,
    typed_row_tokens,
)


def test_tokens_are_lower_case_words_and_single_marks():
    assert tokenize(" Isn't  Zoë 42?!") == ["isn", "'", "t", "zoë", "42", "?", "!"]


def test_text_cannot_spell_the_separator():
    assert row_tokens(SEPARATOR, "b") == ["[", "sep", "]", SEPARATOR, "b"]


@pytest.mark.parametrize(
    "text",
    ["यह किताब है ।", "น้ำ ไม่ร้อน", "தமிழ் மொழி", "كَتَبَ", "می\u200cروم", "❤\ufe0f !", "tiếng việt"],
)
def test_combining_marks_split_no_word(text):
    assert tokenize(unicodedata.normalize("NFD", text)) == text.split()


def test_every_combining_mark_stays_in_its_word():
    marks = filter(is_combining, map(chr, range(sys.maxunicode + 1)))
    assert {len(tokenize(f"x{mark}y")) for mark in marks} == {1}


def test_decomposed_text_has_the_tokens_of_composed_text():
    chance = random.Random(0)
    for _ in range(3000):
        text = "".join(chance.choices("aEÉİΣᾼÅ한≠ .\u0301\u0323\u0345क़", k=6))
        forms = [tokenize(unicodedata.normalize(form, text)) for form in ("NFC", "NFD")]
        assert forms == [tokenize(text)] * 2


@pytest.mark.parametrize("separator", [" [SEP] ", "[SEP]"])
def test_a_typed_row_has_the_tokens_of_a_row(separator):
    row = "The horse climbs.", "It's moving."
    assert typed_row_tokens(separator.join(row)) == row_tokens(*row)
    assert typed_row_tokens(row[0]) == tokenize(row[0])


def test_texts_in_bulk_have_the_tokens_of_each():
    chance = random.Random(0)
    pieces = [*map(chr, range(128)), *"é\u0301İ\u212a\xa0\u2028", "SEP", " [sep] ", SEPARATOR]
    for _ in range(300):
        texts = ["".join(chance.choices(pieces, k=chance.randrange(9))) for _ in range(9)]
        for typed, split in ((False, tokenize), (True, typed_row_tokens)):
            lines = token_lines(texts, typed=typed).split("\n")
            assert [*map(str.split, lines)] == [*map(split, texts), []]
