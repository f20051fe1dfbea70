import json

import pytest
import torch
import transformers

from fologic import FologicError
from fologic.logic.classifier import LABELS
from fologic.nli.records import Row
from fologic.probes.graft import check_model, theorem
from fologic.probes.graft.grafted import Pretrained
from tests.tiny_encoders import FAMILIES, SENTENCES, save_encoder

ROWS = [
    Row(a, b, (i + j) % 3, 3 * i + j)
    for i, a in enumerate(SENTENCES)
    for j, b in enumerate(SENTENCES)
]


@pytest.mark.parametrize("family", FAMILIES)
def test_the_theorem_holds(family, tmp_path, device):
    odd = [Row("", "", 0), Row("a [SEP] b", ", A dog", 1), Row("a", "A  dog. ", 2)]
    report = check_model(
        ROWS + odd, save_encoder(tmp_path, family), depth=3, deepest=2, device=device
    )
    assert report.holds and report.rows == 12 and report.logit_error < 2e-3
    assert [depth.depth for depth in report.depths] == [0, 1, 2, 3]
    assert report.deepest.rows == 2 and report.deepest.depth > 20


def test_accuracies_are_those_of_the_stock_model(tmp_path):
    folder = save_encoder(tmp_path, "bert")
    report = check_model(ROWS, folder, depth=1, prefixes=["no way"])
    classify = transformers.pipeline("text-classification", str(folder))

    def accuracy(prefix, labels):
        answers = classify([{"text": r.premise, "text_pair": prefix + r.hypothesis} for r in ROWS])
        right = [a["label"].lower() == labels[r.label] for a, r in zip(answers, ROWS, strict=True)]
        return sum(right) / len(ROWS)

    plain, negated = accuracy("", LABELS), accuracy("no way ", LABELS[::-1])
    assert [(d.base_accuracy, d.accuracy) for d in report.depths] == [
        (plain, plain),
        (negated, plain),
    ]


def test_a_planted_fault_is_caught(roberta, fault):
    report = check_model(ROWS, roberta, depth=1, prefixes=["it is false that"])
    assert not report.holds and report.counterexample.depth <= 1
    assert (report.logit_error is None) == (fault == "NaN")
    json.dumps(report.as_json(), allow_nan=False)


def test_a_near_tie_is_counted_apart(tmp_path, monkeypatch):
    folder = save_encoder(tmp_path, "roberta")
    network = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    with torch.no_grad():
        for weights in network.classifier.out_proj.parameters():
            weights[1:] = weights[0]
        network.classifier.out_proj.bias[2] += 0.001
    network.save_pretrained(folder)
    # T's last logit wins narrowly, and T′'s first is too high by less than the tolerance.
    build = Pretrained.graft

    def nudged(t):
        t_prime = build(t)
        t_prime.network.classifier.out_proj.bias.data[0] += 0.005
        return t_prime

    monkeypatch.setattr(Pretrained, "graft", nudged)
    report = check_model(ROWS, folder, depth=0)
    assert report.holds and report.logit_error == pytest.approx(0.005, abs=2e-3)
    assert (report.depths[0].near_ties, report.depths[0].disagreements) == (len(ROWS), 0)


def test_the_command(cli, roberta, tmp_path, monkeypatch):
    rows = [(row.premise, row.hypothesis, LABELS[row.label]) for row in ROWS]
    rows += [("a", "It's false that a", "neutral"), ("a", "a", "-"), ("a " * 200, "a", "neutral")]
    data, keys = tmp_path / "rows.jsonl", ("premise", "hypothesis", "label")
    data.write_text("".join(json.dumps(dict(zip(keys, row, strict=True))) + "\n" for row in rows))
    command = "theorem", data, "--model", roberta, "--depth", 1

    shown = cli(*command, "--deepest", 1, "--plot", tmp_path / "t.png")
    assert shown.exit_code == 0 and (tmp_path / "t.png").exists()
    assert "1 with no gold label, 1 already negated, 1 too long" in shown.stdout
    report = json.loads(cli(*command, "--rows", 4, "--json").stdout)
    assert report["holds"] and report["rows"] == 4 and len(report["depths"]) == 2
    monkeypatch.setitem(theorem._PRODUCTS, "cpu", 1)
    assert json.loads(cli(*command, "--device", "cpu", "--json").stdout)["rows"] == 1

    monkeypatch.setattr("fologic.compiler.graft.trunk._MASK", 0.0)
    failed = cli(*command)
    assert failed.exit_code == 1 and "does not hold" in failed.stdout


def test_every_stage_shows_its_progress(cli, roberta, monkeypatch):
    monkeypatch.setattr("fologic.progress._SECONDS_BETWEEN_LINES", 0)
    monkeypatch.setitem(theorem._BLOCK_ROWS, "cpu", 4)
    result = cli("theorem", "--model", roberta, "--rows", 3, "--depth", 1, "--device", "cpu")
    assert result.exit_code == 0
    for line in ("building T′: 1 of 2", "plain rows: 4 of 6", "Checking rows: 6 of 6"):
        assert line in result.stderr


def test_options_that_do_not_apply_are_refused(cli, roberta):
    assert "does not go with --model" in cli("theorem", "--model", roberta, "--width", 9).stderr
    assert "goes with --model" in cli("theorem", "--rows", 9).stderr
    with pytest.raises(FologicError, match="integer from 1 for rows"):
        check_model(ROWS, roberta, rows=0)
    with pytest.raises(FologicError, match="no row fits"):
        check_model(ROWS, roberta, depth=100)
