import csv
import json
import re
from collections import Counter
from pathlib import Path

import pytest

from fologic.probes.negation import NegationProof
from fologic.probes.negation.capitals import Capitals
from fologic.probes.negation.pairs import GoldPair

FILES = Path(__file__).parents[2] / "cases" / "files"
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
    for line, (row, plain) in enumerate(zip(rows, corpus, strict=True), 1):
        assert (
            row["hypothesis"].lower()
            == "it is not true that " * depth + plain["hypothesis"].lower()
        )
        assert row["label"] == (SWAPPED[plain["label"]] if depth % 2 else plain["label"])
        assert (row["premise"], row["depth"], row["source_row"]) == (plain["premise"], depth, line)
        assert (row["plain_hypothesis"], row["plain_label"]) == (
            plain["hypothesis"],
            plain["label"],
        )
        assert row["prefix"] == ("it is not true that" if depth else "")


@pytest.mark.parametrize(
    "control", [("--prefix", "It's true that"), ("--control-prefix", "everyone knows that")]
)
def test_only_the_prefixes_that_deny_flip_the_label(negate, data, control):
    _, rows = negate(data, "--depth", 3, "--prefix", "it is false that", *control)
    denials = [row["hypothesis"].lower().count("false") for row in rows]
    assert {*denials} == {0, 1, 2, 3}
    for row, count in zip(rows, denials, strict=True):
        assert row["label"] == (SWAPPED[row["plain_label"]] if count % 2 else row["plain_label"])
    assert all(row["label"] == row["plain_label"] for row in negate(data, *control)[1])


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
    rows = [GoldPair("We met Bill, then paid the new bills.", "x", 0), GoldPair("p", hypothesis, 0)]
    assert (Capitals(rows).after_prefix(rows[1:]) == [hypothesis]) == kept


def test_spacy_keeps_names_but_not_numbers(tmp_path):
    spacy = pytest.importorskip("spacy")
    pipeline = spacy.blank("en")
    patterns = [{"label": "PERSON", "pattern": "Dog"}, {"label": "CARDINAL", "pattern": "Twelve"}]
    pipeline.add_pipe("entity_ruler").add_patterns(patterns)
    pipeline.to_disk(tmp_path)
    rows = [GoldPair("p", f"{word} ran.", 0) for word in ("Dog", "Twelve", "I")]
    found = Capitals(rows, spacy=str(tmp_path)).after_prefix(rows)
    assert found == ["Dog ran.", "twelve ran.", "I ran."]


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
    "name, labels, left_out",
    [
        ("two_sentences.csv", "cn", {"several_sentences": 1}),
        ("two_class.tsv", "cc", {"not_entailed": 4, "skipped": 0}),
        ("no_contradiction.jsonl", "ccnn", {}),
        ("sick_full.txt", "cceenn", {}),
        ("xnli_train.tsv", "cceenn", {}),
        ("dummy_parse.tsv", "cceenn", {}),
        ("header_comma.csv", "cen", {}),
    ],
)
def test_published_layouts(negate, name, labels, left_out):
    report, rows = negate(FILES / name)
    assert "".join(sorted(row["label"][0] for row in rows)) == labels
    assert left_out.items() <= report.items()


def test_the_report_names_the_columns_and_an_option_chooses_them(cli, negate):
    assert "hypothesis sentence2," in cli("nli", "negate", FILES / "edited.csv", "-o", "-").stderr
    roles = {"premise": "sentence1", "hypothesis": "sentence2", "label": "gold_label"}
    columns = {role: f"{name}_edited" for role, name in roles.items()}
    report, rows = negate(FILES / "edited.csv", *(f"--column={r}={n}" for r, n in columns.items()))
    assert report["columns"] == columns
    assert rows[0]["hypothesis"] == "it is not true that the gardener planted a flower"
    assert rows[0]["label"] == "contradiction"


def test_chinese_takes_no_space_and_the_front_end_cancels_it(negate):
    _, rows = negate(FILES / "chinese.json", "--prefix", "并非", "--depth", 2)
    plain = ["桌上有水果。", "苹果很甜。", "桌上什么也没有。"]
    assert [row["hypothesis"] for row in rows] == [f"并非并非{text}" for text in plain]
    front_end = NegationProof(list, prefixes=["并非"])
    assert front_end.cancel([row["hypothesis"] for row in rows]) == [(text, 2) for text in plain]


def test_english_grammar_is_not_asked_of_french(negate, save):
    texts = ["Le chat dort.", "Il a faim.", "Or, rien ne bouge.", "Il dort. Il rêve."]
    data = save([{"premise": "Un chat.", "hypothesis": text, "label": "e"} for text in texts])
    report, _ = negate(data, "--prefix", "il est faux que")
    assert (report["rows"], report["several_sentences"], report["english"]) == (3, 1, False)


def test_keeping_fragments_keeps_no_unsound_row(negate, save):
    texts = ["A red car", "Close the door.", "Yes, it is.", "It is. So is he.", "Is it?", ""]
    data = save([{"premise": "p", "hypothesis": text, "label": "e"} for text in texts])
    report, rows = negate(data, "--keep-fragments")
    assert [row["hypothesis"] for row in rows] == ["It is not true that a red car"]
    reasons = "imperatives", "openers", "several_sentences", "not_sentences"
    assert [report[reason] for reason in reasons] == [1, 1, 1, 2]


def test_the_output_has_the_format_that_its_name_says(cli, negate, data, tmp_path):
    assert cli("nli", "negate", data, "-o", tmp_path / "out.csv").exit_code == 0
    with open(tmp_path / "out.csv", encoding="utf-8") as file:
        expected = [{key: str(value) for key, value in row.items()} for row in negate(data)[1]]
        assert [*csv.DictReader(file)] == expected


@pytest.mark.parametrize(
    "options, status, message",
    [
        (["--rows", 181], 2, "ask for at most 180 rows"),
        (["--depth", 61, "--up-to"], 2, "too few rows"),
        (["--depth", 1001], 3, "at most 1,000"),
        (["--prefix", " "], 2, "empty"),
        (["--prefix", "no", "--prefix", "no way"], 2, "contains"),
        (["--split", "8,0"], 2, "positive shares"),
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
