"""`.cr` programs, against what each form means at each position."""

import pytest

from fologic import FologicError, evaluate, parse
from tests.generators import all_strings


def program(text):
    return parse(text, source="test.cr")


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ('x = #"a" == #"b"', lambda s: s.count("a") == s.count("b")),
        ('x = # !"a" >= 2 || "a" && !true', lambda s: s.count("b") >= 2),
        ('x = !"a" && #"a" > 0', lambda s: s[-1] == "b" and "a" in s),
        ('x = #("a" && (#"b" == 0)) > 1', lambda s: s.startswith("aa")),
        ('#import pred\nx = #[pred] "a" == 1\ny = #(x && "b") != 0', lambda s: "ab" in s),
        ('#import pred4\n\nx = # [pred4] "b" > 0 // five back\n', lambda s: s[-5:-4] == "b"),
        ("#import pos_even\nx = pos_even", lambda s: len(s) % 2 == 1),
        (
            'x = min(#"a", #"b")\nx = 3 * x - 1 < max(#"a", 2)',
            lambda s: 3 * min(map(s.count, "ab")) - 1 < max(s.count("a"), 2),
        ),
        (
            'iffy = #"a" if "b" else 0 + 1\r\nminimum = iffy > 1\r\n',
            lambda s: s[-1] == "b" and s.count("a") > 1,
        ),
    ],
)
def test_meaning(text, meaning):
    sentence = program(text)
    assert parse(str(sentence)) is sentence and not evaluate(sentence, "")
    for string in all_strings("ab", 6)[1:]:
        assert evaluate(sentence, string) == meaning(string), string


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#import os\nx = true", "runs no other code.*line 1"),
        ('x = true\ny = #[near] "a" > 0', "pred or pred4.*line 2"),
        ("x = a", "double quotes"),
        ('x = #"a"', "must be a truth value"),
        ("", "must be a truth value"),
        ('x = "a" + 1 > 0', "expected a term"),
        ("x = # 3 > 0", "unexpected '3'"),
        ('x = #"a" >\ny = true', "ends too soon.*line 1"),
        ('x = #"a" * #"b" > 0', "linear"),
        ("#cstar\nx = match([(0, 0, 0)]) > 0", "two positions"),
        ("x = true; $", "unexpected"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(FologicError, match=cause):
        program(text)
