import json
import random
import unicodedata
from pathlib import Path

import pytest

from fologic import FALSE, TRUE, Classifier, FologicError
from fologic.compiler.negation import KernelEngine
from fologic.logic.alphabet import named_symbols
from fologic.nli import bag_of_words
from fologic.nli.generated import generate_rows
from fologic.nli.records import Row, read_rows
from fologic.nli.tokens import row_tokens
from fologic.proofs.properties.faults import with_fault
from fologic.proofs.properties.on_data import check_theorem

FILES = Path(__file__).parents[2] / "cases" / "files"
CLASSIFIER = """
let late := #p[MOD^0_2(p) and Q_"runs"(p)] + #"not";
let entailment := late = 0; let neutral := late = 1; let contradiction := late > 1;
"""


@pytest.fixture
def data(tmp_path):
    rows = [
        ("A dog runs.", "The dog runs", "entailment"),
        ("It is said that it is false that cats fly.", "Cats fly, it is not true that", "neutral"),
        ("A dog runs.", "It is false that a dog runs.", "contradiction"),
        ("A dog " + "very " * 30 + "runs.", "A dog sits", "contradiction"),
        ("", "", "neutral"),
        ("Nobody", "knows", "-"),
    ]
    path = tmp_path / "rows.jsonl"
    keys = "premise", "hypothesis", "label"
    path.write_text("".join(json.dumps(dict(zip(keys, row, strict=True))) + "\n" for row in rows))
    return path


def test_accuracies_are_those_of_a_loop_over_the_text(device):
    rows = list(generate_rows(90, seed=1))
    classifier = Classifier.parse(CLASSIFIER)
    report = check_theorem(rows, CLASSIFIER, depth=3, prefixes=["Not so"], device=device)

    def accuracy(depth):
        texts = [row_tokens(row.premise, "not so " * depth + row.hypothesis) for row in rows]
        gold = [2 - row.label if depth % 2 else row.label for row in rows]
        return sum(classifier.label(t) == g for t, g in zip(texts, gold, strict=True)) / len(rows)

    assert report.holds
    assert [d.base_accuracy for d in report.depths] == [accuracy(depth) for depth in range(4)]
    assert [d.accuracy for d in report.depths] == [accuracy(0)] * 4


def test_accuracies_are_on_premises_that_t_never_saw(monkeypatch):
    # Each premise has its own word and label, so a T that had seen it would be right.
    rng, seen, fit = random.Random(0), set(), bag_of_words.fit
    labels = [rng.randrange(3) for _ in range(200)]
    spellings = ["p{}.", "P{} .", "p{}."]
    rows = [Row(s.format(n), "h", label) for s in spellings for n, label in enumerate(labels)]

    def watched(corpus, labels):
        seen.update(corpus.row(index)[0] for index in range(len(corpus)))
        return fit(corpus, labels)

    monkeypatch.setattr(bag_of_words, "fit", watched)
    report = check_theorem(rows, depth=2)
    assert (report.rows, report.fitted_rows, report.scored_rows, len(seen)) == (600, 480, 120, 160)
    right = {
        f"p{n}": report.classifier.label(row_tokens(f"p{n}.", "h")) == label
        for n, label in enumerate(labels)
    }
    assert all(right[premise] for premise in seen)
    unseen = sum(right[premise] for premise in right.keys() - seen) / 40
    assert unseen < 0.6 and [depth.accuracy for depth in report.depths] == [unseen] * 3


def test_the_theorem_is_checked_on_fitted_rows_too():
    rows = list(generate_rows(300))
    report = check_theorem(rows, depth=2, engine=with_fault(KernelEngine, "parity"))
    flippable = sum(report.classifier.label(row_tokens(*row[:2])) != 1 for row in rows)
    assert report.depths[2].disagreements == flippable > report.scored_rows


@pytest.mark.parametrize(("premises", "scored"), [(1, 0), (2, 2), (4, 2), (10, 4)])
def test_few_premises(cli, tmp_path, premises, scored):
    lines = [f"p{n},h,{label}" for n in range(premises) for label in ("entailment", "neutral")]
    (path := tmp_path / "rows.csv").write_text("\n".join(["premise,hypothesis,label", *lines]))
    report = json.loads(cli("theorem", path, "--json").stdout)
    assert report["holds"] and report["rows"] == 2 * premises
    assert (report["scored_rows"], report["fitted_rows"]) == (scored, 2 * premises - scored)
    assert (report["depths"][0]["accuracy"] is None) == (not scored)
    result = cli("theorem", path, "--plot", tmp_path / "p.svg")
    assert result.exit_code == 0
    assert (f"{scored} held-out rows" if scored else "no held-out row") in result.stdout


@pytest.mark.parametrize(
    "arguments",
    [
        {"data": None},
        {"data": [("a", "b", 0)]},
        {"data": [Row("a", "b", "entailment")]},
        {"data": [Row("a", "b", 3)]},
        {"depth": "2"},
        {"width": 2.5},
        {"engine": "kernels"},
    ],
    ids=str,
)
def test_a_wrong_type_is_told_what_was_expected(arguments):
    with pytest.raises(FologicError, match="expected"):
        check_theorem(**{"data": [Row("a", "b", 0)]} | arguments)


@pytest.mark.parametrize("transform", ["pad", "none"])
@pytest.mark.parametrize("engine", ["kernels", "sentence"])
def test_rows_are_counted_apart(cli, data, engine, transform):
    options = ["--depth", 2, "--width", 32, "--engine", engine, "--transform", transform]
    result = cli("theorem", data, *options, "--json")
    report = json.loads(result.stdout)
    assert result.exit_code == 0 and report["holds"]
    counts = [report[key] for key in ("rows", "skipped", "already_negated", "too_long", "w")]
    assert counts == [3, 1, 1, 1, 32]
    assert [depth["disagreements"] for depth in report["depths"]] == [0, 0, 0]


@pytest.mark.parametrize("engine", ["kernels", "sentence"])
@pytest.mark.parametrize("fault", ["parity", "shift"])
def test_a_planted_fault_is_shown(cli, engine, fault):
    result = cli("theorem", "--fault", fault, "--engine", engine, "--depth", 2)
    assert result.exit_code == 1
    assert "does not hold. Row" in result.stdout and "[SEP] it is" in result.stdout


def test_without_a_separator_a_prefix_in_a_premise_breaks_the_theorem(cli):
    rows = [Row("So it is false that cats fly.", "A dog runs", 1)]
    classifier = Classifier(TRUE, FALSE, FALSE)
    assert check_theorem(rows, classifier).holds
    assert not check_theorem(rows, classifier, separator=None).holds
    assert cli("theorem", "--no-separator").exit_code == 0


def test_what_is_saved_gives_the_same_report(cli, tmp_path):
    t, t_prime, rows, plot = (tmp_path / name for name in ("t.foc", "u.foc", "d.jsonl", "p.png"))
    options = ["--depth", 1, "--transform", "none", "--json"]
    saving = ["--save-classifier", t, "--save-sentence", t_prime, "--save-data", rows]
    first = json.loads(cli("theorem", *options, *saving, "--plot", plot).stdout)
    again = json.loads(cli("theorem", rows, "--classifier", t, *options).stdout)
    assert again["holds"] and (again["rows"], again["w"]) == (first["rows"], first["w"])
    assert (again["fitted"], again["fitted_rows"], again["scored_rows"]) == (False, 0, 3000)
    fitted = check_theorem(list(generate_rows()), depth=0).classifier
    assert str(Classifier.load(t)) == str(fitted)
    assert plot.read_bytes().startswith(b"\x89PNG")
    negated = row_tokens("The dog runs", "It is false that the dog is moving")
    assert Classifier.load(t_prime).label(negated) == 2


@pytest.mark.parametrize(
    ("neutral", "message"),
    [
        ("false", "row 2: the classifier gives it no label"),
        ("true", "more than one label (entailment and neutral)"),
    ],
)
def test_a_classifier_must_give_one_label(cli, data, tmp_path, neutral, message):
    path = tmp_path / "t.foc"
    path.write_text(
        f'let entailment := #"cats" = 0; let neutral := {neutral}; let contradiction := false'
    )
    result = cli("theorem", data, "--classifier", path)
    assert result.exit_code == 2 and message in result.stderr


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--prefix", "it is", "--prefix", "is not"], 2, "'is' could end one prefix"),
        (["--width", 3], 2, "no row fits"),
        (["--depth", 10**9], 3, "depth"),
        (["--depth", 1000], 3, "--transform none"),
        (["--device", "abacus"], 2, "not a device"),
        (["--plot", "x.doc"], 2, ".png"),
    ],
)
def test_refusals(cli, options, status, message):
    result = cli("theorem", *options)
    assert result.exit_code == status and message in result.stderr


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_decomposed_text_gives_the_composed_texts_result(cli, tmp_path, form):
    text = unicodedata.normalize(form, (FILES / "cafe.foc").read_text("utf-8"))
    (tmp_path / "t.foc").write_text(text, "utf-8")
    result = cli("theorem", FILES / "nfd.csv", "--classifier", tmp_path / "t.foc", "--json")
    assert {depth["accuracy"] for depth in json.loads(result.stdout)["depths"]} == {1}
    assert not result.stderr


@pytest.mark.parametrize("name", ["d.jsonl", "d.csv", "d.tsv.gz", "d.parquet"])
def test_saved_rows_read_back(cli, tmp_path, name):
    assert cli("theorem", "--depth", 0, "--save-data", tmp_path / name).exit_code == 0
    assert [row[:3] for row in read_rows(tmp_path / name)] == [row[:3] for row in generate_rows()]


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_no_report_goes_among_what_is_saved(cli, form):
    result = cli("theorem", "--depth", 0, "--save-data", "-", *form)
    assert len([*map(json.loads, result.stdout.splitlines())]) == 3000 and "holds" in result.stderr
    result = cli("theorem", "--depth", 0, "--save-classifier", "-", *form)
    assert Classifier.parse(result.stdout) and "holds" in result.stderr


def test_columns_are_reported_and_can_be_chosen(cli):
    assert "premise sentence1," in cli("theorem", FILES / "edited.csv").stdout
    edited = {
        "premise": "sentence1_edited",
        "hypothesis": "sentence2_edited",
        "label": "gold_label_edited",
    }
    options = [f"--column={role}={name}" for role, name in edited.items()]
    assert (
        json.loads(cli("theorem", FILES / "edited.csv", *options, "--json").stdout)["columns"]
        == edited
    )
    assert "not" not in named_symbols(
        *check_theorem(FILES / "edited.csv", columns=edited).classifier
    )


def test_two_classes(cli):
    report = json.loads(cli("theorem", FILES / "two_class.tsv", "--json").stdout)
    assert (report["rows"], report["not_entailed"], report["skipped"]) == (2, 4, 0)
    assert "4 not entailed" in cli("theorem", FILES / "two_class.tsv").stdout
    result = cli("theorem", FILES / "binary01.tsv")
    assert result.exit_code == 2 and "--label-names" in result.stderr
    names = ["--label-names", "not_entailment,entailment"]
    assert cli("theorem", FILES / "binary01.tsv", *names).exit_code == 0


def test_the_data_is_not_replaced_by_an_output(cli, data):
    before = data.read_bytes()
    assert cli("theorem", data, "--save-classifier", data).exit_code == 2
    assert data.read_bytes() == before


def test_the_bag_of_words_learns_a_linear_rule():
    rng = random.Random(0)
    rows = [rng.choices("abcd", k=rng.randint(1, 20)) for _ in range(1500)]
    labels = [
        1 + (row.count("a") > row.count("b")) - (row.count("a") < row.count("b")) for row in rows
    ]
    classifier = bag_of_words.fit(rows[:1000], labels[:1000])
    assert sum(map(int.__eq__, map(classifier.label, rows[1000:]), labels[1000:])) > 475


def test_generated_labels_are_right():
    for row in generate_rows(600):
        facts = {"still" if "motionless" in row.premise else "moving", *row.premise.split()}
        claim = row.hypothesis.split()[-1]
        rivals = [{"still", "moving"}, {"indoors", "outdoors"}]
        refuted = any(claim in pair and pair - {claim} <= facts for pair in rivals)
        assert row.label == (0 if claim in facts else 2 if refuted else 1)
