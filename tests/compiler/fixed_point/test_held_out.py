import json
from collections import Counter, defaultdict
from itertools import product

import pytest

from fologic.compiler import fixed_point
from fologic.compiler.fixed_point.held_out import hold_out

STRINGS = ["".join(s) for n in range(7) for s in product("ab", repeat=n)]
QUICK = ["--steps", 20, "--attempts", 1, "--no-prune"]


def write(path, rows):
    path.write_text("".join(json.dumps({"string": s, "label": int(v)}) + "\n" for s, v in rows))
    return path


def test_the_held_out_figures_are_of_strings_that_training_never_got(cli, tmp_path, monkeypatch):
    rows = [(s, s.count("a") > s.count("b")) for s in STRINGS * 2 + STRINGS[:40]]
    data, seen, train = write(tmp_path / "data.jsonl", rows), set(), fixed_point.train

    def watched(strings, labels, **options):
        seen.update(map("".join, strings))
        return train(strings, labels, **options)

    monkeypatch.setattr(fixed_point, "train", watched)
    options = ["-o", tmp_path / "m", "--steps", 1, *QUICK[2:], "--held-out", 0.3, "--json"]
    report = json.loads(cli("train", data, *options).stdout)
    verdicts = fixed_point.load(tmp_path / "m").accepts([s for s, _ in rows]).tolist()
    wrong = [s for (s, label), verdict in zip(rows, verdicts, strict=True) if label != verdict]
    held = [s for s, _ in rows if s not in seen]
    assert (report["rows"], report["errors"]) == (len(rows), len(wrong))
    assert report["training"]["rows"] == len(rows) - len(held)
    found = report["held_out"]
    assert (found["rows"], found["strings"]) == (len(held), len(set(held))) and len(set(held)) > 35
    assert found["errors"] == sum(s not in seen for s in wrong) > 0
    bags = {"".join(sorted(s)) for s in seen}
    assert found["new_bags"]["rows"] == sum("".join(sorted(s)) not in bags for s in held)
    assert (report["ceiling"], report["conflict"]) == (1, None)


def test_small_files_and_rare_labels_are_kept_for_training():
    assert not any(hold_out(STRINGS[:49] * 3, [0] * 147, 0.5, 0))
    held = hold_out(STRINGS, [len(s) < 2 for s in STRINGS], 0.25, 0)
    assert not any(held[:3]) and sum(held) == 31


def test_nothing_need_be_held_out(cli, tmp_path):
    data = write(tmp_path / "data.jsonl", [(s, "a" in s) for s in STRINGS])
    result = cli("train", data, "-o", tmp_path / "m", *QUICK, "--held-out", 0)
    assert "of 127 training rows" in result.stdout and "held" not in result.stdout
    assert cli("train", data, "-o", tmp_path / "m", "--held-out", "nan").exit_code == 2


@pytest.mark.parametrize("period", [1, 2])
def test_the_ceiling_and_a_pair(cli, tmp_path, period):
    def bag(string):
        return frozenset(Counter((s, p % period) for p, s in enumerate(string)).items())

    rows = [(s, s.startswith("a")) for s in STRINGS]
    votes = defaultdict(Counter)
    for string, label in rows:
        votes[bag(string)][label] += 1
    ceiling = sum(max(counts.values()) for counts in votes.values())
    arguments = "train", write(tmp_path / "d.jsonl", rows), "-o", tmp_path / "m", "--period", period
    report = json.loads(cli(*arguments, *QUICK, "--json").stdout)
    assert report["accuracy"] <= report["ceiling"] == ceiling / 127
    one, other = (row["string"] for row in report["conflict"])
    assert bag(one) == bag(other) and one[0] != other[0] and len(one) == period + 1
    result = cli(*arguments, *QUICK)
    assert (
        f"more than {ceiling} of all 127 rows" in result.stdout and f'"{one}" is' in result.stdout
    )
    assert "steps" not in result.stdout + result.stderr


def test_one_string_with_two_labels(cli, tmp_path):
    data = write(tmp_path / "data.jsonl", [("ab", 1), ("ab", 0), ("b", 0)])
    result = cli("train", data, "-o", tmp_path / "m", *QUICK)
    assert "2 of all 3 rows" in result.stdout and "one string two labels" in result.stdout
