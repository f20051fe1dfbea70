import csv
import json
from statistics import fmean, stdev

import pytest

from fologic.probes import training
from fologic.probes.grid import run_grid
from fologic.probes.grid_results import BESIDE, Measured, Run
from fologic.probes.models import LoadedModel
from fologic.probes.nlsat import Recipe, write_data_set
from tests.tiny_models import save_roberta

RUNS = [Run(model, "t", seed) for model in ("a|b", "c") for seed in (1, 2)]


def grid(folder, measure, runs=RUNS, inputs=(), options=None):
    return run_grid(folder, runs, measure, axis="depth", inputs=inputs, options=options)


def value(run):
    return (len(run.model) + run.seed**2) / 10


def test_tables_hold_the_means_over_seeds_and_over_models(tmp_path):
    runs = [*RUNS, Run("graft", BESIDE, 1)]
    found = grid(tmp_path, lambda run, _: [Measured("accuracy", "s", 3, value(run), 9)], runs)
    first = [*map(value, RUNS[:2])]
    text = (tmp_path / "tables.md").read_text()
    assert f"| a\\|b | t | {fmean(first):.3f} ±{stdev(first):.3f} |" in text
    assert f"| mean of the models | t | {fmean(map(value, RUNS)):.3f} |" in text
    with (tmp_path / "results.csv").open() as file:
        assert [float(row["value"]) for row in csv.DictReader(file)] == [*map(value, runs)]
    assert [file.name for file in found.files] == ["accuracy.png", "results.csv", "tables.md"]


def test_only_what_is_unfinished_or_has_changed_is_measured(tmp_path, data):
    calls = []

    def measure(run, folder):
        calls.append(run)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return [Measured("m", "s", None, 0.5, 1)]

    with pytest.raises(KeyboardInterrupt):
        grid(tmp_path, measure, inputs=[data])
    assert grid(tmp_path, measure, inputs=[data]).reused == 2
    assert calls == [*RUNS[:3], *RUNS[2:]]
    assert grid(tmp_path, measure, inputs=[data], options="other").reused == 0
    data.write_text("changed")
    assert grid(tmp_path, measure, inputs=[data]).reused == 0


def test_a_grid_replaces_no_other_file(cli, tmp_path, data, tiny):
    (tmp_path / "results.csv").write_text("mine")
    result = cli("nli", "grid", data, "--model", tiny, "-o", tmp_path)
    assert result.exit_code == 2 and "would be replaced" in result.stderr


def test_the_negation_grid_agrees_with_single_runs(cli, tmp_path, data, tiny, monkeypatch):
    shared = [data, "--model", tiny, "--test-depth", 2, "--max-epochs", 2, "--learning-rate", 0.01]
    command = ["nli", "grid", *shared, "--depth", "1,2", "--seed", 4, "-o", tmp_path / "grid"]
    found = json.loads(cli(*command, "--json").stdout)
    single = cli(
        "nli", "inoculate", *shared, "--depth", 2, "--seed", 4, "-o", tmp_path / "one", "--json"
    )
    depths = json.loads(single.stdout)["prefixes"][1]["depths"]

    def values(measure, training):
        wanted = measure, training, "it is false that"
        rows = found["results"]
        return [r["value"] for r in rows if (r["measure"], r["training"], r["series"]) == wanted]

    for name, key in {"(none)": "base_accuracy", "depths 1 to 2": "inoculated_accuracy"}.items():
        assert values("accuracy", name) == [entry[key] for entry in depths]
        assert values("mixed-depth accuracy", name) == [entry["mixed"][key] for entry in depths]
    assert "Figure 12" in (tmp_path / "grid" / "tables.md").read_text()
    assert (tmp_path / "grid" / "similarity.png").exists()
    monkeypatch.setattr(training, "fine_tune", None)
    assert "finished runs that were reused: 3" in cli(*command).stdout


def test_a_grid_with_no_training_tests_on_all_rows(cli, tmp_path, data, tiny):
    options = ["--depth", 0, "--test-depth", 1, "--similarity-rows", 0, "--json"]
    found = json.loads(cli("nli", "grid", data, "--model", tiny, *options, "-o", tmp_path).stdout)
    assert {row["rows"] for row in found["results"]} == {180}


def test_the_model_beside_computes_in_float32(cli, tmp_path, data, tiny, monkeypatch):
    seen, scores = [], LoadedModel.scores
    monkeypatch.setattr(LoadedModel, "scores", lambda m, t: seen.append(m.bfloat16) or scores(m, t))
    options = ["--depth", 0, "--test-depth", 1, "--test-rows", 6, "--similarity-rows", 0]
    models = ["--model", tiny, "--beside", tiny, "--bfloat16"]
    assert cli("nli", "grid", data, *models, *options, "-o", tmp_path).exit_code == 0
    assert [*dict.fromkeys(seen)] == [True, False]


def test_the_nlsat_grid_agrees_with_a_probe_of_its_models(cli, tmp_path, texts):
    files = {name: tmp_path / f"{name}.jsonl" for name in ("easy", "hard", "naive")}
    for name, path in files.items():
        write_data_set(Recipe(variables=[3, 4], literals=2, sampling=name), 24, path)
    base = save_roberta(tmp_path / "base", [files["easy"].read_text()], labels=None)
    trainings = ["--train", files["easy"], "--train", files["hard"], "--max-epochs", 1]
    command = [
        "nlsat",
        "grid",
        files["naive"],
        "--model",
        base,
        *trainings,
        "-o",
        tmp_path / "grid",
    ]
    results = json.loads(cli(*command, "--json").stdout)["results"]
    [saved] = (tmp_path / "grid" / "runs").glob("base-hard-*")
    alone = json.loads(cli("nlsat", "probe", files["naive"], "--model", saved, "--json").stdout)
    expected = [(g["variables"], g["accuracy"]) for g in alone["groups"]]
    found = [(r["variables"], r["value"]) for r in results if r["training"] == str(files["hard"])]
    assert found == [*expected, (None, alone["accuracy"])]
