import json
import random

import pytest
import transformers

from fologic.logic.classifier import LABELS

GOLD = ["entailment", "neutral", "-", "contradiction", "entailment"]
SAID = ["entailment", "contradiction", "neutral", "contradiction", "entailment"]  # 3 of 4


@pytest.fixture
def small(save):
    rows = [
        {"pairID": f"x{n}", "premise": f"P{n}", "hypothesis": "H", "label": label, "odd": n % 2}
        for n, label in enumerate(GOLD)
    ]
    return save(rows)


def test_every_row_is_scored_as_the_pipeline_scores_it(report, save, corpus, tiny, tmp_path):
    rows = [*corpus[:20], {"premise": "p", "hypothesis": "Why? Go!", "label": "not_entailment"}]
    unread = [rows[0] | {"label": "-"}, rows[0] | {"premise": "§" * 200}]
    found = report("score", save(rows + unread), "--model", tiny, "-o", tmp_path / "out.jsonl")
    written = [*map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())]
    pipeline = transformers.pipeline("text-classification", str(tiny), top_k=None, device="cpu")
    right = 0
    for row, line in zip(rows, written, strict=False):
        answers = pipeline({"text": row["premise"], "text_pair": row["hypothesis"]})
        said = answers[0]["label"].lower()
        right += said == row["label"] or (row["label"], said == LABELS[0]) == ("not_entailment", 0)
        assert line["prediction"] == said
        for answer in answers:
            assert line[f"p_{answer['label'].lower()}"] == pytest.approx(answer["score"], abs=1e-4)
    assert (found["rows"], found["accuracy"]) == (21, right / 21)
    assert (found["skipped"], found["too_long"]) == (1, 1)
    assert [line["prediction"] for line in written[-2:]] == [written[0]["prediction"], None]


def test_the_front_end_scores_negated_rows_as_the_plain_ones(report, data, tiny, tmp_path):
    negated = tmp_path / "negated.tsv"
    report("negate", data, "--depth", 3, "--prefix", "it isn’t the case that", "-o", negated)
    plain = report("score", data, "--model", tiny)["accuracy"]
    assert report("score", negated, "--model", tiny)["accuracy"] != plain
    assert report("score", negated, "--model", tiny, "--front-end")["accuracy"] == plain


def shuffled(header, line):
    lines = [line.format(n=n, said=said) for n, said in enumerate(SAID)]
    return "\n".join([header, *random.Random(0).sample(lines, len(lines))])


@pytest.mark.parametrize(
    "name, text, options",
    [
        ("p.txt", "\n".join(SAID), []),
        ("p.txt", "\ufeff" + "\r\n".join(said[0].upper() for said in SAID) + "\r\n\r\n", []),
        ("p.txt", "\n".join(SAID[:2] + SAID[3:]), []),  # for the labelled rows alone
        ("p.txt", "1\n0\n2\n0\n1\n", ["--label-order", "c,e,n"]),
        ("p.json", json.dumps(SAID, indent=1), []),
        ("p.csv", "\n".join(["Prediction", *SAID]), []),
        ("p.csv", "\n".join(["mine", *SAID]), ["--prediction-column", "mine"]),
        ("p.csv", shuffled("pairID;gold_label", "x{n};{said}"), []),
        ("p.tsv", shuffled("sentence1\tsentence2\tpred", "P{n}\tH\t{said}"), []),
        ("p.csv", shuffled("sentence_A,sentence_B,pred", "P{n},H,{said}"), []),
        ("p.csv", shuffled("text,hypo,pred", "P{n},H,{said}"), []),
        ("p.csv", shuffled("id,text,pred", "x{n},The model's reply,{said}"), []),
        ("p.csv", shuffled("premise,prediction", " P{n},{said}"), []),
        ("p.jsonl", shuffled("", '{{"id": "x{n}", "predicted_label": "{said}"}}'), []),
    ],
)
def test_predictions_as_people_save_them(report, small, tmp_path, name, text, options):
    (tmp_path / name).write_bytes(text.encode())
    found = report("score", small, "--predictions", tmp_path / name, "--by", "odd", *options)
    assert (found["rows"], found["accuracy"], found["skipped"]) == (4, 0.75, 1)
    assert [(g["by"], g["accuracy"]) for g in found["groups"]] == [
        ({"odd": 0}, 1),
        ({"odd": 1}, 0.5),
    ]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("e\nn\n", "has 2 predictions"),
        ("0\n1\n2\n0\n1\n", "--label-order"),
        ("e\nn\nmaybe\ne\ne\n", "row 3: the model gave the label 'maybe'"),
        ("id,prediction\nx0,e\nx9,e\n", "row 3: the data has no further row with its id"),
        ("premise,hypothesis,label\nP0,H,e\n", "may be the gold label"),
        ("not_entailment\n" * 5, "has two classes"),
        ("", "is empty"),
        ("id,prediction\nx0,\n", "has no predictions"),
    ],
)
def test_doubtful_predictions_are_refused(cli, small, tmp_path, text, cause):
    (tmp_path / "p.txt").write_text(text)
    result = cli("nli", "score", small, "--predictions", tmp_path / "p.txt")
    assert result.exit_code == 2 and cause in result.stderr


def test_gold_labels_never_pass_for_predictions(cli, small):
    assert (
        "prediction column is missing" in cli("nli", "score", small, "--predictions", small).stderr
    )


def test_missing_predictions_and_a_single_answer_are_pointed_out(cli, save, corpus):
    rows = [row | {"prediction": "neutral" if n else None} for n, row in enumerate(corpus)]
    shown = cli("nli", "score", save(rows), "--predictions", save(rows)).stdout
    assert "1 with no prediction" in shown and "gives one answer, neutral, to 100%" in shown


@pytest.mark.parametrize(
    "text",
    [
        "id,prediction\n8.0,n\n7.0,e\n",
        "hypothesis,prediction\nTea.,n\nCafe\u0301.,e\n",
        "premise,hypothesis,prediction\nB,Tea.,n\nA,Café.,e\n",
    ],
)
def test_predictions_find_their_rows_in_any_column_and_language(report, tmp_path, text):
    data, theirs = tmp_path / "data.csv", tmp_path / "p.csv"
    data.write_text(
        "id,lang,first,hypothesis,label\n7,fr,A,Oui.,e\n7,en,A,Café.,e\n8,en,B,Tea.,n\n"
    )
    theirs.write_text(text)
    found = report("score", data, "--predictions", theirs, "--column", "premise=first")
    assert (found["rows"], found["accuracy"]) == (2, 1)


def test_the_data_may_come_from_a_pipe_unless_its_ids_are_needed(cli, small, tmp_path):
    theirs = tmp_path / "p.csv"
    for text, expected in {
        "\n".join(SAID): "0.750",
        shuffled("premise,pred", "P{n},{said}"): "0.750",
        shuffled("id,pred", "x{n},{said}"): "not a pipe",
    }.items():
        theirs.write_text(text)
        result = cli("nli", "score", "-", "--predictions", theirs, stdin=small.read_text())
        assert expected in result.output


def test_predictions_with_ids_for_rows_with_no_header(report, tmp_path):
    (data := tmp_path / "rows.tsv").write_text("A b\tC d\tentails\nE f\tG h\tneutral\n")
    (theirs := tmp_path / "theirs.csv").write_text("id,pred\n0,entailment\n1,neutral\n")
    assert report("score", data, "--predictions", theirs)["accuracy"] == 1
