import csv
import io
import json
import lzma

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fologic.data.tables import MissingColumnError, read_records
from fologic.errors import FologicError
from fologic.nli.records import read_rows
from fologic.sampling import read_labelled

COLUMNS = {"text": ["text"], "label": ["label"]}
NLI = {"premise": ["p", "q", "r"], "hypothesis": ["h", "i", "j"], "label": [0, 1, -1]}


def records(folder, text, name="rows.txt"):
    (folder / name).write_bytes(text.encode())
    return [row[1:] for row in read_records(folder / name, COLUMNS)]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.text('a,;|\t\n" ', max_size=5), max_size=3), st.sampled_from(",;\t|"), st.data())
def test_any_header_that_a_csv_writer_writes(tmp_path_factory, others, separator, data):
    header = data.draw(st.permutations([*others, "text", "label"]))
    text = io.StringIO()
    row = [f"{name} 1" if name in COLUMNS else "x" for name in header]
    csv.writer(text, delimiter=separator).writerows([header, row])
    assert records(tmp_path_factory.getbasetemp(), text.getvalue()) == [("text 1", "label 1")]


@pytest.mark.parametrize("title", ['"My data', 'A "text", or two', "sep=,", "[draft]"])
def test_titles(tmp_path, title):
    assert records(tmp_path, f"{title}\n\ntext,label\na,1\n") == [("a", "1")]


@pytest.mark.parametrize("total", [",Total,2", "TOTAL,,1", "Grand total,,", ",Sum:,=SUM(C2:C3)"])
def test_a_total_is_not_a_row(tmp_path, total):
    text = f"id,text,label\n1,Total,1\n2,b,0\n{total}\n"
    assert records(tmp_path, text) == [("Total", "1"), ("b", "0")]


def test_a_total_that_could_be_a_row_is_refused(tmp_path):
    with pytest.raises(FologicError, match="row 4: 'Total' may be a spreadsheet's total"):
        records(tmp_path, "text,label\na,1\nb,0\nTotal,1\n")
    assert records(tmp_path, "text,label\ntotal mess,1\n") == [("total mess", "1")]


NESTED = [{"text": {"a": [1, {"b": None}]}, "label": 1}, {"label": 2**70, "text": []}]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(map(json.dumps, NESTED)),
        "".join(map(json.dumps, NESTED)),
        "\n".join(json.dumps(row, indent=2) for row in NESTED),
        json.dumps(NESTED),
        json.dumps(NESTED, indent=2),
        "\n".join(json.dumps(row | {"score": float("nan")}) for row in NESTED),
    ],
)
def test_nested_json_comes_through(tmp_path, text):
    assert records(tmp_path, text) == [(row["text"], row["label"]) for row in NESTED]


def test_a_file_named_as_json_is_faulted_as_json(tmp_path):
    with pytest.raises(FologicError, match="line 1, column 1: not valid JSON"):
        records(tmp_path, '// rows\n{"text": "a", "label": 1}', "rows.jsonl")


@pytest.mark.parametrize("odd", [{"Text": "b", "label": 1}, {"text": "b", "label": 1, 'a"': 0}])
def test_keys_may_change_far_into_a_file(tmp_path, odd):
    rows = [{"text": "a", "label": 0}] * 600 + [odd] * 600
    assert (
        records(tmp_path, "\n".join(map(json.dumps, rows))) == [("a", 0)] * 600 + [("b", 1)] * 600
    )


def test_rows_are_numbered_by_their_first_line(tmp_path):
    (tmp_path / "rows.csv").write_text("text,label\n" + '"a\nb",1\n\n' * 400)
    numbers = [row[0] for row in read_records(tmp_path / "rows.csv", COLUMNS)]
    assert numbers == [*range(2, 1202, 3)]
    with pytest.raises(FologicError, match="row 1202: a cell is badly quoted"):
        records(tmp_path, (tmp_path / "rows.csv").read_text() + '"a"b,1\n')


def test_a_missing_column_has_its_own_error(tmp_path):
    with pytest.raises(MissingColumnError):
        records(tmp_path, "a,b\n1,2\n")


@pytest.fixture
def dataset():
    from datasets import ClassLabel, Dataset

    return Dataset.from_dict(NLI).cast_column(
        "label", ClassLabel(names=["not_entailment", "entailment"])
    )


def nli(path):
    return [(row.premise, row.label, row.not_entailed, row.line) for row in read_rows(path)]


EXPECTED = [("p", None, True, 1), ("q", 0, False, 2), ("r", None, False, 3)]


def test_a_saved_dataset(tmp_path, dataset):
    dataset.save_to_disk(tmp_path / "saved", num_shards=2)
    assert nli(tmp_path / "saved") == EXPECTED
    dataset.select([1]).save_to_disk(tmp_path / "selected")
    assert nli(tmp_path / "selected") == [("q", 0, False, 1)]

    shard = next((tmp_path / "saved").glob("*.arrow"))
    shard.write_bytes(shard.read_bytes()[:-30])
    with pytest.raises(FologicError, match="as Arrow"):
        nli(tmp_path / "saved")
    (tmp_path / "saved" / "state.json").write_text("{}")
    with pytest.raises(FologicError, match="not as Hugging Face writes it"):
        nli(tmp_path / "saved")
    with pytest.raises(FologicError, match="save_to_disk did not write"):
        nli(tmp_path)


def test_splits_are_never_mixed(tmp_path, dataset):
    from datasets import DatasetDict

    DatasetDict(train=dataset).save_to_disk(tmp_path / "one")
    DatasetDict(train=dataset, test=dataset).save_to_disk(tmp_path / "two")
    assert nli(tmp_path / "one") == nli(tmp_path / "two" / "test") == EXPECTED
    with pytest.raises(FologicError, match=r"holds 2 splits; name .*train or .*test"):
        nli(tmp_path / "two")


def test_feather_and_compressed_parquet(tmp_path, dataset):
    from pyarrow import feather

    feather.write_feather(dataset.data.table, tmp_path / "rows.feather")
    dataset.to_parquet(tmp_path / "rows.parquet")
    packed = lzma.compress((tmp_path / "rows.parquet").read_bytes())
    (tmp_path / "rows.parquet.xz").write_bytes(packed)
    assert nli(tmp_path / "rows.feather") == nli(tmp_path / "rows.parquet.xz") == EXPECTED
    (tmp_path / "rows.parquet.xz").write_bytes(packed[:-30])
    with pytest.raises(FologicError, match="as Parquet"):
        nli(tmp_path / "rows.parquet.xz")


@pytest.mark.parametrize(
    "names, expected", [(["accepted", "rejected"], [True, False]), (["odd", "even"], [False, True])]
)
def test_labelled_strings_in_a_saved_dataset(tmp_path, names, expected):
    from datasets import ClassLabel, Dataset

    rows = Dataset.from_dict({"tokens": [["a"], []], "label": [0, 1]})
    rows.cast_column("label", ClassLabel(names=names)).save_to_disk(tmp_path)
    assert [row[:2] for row in read_labelled(tmp_path)] == [
        *zip([["a"], []], expected, strict=True)
    ]


@pytest.mark.parametrize("indent", [0, 2])
@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table"])
def test_the_json_layouts_of_pandas(tmp_path, orient, indent):
    rows = [(number, "a" * number, number % 2) for number in range(1, 13)]
    frame = pytest.importorskip("pandas").DataFrame(rows, range(12, 0, -1), ["id", "text", "label"])
    frame.to_json(path := tmp_path / "rows.json", orient=orient, indent=indent)
    assert list(read_records(path, {"text": ["text"], "label": ["label"]})) == rows
