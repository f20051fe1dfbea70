import re
from collections import Counter

import pytest

from fologic import parse, regex
from fologic.sampling import sample, score


@pytest.mark.parametrize("text", ["(b*ab*a)*b*", "(ab|c)*", ".*abca.*", ".*a"])
@pytest.mark.parametrize("rows", [10, 200])
def test_rows_agree_with_python(text, rows):
    options = {"lengths": range(60), "near_misses": 0.4, "prefix_labels": True}
    examples, matches = list(sample(regex(text), "abc", rows=rows, **options)), re.compile(text)
    assert Counter(e.label for e in examples) == {True: rows // 2, False: rows // 2}
    for example in examples:
        string, label, neighbour = example
        expected = [bool(matches.fullmatch(string[:n])) for n in range(len(string) + 1)]
        assert example.prefix_labels == expected and label == expected[-1]
        assert neighbour is None or bool(matches.fullmatch(neighbour)) != label
    assert score(regex(text), examples, alphabet="abc").accuracy == 1


def test_a_pattern_beside_counts():
    rows = list(sample(parse('re"a*b*" and #a = 2#b'), rows=100, lengths=range(30, 60)))
    assert all(e.label == (e.string == "aa" * (n := len(e.string) // 3) + "b" * n) for e in rows)


def test_scoring_rejects_symbols_outside_the_alphabet(cli, tmp_path):
    (tmp_path / "rows.csv").write_text("string,label\nba,1\naa,1\nab,0\n")
    arguments = ["eval", "re:.*a", "--score", tmp_path / "rows.csv"]
    assert "2 of 3" in cli(*arguments).stdout
    assert "3 of 3" in cli(*arguments, "--alphabet", "ab").stdout
