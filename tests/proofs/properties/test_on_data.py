import json
import random

import pytest

from fologic import FALSE, TRUE, Classifier
from fologic.nli import bag_of_words
from fologic.nli.generated import generate_rows
from fologic.nli.records import Row
from fologic.nli.tokens import row_tokens
from fologic.proofs.properties.on_data import check_theorem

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
    report = check_theorem(rows, classifier, depth=3, prefixes=["Not so"], device=device)

    def accuracy(depth):
        texts = [row_tokens(row.premise, "not so " * depth + row.hypothesis) for row in rows]
        gold = [2 - row.label if depth % 2 else row.label for row in rows]
        return sum(classifier.label(t) == g for t, g in zip(texts, gold, strict=True)) / len(rows)

    assert report.holds
    assert [d.base_accuracy for d in report.depths] == [accuracy(depth) for depth in range(4)]
    assert [d.accuracy for d in report.depths] == [accuracy(0)] * 4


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
    assert again == first | {"fitted": False}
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
        (["--device", "abacus"], 2, "not a device"),
        (["--plot", "x.doc"], 2, ".png"),
    ],
)
def test_refusals(cli, options, status, message):
    result = cli("theorem", *options)
    assert result.exit_code == status and message in result.stderr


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
