import json
import os
import random
import subprocess
import sys
from collections import Counter
from itertools import islice

import pytest

from fologic import FologicError, LimitError, parse, reference, witness
from fologic.sampling import common, rare, read_labelled, sample
from tests.generators import all_strings, random_sentence

ALTERNATING = "(forall p. Q_a(p) <-> MOD^1_2(p)) and #a = #b"


def draw(text, alphabet="ab", **options):
    return list(sample(parse(text), alphabet, **options))


def one_edit_apart(one, other):
    short, long = sorted([one, other], key=len)
    if len(short) == len(long):
        return sum(a != b for a, b in zip(one, other, strict=True)) == 1
    return any(long[:i] + long[i + 1 :] == short for i in range(len(long)))


@pytest.mark.parametrize("rarest", [0, common.RAREST], ids=["by Z3 alone", "as it comes"])
def test_random_sentences_agree_with_brute_force(monkeypatch, rarest):
    monkeypatch.setattr(common, "RAREST", rarest)
    monkeypatch.setattr(rare, "_NUMBERS_FROM_Z3", 32)
    rng, strings, drawn = random.Random(rarest), all_strings("abc", 5)[13:], 0
    for seed in range(40):
        sentence = random_sentence(rng)
        lengths = {v: {len(s) for s in strings if sentence.decide(s) == v} for v in (False, True)}
        rows = sample(sentence, "abc", rows=80, lengths=range(3, 6), near_misses=0.25, seed=seed)
        if not all(lengths.values()):
            with pytest.raises(FologicError, match="no string of length 3 to 5"):
                next(rows)
            continue
        examples, drawn = list(rows), drawn + 1
        assert Counter(e.label for e in examples) == {True: 40, False: 40}
        assert all(sentence.decide(e.string) is e.label for e in examples)
        assert reference.evaluate(sentence, examples[0].string) == examples[0].label
        for label in (False, True):
            assert {len(e.string) for e in examples if e.label == label} == lengths[label]
            assert set(rows.empty_lengths(label)) == {3, 4, 5} - lengths[label]
        near = [e for e in examples if e.neighbour is not None]
        assert len(near) == 20
        assert all(sentence.decide(e.neighbour) != e.label for e in near)
        assert all(one_edit_apart(e.string, e.neighbour) for e in near)
    assert drawn >= 10


def test_a_common_class_is_uniform():
    seen = Counter(
        e.string for e in draw("#a > #b", rows=32_000, lengths=range(5, 6), uniform=True)
    )
    assert len(seen) == 32 and 850 < min(seen.values()) <= max(seen.values()) < 1150


def test_lengths_are_uniform_however_rare_the_class_is_at_each():
    rows = draw("#a = #b = #c", "abc", rows=2000, lengths=range(30), accepted=1)
    seen = Counter(len(e.string) for e in rows)
    assert set(seen) == set(range(0, 30, 3)) and min(seen.values()) > 150


def test_an_astronomically_rare_class_is_diverse():
    text = "#a > 0.9#p[true] or 37#b = 101#c and #a = 0 and #c > 0"
    rows = draw(text, "abcd", rows=200, lengths=range(700, 701), accepted=1, uniform=True)
    strings = [e.string for e in rows]
    assert all(map(parse(text).decide, strings)) and len(set(strings)) == 200
    assert len({s.count("a") for s in strings}) > 15
    assert len({s.count("c") for s in strings if "a" not in s}) > 2


def test_sparse_lengths():
    rows = draw("#p[true] = 997#p[MOD^0_997(p)]", rows=60, lengths=range(1, 4000), accepted=1)
    assert {len(e.string) for e in rows} == {997, 1994, 2991, 3988}


def test_near_misses_use_every_kind_of_edit():
    rows = draw(ALTERNATING, rows=200, lengths=range(20, 41), near_misses=1)
    assert {len(e.neighbour) - len(e.string) for e in rows} == {-1, 0, 1}
    assert all(20 <= len(e.string) <= 40 and one_edit_apart(e.string, e.neighbour) for e in rows)


@pytest.mark.parametrize("alphabet", ["aé😀", ["a", "the dog", ""], [*"a", *map(str, range(300))]])
def test_any_symbols(alphabet):
    rows = draw("#a = 6", alphabet, rows=60, lengths=range(6, 12), near_misses=0.5)
    assert all(set(e.string) <= set(alphabet) for e in rows)
    assert all((e.string.count("a") == 6) is e.label for e in rows)


def test_rows_are_drawn_as_they_are_read():
    assert len(list(islice(sample(parse("#a > #b"), rows=10**8), 3))) == 3


def test_the_seed_alone_decides(cli):
    arguments = ["sample", "#a = #b = #c", "--rows", "40", "--lengths", "90-99"]
    witness(parse("#a = 7#c + 3 and #b > 2"))
    here = cli(*arguments).stdout
    command, environment = [sys.executable, "-m", "fologic"], os.environ | {"PYTHONHASHSEED": "7"}
    there = subprocess.run([*command, *arguments], capture_output=True, text=True, env=environment)
    assert here == there.stdout != cli(*arguments, "--seed", 1).stdout


def test_the_command_reports_empty_lengths(cli):
    result = cli("sample", "#a = #b", "--alphabet", "ab", "--rows", 200, "--lengths", "0-5,9-10")
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [len(row["string"]) > 5 for row in rows] == [False] * 200 + [True] * 200
    assert result.stderr.splitlines() == [
        "note: no string is accepted at length 1, 3, 5, 9",
        "note: no string is rejected at length 0",
    ]


def test_both_layouts_hold_the_same_rows(cli, tmp_path):
    arguments = ["sample", '#"no" > #"yes"', "--words", "--alphabet", "no yes", "--rows", 300]
    summary = json.loads(cli(*arguments, "-o", tmp_path / "rows.jsonl.gz", "--json").stdout)
    assert summary["rows"] == 300 and summary["empty_lengths"] == {"accepted": [0], "rejected": []}
    cli(*arguments, "-o", tmp_path / "flare", "--format", "flare")
    rows = list(read_labelled(tmp_path / "flare"))
    assert rows == list(read_labelled(tmp_path / "rows.jsonl.gz"))
    assert len(rows) == 300 and [] in [row.string for row in rows]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["#a < 0"], "no string of length 0 to 40 is accepted"),
        (["#a > #b", "--lengths", "9-3"], "rising range"),
        (["#a > #b", "--lengths", "1,000"], "rising range"),
        (["#a > #b", "--alphabet", "ab ", "--format", "flare"], "space"),
    ],
)
def test_a_refusal_writes_nothing(cli, tmp_path, arguments, cause):
    result = cli("sample", *arguments, "-o", tmp_path / "out")
    assert result.exit_code == 2 and cause in result.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "options", [{"rows": -1}, {"lengths": (0, 4)}, {"lengths": range(0)}, {"near_misses": 2}]
)
def test_bad_options(options):
    with pytest.raises(FologicError, match=next(iter(options))):
        sample(parse("#a > #b"), **options)


def test_the_longest_strings():
    with pytest.raises(LimitError, match="1,000,000"):
        sample(parse("#a > #b"), lengths=range(10**20))
