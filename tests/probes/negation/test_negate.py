import json
import re
from collections import Counter

import pytest

from fologic.nli.records import Row
from fologic.probes.negation.capitals import Capitals
from fologic.probes.negation.sentences import is_sentence

SWAPPED = {"entailment": "contradiction", "neutral": "neutral", "contradiction": "entailment"}


@pytest.fixture
def negate(cli, tmp_path):
    def run(data, *options):
        result = cli("nli", "negate", data, "-o", tmp_path / "out.jsonl", "--json", *options)
        assert result.exit_code == 0, result.stderr
        report = json.loads(result.stdout)
        files = []
        for name in report["files"]:
            with open(name) as file:
                files.append([*map(json.loads, file)])
        return report, *files

    return run


@pytest.mark.parametrize("depth", [0, 1, 2, 5])
def test_each_row_gets_the_prefixes_and_its_label_flips(negate, data, corpus, depth):
    _, rows = negate(data, "--depth", depth)
    assert len(rows) == len(corpus)
    for row, plain in zip(rows, corpus, strict=True):
        assert (
            row["hypothesis"].lower()
            == "it is not true that " * depth + plain["hypothesis"].lower()
        )
        assert row["label"] == (SWAPPED[plain["label"]] if depth % 2 else plain["label"])
        assert (row["premise"], row["depth"], len(row)) == (plain["premise"], depth, 4)


def test_the_prefix_takes_over_the_case_and_names_keep_theirs(negate, data):
    _, rows = negate(data)
    starts = {re.sub(" is (?!not).*", "", row["hypothesis"]) for row in rows}
    kept = ["a dog", "Maria", "I", "NASA", "two men", "3 birds", "İlker", '"Someone"']
    assert starts == {"it is not true that the cat", *(f"It is not true that {s}" for s in kept)}


@pytest.mark.parametrize(
    "hypothesis, kept",
    [
        ("I'm here.", True),
        ("Bill is here.", True),
        ("Bills are high.", False),
        ("New York is big.", True),
        ("New cars are big.", False),
        ("Zorblat's hat is red.", True),
        ("Swimming is fun.", False),
        ("Dogs bark.", False),
        ("Then I left.", False),
        ("It's late.", False),
    ],
)
def test_names_are_told_by_how_the_file_writes_them(hypothesis, kept):
    rows = [Row("We met Bill, then paid the new bills.", "x", 0), Row("p", hypothesis, 0)]
    assert (Capitals(rows).after_prefix(rows[1:]) == [hypothesis]) == kept


def test_spacy_keeps_names_but_not_numbers(tmp_path):
    spacy = pytest.importorskip("spacy")
    pipeline = spacy.blank("en")
    patterns = [{"label": "PERSON", "pattern": "Dog"}, {"label": "CARDINAL", "pattern": "Twelve"}]
    pipeline.add_pipe("entity_ruler").add_patterns(patterns)
    pipeline.to_disk(tmp_path)
    rows = [Row("p", f"{word} ran.", 0) for word in ("Dog", "Twelve", "I")]
    found = Capitals(rows, spacy=str(tmp_path)).after_prefix(rows)
    assert found == ["Dog ran.", "twelve ran.", "I ran."]


def test_sentences():
    whole = ["A man sleeps.", "Two dogs play.", "She left", "They're out.", "The boy fell down."]
    fragments = ["A man sleeping.", "Two men riding bikes.", "The red car", "Is it?", "n/a", ""]
    assert [text for text in whole + fragments if is_sentence(text)] == whole
    assert is_sentence("The red car", "(ROOT (S (NP ...")
    assert not is_sentence("A man sleeps.", "(ROOT (SQ (NP ...")


def test_depths_have_equal_shares_of_each_class(negate, data):
    _, rows = negate(data, "--depth", 7, "--up-to")
    shares = Counter((row["depth"], row["label"]) for row in rows)
    assert shares == {(depth, label): 8 for depth in range(1, 8) for label in SWAPPED}
    assert all(row["hypothesis"].count("not true") == row["depth"] for row in rows)


def test_prefixes_mix(negate, data):
    _, rows = negate(data, "--depth", 2, "--prefix", "not:", "--prefix", "we deny")
    runs = {re.match("((not:|we deny) ){2}", row["hypothesis"].lower())[0] for row in rows}
    assert len(runs) == 4


def test_splits_share_no_premise_even_across_depths(negate, data):
    _, train, dev, _ = negate(data, "--split", "2,1,1", "--depth", 3, "--up-to")
    *_, test = negate(data, "--split", "2,1,1", "--depth", 6)
    premises = [{row["premise"] for row in part} for part in (train, dev, test)]
    assert all(premises)
    assert sum(map(len, premises)) == len(set.union(*premises))


def test_the_seed_decides_the_draw(negate, data):
    first, again, other = (negate(data, "--rows", 31, "--seed", seed)[1] for seed in (1, 1, 2))
    assert first == again != other
    assert sorted(Counter(row["label"] for row in first).values()) == [10, 10, 11]


def test_what_is_left_out_is_counted(negate, save, corpus):
    extra = [("It is so.", "-"), ("A dog?", "e"), ("IT IS  FALSE that x", "e"), ("It is so.", "e")]
    rows = [{"premise": "p", "hypothesis": text, "label": label} for text, label in extra]
    report, _ = negate(save(corpus + rows))
    counts = [report[key] for key in ("skipped", "not_sentences", "already_negated", "not_drawn")]
    assert (report["rows"], counts) == (180, [1, 1, 1, 1])


@pytest.mark.parametrize(
    "options, status, message",
    [
        (["--rows", 181], 2, "ask for at most 180 rows"),
        (["--depth", 61, "--up-to"], 2, "too few rows"),
        (["--depth", 1001], 3, "at most 1,000"),
        (["--prefix", " "], 2, "empty"),
        (["--prefix", "no", "--prefix", "no way"], 2, "contains"),
        (["--split", "8,1"], 2, "three whole numbers"),
    ],
)
def test_refusals_write_nothing(cli, data, tmp_path, options, status, message):
    result = cli("nli", "negate", data, "-o", tmp_path / "out.jsonl", *options)
    assert result.exit_code == status
    assert message in result.stderr
    assert not (tmp_path / "out.jsonl").exists()


@pytest.mark.parametrize("options", [["-o", "a.dev.jsonl"], ["-o", "a.jsonl", "--split", "2,1,1"]])
def test_the_input_is_never_written_over(cli, data, tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    (source := tmp_path / "a.dev.jsonl").write_bytes(data.read_bytes())
    result = cli("nli", "negate", source, *options)
    assert result.exit_code == 2 and "is the input" in result.stderr
    assert source.read_bytes() == data.read_bytes()


def test_standard_output_holds_only_the_rows(cli, data):
    result = cli("nli", "negate", data, "--rows", 3, "-o", "-")
    assert [json.loads(line)["depth"] for line in result.stdout.splitlines()] == [1, 1, 1]
    assert "wrote 3 rows" in result.stderr


def test_a_part_that_fails_leaves_the_old_parts(cli, data, tmp_path):
    (train := tmp_path / "a.train.jsonl").write_text("old")
    (tmp_path / "a.test.jsonl").mkdir()
    result = cli("nli", "negate", data, "--split", "2,1,1", "-o", tmp_path / "a.jsonl")
    assert result.exit_code == 2 and train.read_text() == "old"
