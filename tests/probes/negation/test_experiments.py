import csv
import json
import shutil

import pytest
import torch

from fologic.logic.classifier import LABELS
from fologic.probes.loading import load_model
from fologic.probes.negation import NegationProof, inoculation
from fologic.probes.negation.pool import Pool, Source
from tests.launching import torchrun
from tests.tiny_models import save_roberta


def test_probe_scores_the_rows_that_negate_writes(report, data, tiny, tmp_path, device):
    found = report("probe", data, "--model", tiny, "--depth", 3, "--rows", 60, "--device", device)
    assert (found["holds"], found["rows"]) == (True, 60)
    model = load_model(tiny, LABELS)
    for depth, entry in enumerate(found["depths"]):
        report("negate", data, "--depth", depth, "--rows", 60, "-o", tmp_path / "out.jsonl")
        rows = [*map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())]
        guesses = model.predict([(row["premise"], row["hypothesis"]) for row in rows])
        hits = [
            LABELS[g] for g, row in zip(guesses, rows, strict=True) if LABELS[g] == row["label"]
        ]
        assert (entry["depth"], entry["base_accuracy"]) == (depth, len(hits) / 60)
        assert entry["classes"]["entailment"]["base_accuracy"] == hits.count("entailment") / 20
        assert entry["accuracy"] == found["depths"][0]["base_accuracy"]
        assert entry["interval"][0] < entry["accuracy"] < entry["interval"][1]


def test_the_mixed_set_has_each_depth_in_equal_shares(report, save, tiny, tmp_path):
    """With one text to a class, the mixed set's accuracy is the mean of its depths' accuracies."""
    texts = ["A dog is asleep.", "Maria is here.", "NASA is running."]
    data = save([{"premise": "p", "hypothesis": texts[n % 3], "label": n % 3} for n in range(36)])
    depths = report("probe", data, "--model", tiny, "--depth", 4)["depths"]
    alone = [entry["base_accuracy"] for entry in depths]
    assert len({*alone[1:]}) > 1
    means = [alone[0], *(sum(alone[1 : n + 1]) / n for n in range(1, 5))]
    assert [entry["mixed"]["base_accuracy"] for entry in depths] == pytest.approx(means)


def test_probe_writes_what_score_reads_and_a_control_keeps_labels(report, data, tiny, tmp_path):
    written, control = tmp_path / "rows.csv", "I think that"
    prefixes = ["--prefix", "it is false that", "--control-prefix", control]
    found = report("probe", data, "--model", tiny, "--depth", 2, *prefixes, "-o", written)
    assert found["holds"] and [p["control"] for p in found["prefixes"]] == [False, True]
    expected = {
        (p["prefix"] if d["depth"] else "", d["depth"]): d["base_accuracy"]
        for p in found["prefixes"]
        for d in p["depths"]
    }
    for scored in (["--predictions", written], ["--model", tiny]):
        groups = report("score", written, *scored)["groups"]
        assert {tuple(g["by"].values()): g["accuracy"] for g in groups} == expected
    with written.open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["prefix"] == control]
    assert {row["label"] == row["plain_label"] for row in rows} == {True}


def test_a_second_model_does_not_replace_the_first(cli, data, tiny):
    result = cli("nli", "probe", data, "--model", tiny, "--model", "other")
    assert result.exit_code == 2 and "nli grid" in result.stderr


def test_probe_counts_long_rows_and_draws_each_prefix(cli, save, corpus, tiny, tmp_path):
    long = {"premise": "§" * 120, "hypothesis": "It is.", "label": "e"}
    prefixes = ["--prefix", "it is false that", "--prefix", "$no$ way"]
    options = ["--model", tiny, "--depth", 2, "--plot", tmp_path / "plot.svg", *prefixes]
    result = cli("nli", "probe", save([*corpus, long]), *options)
    assert result.exit_code == 0
    assert "left out: 1 too long for the model" in result.stdout
    assert "$no$ way" in result.stdout
    assert "$no$ way" in (tmp_path / "plot.svg").read_text()


def test_probe_fails_if_the_front_end_miscounts(cli, data, tiny, monkeypatch):
    cancel = NegationProof.cancel
    monkeypatch.setattr(
        NegationProof, "cancel", lambda *args: [(text, min(n, 1)) for text, n in cancel(*args)]
    )
    result = cli("nli", "probe", data, "--model", tiny, "--depth", 2, "--json")
    assert result.exit_code == 1
    assert [bool(e["disagreements"]) for e in json.loads(result.stdout)["depths"]] == [0, 0, 1]


@pytest.mark.parametrize("with_dev_file", [False, True])
def test_inoculation_sets_share_no_premise(save, corpus, tiny, with_dev_file):
    pools = [Pool.read(Source(save(corpus[:120])))] + [
        Pool.read(Source(save(corpus[60:])))
    ] * with_dev_file
    design = inoculation.Design(depth=2, test_depth=2, prefixes=["not"], unseen_prefixes=[])
    sets = inoculation.draw_sets(pools, load_model(tiny, LABELS), design, seed=0)
    premises = [{row.premise for row in rows} for rows in (sets.train, sets.dev, sets.test)]
    assert sum(map(len, premises)) == len(set.union(*premises))
    assert ({row.depth for row in sets.train}, {row.depth for row in sets.dev}) == ({1, 2}, {0})


def test_inoculation_teaches_the_depth_that_it_trains_on(cli, report, data, texts, tmp_path):
    model = save_roberta(tmp_path / "model", texts, initializer_range=0.1)
    command = ["inoculate", data, "--model", model, "-o", tmp_path / "out", "--depth", 1]
    command += ["--test-depth", 2, "--batch-size", 16, "--learning-rate", 5e-3]
    found = report(*command, "--plot", tmp_path / "plot.png")
    seen, unseen = found["prefixes"]
    assert (seen["trained_on"], unseen["trained_on"]) == (True, False)
    assert seen["depths"][1]["base_accuracy"] < 0.6 < 0.9 < seen["depths"][1]["inoculated_accuracy"]
    assert seen["depths"][2]["inoculated_accuracy"] < 0.6
    assert (tmp_path / "plot.png").stat().st_size > 1000
    assert "it is false that (unseen)" in cli("nli", *command).stdout


def test_inoculation_under_torchrun_ends_cleanly(data, tiny, tmp_path):
    options = ["--depth", 1, "--test-depth", 1, "--max-epochs", 1, "--json"]
    result = torchrun(
        2, "nli", "inoculate", data, "--model", tiny, "-o", tmp_path / "out", *options
    )
    assert result.returncode == 0, result.stderr
    assert len(json.loads(result.stdout)["epochs"]) == 1
    assert "terminate called" not in result.stderr
    assert (tmp_path / "out" / "training.json").exists()


@pytest.mark.parametrize("same, message", [(True, "is the input"), (False, "would be replaced")])
def test_inoculation_replaces_no_other_model(cli, data, tiny, tmp_path, same, message):
    other = shutil.copytree(tiny, tmp_path / "other")
    result = cli("nli", "inoculate", data, "--model", other if same else tiny, "-o", other)
    assert result.exit_code == 2 and message in result.stderr
    assert [f.read_bytes() for f in sorted(other.iterdir())] == [
        f.read_bytes() for f in sorted(tiny.iterdir())
    ]


def test_probe_with_two_of_the_classes(cli, report, save, corpus, tiny):
    data = save([row for row in corpus if row["label"] != "contradiction"])
    command = ["probe", data, "--model", tiny, "--depth", 1]
    found = report(*command)
    classes = [[*entry["classes"]] for entry in found["depths"]]
    assert classes == [["entailment", "neutral"], ["neutral", "contradiction"]]
    assert (found["rows"], found["columns"]["premise"]) == (120, "premise")
    assert "all entailment or neutral" in cli("nli", *command).stdout


def test_similarity(cli, report, save, tiny, texts, tmp_path):
    data = save([{"premise": "p", "hypothesis": "A dog is here.", "label": n} for n in range(3)])
    other = save_roberta(tmp_path / "other", texts, initializer_range=0.5)
    command = ["similarity", data, "--model", tiny, "--after", other, "--depth", 4]
    found = report(*command)
    table = {(row["figure"], row["m"]): row for row in found["similarities"]}
    assert {figure for figure, _ in table} == set(range(2, 13))

    for when, folder in {"before": tiny, "after": other}.items():

        def cosine(*texts, folder=folder):
            vectors = load_model(folder, LABELS).embed(texts)
            return pytest.approx(torch.cosine_similarity(*vectors, dim=0).item(), abs=1e-5)

        false, not_true = "It is false that ", "It is not true that "
        twice, thrice = false + false.lower(), false + false.lower() * 2
        assert table[7, 2][when] == cosine(f"{twice}a dog is here.", "A dog is here.")
        assert table[10, 3][when] == cosine(f"{thrice}a dog is here.", f"{not_true}a dog is here.")
        assert found["phrases"][when] == cosine("false", "not true")
    assert '"false" against "not true"' in cli("nli", *command, "--plot", tmp_path / "s.svg").stdout
