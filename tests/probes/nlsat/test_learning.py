import json

import pytest

from fologic.probes.nlsat import Recipe, generate, write_data_set
from fologic.probes.nlsat.shortcuts import measure_shortcuts
from tests.tiny_models import save_roberta, save_t5


def data(path, rows, seed=0, **options):
    write_data_set(Recipe(**options), rows, path, seed=seed)
    return path


@pytest.mark.parametrize(
    ("options", "low", "high"),
    [
        ({}, 0.42, 0.58),
        ({"fragment": "rcl"}, 0.42, 0.58),
        ({"fragment": "ruletaker"}, 0.26, 0.41),
        ({"sampling": "naive"}, 0.75, 1),
    ],
    ids=str,
)
def test_only_hard_sampling_hides_the_label(tmp_path, options, low, high):
    scores = measure_shortcuts(data(tmp_path / "a.jsonl", 2000, variables=[6], **options))
    assert low < scores["length"].value < high and low < scores["bag_of_words"].value < high


@pytest.mark.parametrize("unknown", [False, True])
def test_no_shortcut_beats_chance_on_hard_ruletaker(tmp_path, unknown):
    shape = {"fragment": "ruletaker", "variables": [5, 8], "unknown": unknown}
    scores = measure_shortcuts(data(tmp_path / "a.jsonl", 3000, **shape))
    assert len(scores) == 9
    assert max(score.value for score in scores.values()) < 1 / (2 + unknown) + 0.05


def test_counts_of_signs_find_what_words_do_not(tmp_path):
    plain = measure_shortcuts(data(tmp_path / "a.jsonl", 2000, variables=[8]))
    assert plain["sign_imbalance"].value > 0.56 and "query_signs" not in plain
    shape = {"fragment": "ruletaker", "variables": [8], "unknown": False, "sampling": "naive"}
    asked = measure_shortcuts(data(tmp_path / "b.jsonl", 1000, **shape))
    assert asked["query_signs"].value > 0.65 > asked["bag_of_words"].value


@pytest.mark.parametrize("kind", ["roberta", "t5"])
def test_a_model_learns_what_is_easy_and_is_scored_by_size(cli, tmp_path, device, kind):
    # Satisfiable problems are then a few sentences long, and the others many.
    easy = {"literals": 2, "sampling": "easy"}
    train = data(tmp_path / "train.jsonl", 200, variables=[4], **easy)
    test = data(tmp_path / "test.jsonl", 80, 1, variables=[4, 5], **easy)
    hard = data(tmp_path / "hard.jsonl", 4, variables=[4, 10])
    texts = [row["context"] for row in generate(Recipe(variables=[5]), 100)] + ["yes", "no"] * 9
    base, tuned = tmp_path / "base", tmp_path / "tuned"
    save_t5(base, texts) if kind == "t5" else save_roberta(base, texts, labels=None)

    settings = ["--max-epochs", 6, "--learning-rate", 0.005, "--device", device, "--json"]
    report = json.loads(
        cli("nlsat", "train", train, "--model", base, "-o", tuned, *settings).stdout
    )
    assert (report["rows"], report["dev_rows"], report["variables"]) == (180, 20, [4])

    command = ["nlsat", "probe", test, hard, "--model", tuned, "--device", device]
    groups = json.loads(cli(*command, "--json", "--plot", tmp_path / "a.svg").stdout)["groups"]
    assert [(g["sampling"], g["variables"], g["larger"], g["rows"]) for g in groups] == [
        ("easy", 4, False, 40),
        ("easy", 5, True, 40),
        ("hard", 4, False, 2),
        ("hard", 10, True, 2 if kind == "t5" else 0),
    ]
    assert groups[0]["accuracy"] > 0.75 and groups[0]["majority"] == 0.5
    assert ("2 rows are too long" in cli(*command, "--rows", 2).stdout) == (kind == "roberta")


def test_files_are_refused_before_a_model_is_loaded(cli, tmp_path):
    plain = data(tmp_path / "plain.jsonl", 4, variables=[5])
    asked = data(tmp_path / "asked.jsonl", 3, variables=[5], fragment="ruletaker")
    (mixed := tmp_path / "mixed.jsonl").write_text(plain.read_text() + asked.read_text())
    (bare := tmp_path / "bare.jsonl").write_text('{"context": "There is fig."}')
    for command, cause in [
        (["probe", plain, asked], "has queries"),
        (["probe", mixed], "row 5: rows with and without"),
        (["probe", bare], "no answer"),
        (["train", plain, "-o", tmp_path / "out"], "too few"),
        (["train", plain, "-o", tmp_path], "is the input"),
    ]:
        result = cli("nlsat", *command, "--model", tmp_path)
        assert result.exit_code == 2 and cause in result.stderr


def test_a_foreign_folder_is_refused_before_a_model_is_loaded(cli, tmp_path):
    rows = data(tmp_path / "rows.jsonl", 20, variables=[5])
    (tmp_path / "theirs").mkdir()
    (config := tmp_path / "theirs" / "config.json").write_text("{}")
    result = cli("nlsat", "train", rows, "--model", tmp_path / "none", "-o", config.parent)
    assert result.exit_code == 2 and "not a fine-tuned model that fologic wrote" in result.stderr
    assert config.read_text() == "{}"


@pytest.mark.parametrize("seed", range(4))
def test_fewer_rows_keep_the_balance_and_anyones_predictions_are_scored(cli, tmp_path, seed):
    problems = data(tmp_path / "a.jsonl", 80, variables=[5, 6])
    rows = [*map(json.loads, problems.read_text().splitlines())]
    said = [
        "SAT" if row["answer"] == "yes" or row["meta"]["variables"] == 6 else "no" for row in rows
    ]
    (tmp_path / "said.txt").write_text("\n".join(said))
    options = ["--predictions", tmp_path / "said.txt", "--rows", 10, "--seed", seed, "--json"]
    found = json.loads(cli("nlsat", "probe", problems, *options, "-o", tmp_path / "out.csv").stdout)
    expected = [(10, 0.5, 1.0), (10, 0.5, 0.5)]
    assert [(g["rows"], g["majority"], g["accuracy"]) for g in found["groups"]] == expected
    again = cli("nlsat", "probe", problems, "--predictions", tmp_path / "out.csv", "--json")
    assert json.loads(again.stdout)["accuracy"] == 0.75


def test_written_predictions_are_matched_to_premises_and_hypotheses(cli, tmp_path):
    problems, said, written = (tmp_path / name for name in ("nli.jsonl", "said.txt", "out.csv"))
    write_data_set(Recipe(variables=[4], nli=True), 6, problems)
    said.write_text("true\n" * 6)
    cli("nlsat", "probe", problems, "--predictions", said, "-o", written)
    again = cli("nlsat", "probe", problems, "--predictions", written, "--json")
    assert json.loads(again.stdout)["correct"] == 2
