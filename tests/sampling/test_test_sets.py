import json
from collections import Counter

import pytest

from fologic import FologicError, parse
from fologic.sampling import read_labelled, sample, score
from tests.checker.machines.languages import dyck

EVEN, ODD = "#p[Q_a(p) and MOD^0_2(p)]", "#p[Q_a(p) and MOD^1_2(p)]"
PAIRS = "#p[Q_a(p) and Q_b(p-1)]"


@pytest.mark.parametrize(
    ("true", "wrong", "alphabet"),
    [
        ("#a > 0", "#a > 0 and 13#a >= #b - 4", "ab"),
        ("#a > 0", "#a > 1", "abcdefghijklmnop"),
        ("#a > #b", "#a > #b + 1", "ab"),
        ("#a > #b", "#a > #b and #a < 9#b", "ab"),
        ("#a >= 30", "#a >= 31", "abc"),
        ("2#a > 3#b", "100#a > 152#b", "ab"),
        (f"{EVEN} > {ODD}", f"{EVEN} > {ODD} + 1", "ab"),
        (f"{EVEN} > {ODD}", f"{ODD} + 50 > {EVEN} > {ODD}", "ab"),
        (f"{PAIRS} >= 10", f"{PAIRS} >= 11", "ab"),
        (dyck(), "#a = #b", "ab"),
        ('re".*aa.*"', 're".*aa.*aa.*"', "ab"),
        ('re"(b*ab*a)*b*"', 're"(b*ab*a)*b*" and 4#a > #b', "ab"),
    ],
)
def test_a_sentence_that_is_nearly_right_fails_clearly(true, wrong, alphabet):
    rows = list(sample(true, alphabet, rows=2000, lengths=range(41, 501)))
    assert score(true, rows, alphabet=alphabet).accuracy == 1
    assert sum(row.label for row in rows) == 1000
    assert score(wrong, rows, alphabet=alphabet).accuracy < 0.98


def test_both_classes_have_the_same_lengths_in_each_part():
    parts = sample("#a > #b", "ab", lengths=range(41, 501), split=(8, 1, 1), distinct=True).parts()
    assert {name: len(rows) for name, rows in parts.items()} == {
        "train": 800,
        "dev": 100,
        "test": 100,
    }
    for rows in parts.values():
        rejected, accepted = (Counter(len(r.string) for r in rows if r.label == v) for v in (0, 1))
        assert rejected == accepted


def test_a_few_extreme_strings_do_not_crowd_out_a_rare_class():
    rows = sample('re"a*b*"', rows=400, lengths=range(100, 101), accepted=1)
    assert len({row.string for row in rows}) > 80


@pytest.mark.parametrize("words", [False, True])
def test_distinct_rows_can_use_up_a_class(words):
    rows = sample("#a > #b", "ab", rows=128, lengths=range(7, 8), distinct=True, words=words)
    assert len({"".join(row.string) for row in rows}) == 128


def test_distinct_near_misses():
    rows = list(
        sample("#a = #b", "ab", rows=600, lengths=range(13), distinct=True, near_misses=0.5)
    )
    decide = parse("#a = #b").decide
    assert len({row.string for row in rows}) == 600
    assert all(decide(row.string) == row.label for row in rows)
    assert sum(r.neighbour is not None and decide(r.neighbour) != r.label for r in rows) == 300


def test_a_class_with_too_few_strings():
    with pytest.raises(
        FologicError, match="rejected strings of length 0 to 40: 41 were found, and 500"
    ):
        list(sample("#a > 0", "ab", distinct=True))
    with pytest.raises(FologicError, match="2 were found, and none is left for"):
        sample("#a > 0", "ab", lengths=range(9, 11), split=(8, 1, 1)).parts()
    parts = sample("#a > 0", "ab", lengths=range(9, 12), split=(8, 1, 1)).parts()
    assert [len({r.string for r in rows if not r.label}) for rows in parts.values()] == [1, 1, 1]


@pytest.mark.parametrize(("name", "layout"), [("out.csv", "jsonl"), ("out", "flare")])
def test_parts_share_no_string_even_across_ranges(cli, tmp_path, name, layout):
    options = ["--lengths", "0-12,5-20", "--split", "8,1,1", "--format", layout, "--json"]
    result = cli("sample", "#a > 0", "--alphabet", "ab", *options, "-o", tmp_path / name)
    parts = [list(read_labelled(path)) for path in json.loads(result.stdout)["files"]]
    assert [(len(p), sum(r.label for r in p)) for p in parts] == [
        (1600, 800),
        (200, 100),
        (200, 100),
    ]
    strings = [{"".join(row.string) for row in rows} for rows in parts]
    assert len(set().union(*strings)) == sum(map(len, strings))


@pytest.mark.parametrize("options", [{"split": 3}, {"split": (1, 0)}, {"after": []}])
def test_bad_options(options):
    with pytest.raises(FologicError, match=next(iter(options))):
        sample("#a > #b", **options)


def test_a_counter_that_may_dip_by_one_is_caught():
    rows = sample(dyck(), "ab", rows=2000, lengths=range(41, 501))
    dipping = "#a = #b and forall p. #q<=p[Q_a(q)] + 1 >= #q<=p[Q_b(q)]"
    assert score(dipping, rows).wrongly(True) >= 10


@pytest.mark.parametrize("true", [dyck(deepest=3), 're"(a(a(ab)*b)*b)*"'])
def test_brackets_that_are_balanced_but_one_too_deep_are_drawn(true):
    rows = sample(true, "ab", rows=2000, lengths=range(41, 201))
    assert score(dyck(deepest=4), rows).wrongly(True) >= 25
