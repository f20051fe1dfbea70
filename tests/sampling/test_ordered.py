import json
import random
from collections import Counter

import pytest

from fologic import FologicError, LimitError, UndecidedError, parse, reference
from fologic.sampling import common, ordered, read_labelled, sample
from tests.checker.machines.languages import ANBN_BY_HALVES, ANBNCN, dyck, shuffle_dyck
from tests.generators import all_strings, random_ordered
from tests.sampling.test_sample import one_edit_apart


@pytest.mark.parametrize("width", [2, ordered._WIDEST], ids=["pruned", "whole"])
def test_random_sentences_agree_with_brute_force(monkeypatch, width):
    monkeypatch.setattr(common, "RAREST", 0)
    monkeypatch.setattr(ordered, "_WIDEST", width)
    monkeypatch.setattr(ordered, "_NARROW", 2)
    rng, strings, drawn = random.Random(width), all_strings("abc", 5)[13:], 0
    for seed in range(25):
        sentence = random_ordered(rng, 2)
        lengths = {v: {len(s) for s in strings if sentence.decide(s) == v} for v in (False, True)}
        rows = sample(sentence, "abc", rows=80, lengths=range(3, 6), near_misses=0.25, seed=seed)
        if not all(lengths.values()):
            with pytest.raises(FologicError, match="no string of length 3 to 5"):
                next(rows)
            continue
        examples, drawn = list(rows), drawn + 1
        assert all(reference.evaluate(sentence, e.string) == e.label for e in examples[:10])
        for label in (False, True):
            assert {len(e.string) for e in examples if e.label == label} == lengths[label]
            assert set(rows.empty_lengths(label)) == {3, 4, 5} - lengths[label]
    assert drawn > 8


def test_a_rare_class_is_drawn_uniformly(monkeypatch):
    monkeypatch.setattr(common, "RAREST", 0)
    # c and d are one class of symbols, which must weigh twice.
    members = {
        s for s in all_strings("abcd", 4) if len(s) == 4 and reference.evaluate(parse(dyck()), s)
    }
    rows = sample(
        dyck(), "abcd", rows=400 * len(members), lengths=range(4, 5), uniform=True, accepted=1
    )
    counts = Counter(row.string for row in rows)
    assert counts.keys() == members and 320 < min(counts.values()) < max(counts.values()) < 480


@pytest.mark.parametrize(
    ("text", "alphabet", "step", "different"),
    [
        (dyck(), "ab", 2, 100),
        (ANBNCN, "abc", 3, 3),
        (shuffle_dyck("abcdef"), "abcdef", 2, 100),
        (ANBN_BY_HALVES, "ab", 2, 5),
    ],
)
def test_long_strings(monkeypatch, text, alphabet, step, different):
    monkeypatch.setattr(ordered, "_WIDEST", 256)
    sentence, lengths = parse(text), range(201, 211)
    rows = sample(sentence, alphabet, rows=400, lengths=lengths, near_misses=0.5)
    examples = list(rows)
    assert sum(e.label for e in examples) == 200
    assert all(sentence.decide(e.string) == e.label for e in examples)
    assert len({e.string for e in examples if e.label}) >= different
    assert rows.empty_lengths(True) == [n for n in lengths if n % step]
    assert rows.missed_lengths(True) == []
    near = [e for e in examples if e.neighbour is not None]
    assert len(near) == 200
    assert all(one_edit_apart(e.string, e.neighbour) for e in near)
    assert all(sentence.decide(e.neighbour) != e.label for e in near)
    assert examples == list(sample(sentence, alphabet, rows=400, lengths=lengths, near_misses=0.5))


def test_a_length_that_is_missed_is_not_called_empty(monkeypatch):
    monkeypatch.setattr(ordered, "_WIDEST", 2)
    monkeypatch.setattr(ordered, "_FAILURES", 0)
    monkeypatch.setattr(ordered, "_SKETCH_NUMBERS", 0)
    needle = f"{dyck()} and not {dyck(deepest=24)} and #p[Q_a(p) and Q_b(p-1)] = 5"
    rows = sample(needle, "ab", lengths=range(60, 62))
    with pytest.raises(UndecidedError, match="though there may be one"):
        next(rows)
    assert (rows.missed_lengths(True), rows.empty_lengths(True)) == ([60], [61])


def test_a_length_past_the_limit_is_refused():
    with pytest.raises(LimitError, match="up to 100,000"):
        next(sample(ANBNCN, "abc", rows=2, lengths=range(300_000, 300_001)))


@pytest.mark.parametrize("text", ["#a > #b", dyck(), ANBN_BY_HALVES])
def test_prefix_labels(text):
    sentence = parse(text)
    rows = list(sample(sentence, "ab", rows=30, lengths=range(9), prefix_labels=True))
    assert rows == list(sample(sentence, "ab", rows=30, lengths=range(9)))
    for row in rows:
        string, _, _ = row
        prefixes = [string[:length] for length in range(len(string) + 1)]
        assert row.prefix_labels == [reference.evaluate(sentence, prefix) for prefix in prefixes]


def test_prefix_labels_in_files(cli, tmp_path):
    options = ["sample", dyck(deepest=1), "--alphabet", "ab", "--lengths", "4", "--prefix-labels"]
    line = cli(*options, "--accepted", "1", "--rows", "1").stdout
    assert json.loads(line) == {"string": "abab", "label": 1, "prefix_labels": [1, 0, 1, 0, 1]}
    for name in ("rows.csv", "rows.parquet"):
        cli(*options, "--rows", "6", "-o", tmp_path / name)
        assert sum(row.label for row in read_labelled(tmp_path / name)) == 3
