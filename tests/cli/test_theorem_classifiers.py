import json

from fologic.compiler.fixed_point import train
from fologic.compiler.transformer import compile as compiling
from fologic.nli.generated import generate_rows, save_rows
from fologic.nli.tokens import row_tokens


def test_a_trained_folder_is_t(cli, tmp_path):
    rows = list(generate_rows(seed=0))[:60]
    strings, labels = [row_tokens(*row[:2]) for row in rows], [row.label for row in rows]
    sizes = {"width": 4, "heads": 1, "hidden": 4, "steps": 40, "attempts": 1}
    encoder = train(strings, labels, classifier=True, tokenizer="nli", **sizes)
    encoder.save(tmp_path / "t")
    save_rows(rows, tmp_path / "rows.jsonl")

    options = "--classifier", tmp_path / "t", "--depth", 2, "--json"
    report = json.loads(cli("theorem", tmp_path / "rows.jsonl", *options).stdout)
    right = sum(a == b for a, b in zip(encoder.labels(strings).tolist(), labels, strict=True))
    assert report["holds"] and not report["fitted"]
    assert [depth["accuracy"] for depth in report["depths"]] == [right / len(rows)] * 3


def test_other_folders_are_refused(cli, tmp_path):
    train(["a", "b"], [True, False], steps=2, attempts=1).save(tmp_path / "t")
    assert "train T on NLI rows" in cli("theorem", "--classifier", tmp_path / "t").stderr
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    assert "--model" in cli("theorem", "--classifier", tmp_path).stderr


def test_a_transformer_too_large_with_f_suggests_leaving_f_out(cli, monkeypatch):
    monkeypatch.setattr(compiling, "MAX_PARAMETERS", 10)
    command = "theorem", "--string", "a [SEP] b", "--engine", "transformer"
    padded, plain = cli(*command), cli(*command, "--transform", "none")
    assert padded.exit_code == plain.exit_code == 3
    assert "--transform none" in padded.stderr and "--transform" not in plain.stderr
