import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fologic import FologicError
from fologic.data.tables import read_records
from fologic.data.writers import write_row_files, write_rows

COLUMNS = {"premise": ["premise"], "hypothesis": ["hypothesis"]}
TEXT = st.text("a é\"',;|\t\n\r\\[{=\0\x85\u2028\ufeff", max_size=6)
ROWS = st.lists(st.fixed_dictionaries(dict.fromkeys(COLUMNS, TEXT)), min_size=1, max_size=3)


def read_back(path):
    return [dict(zip(COLUMNS, row[1:], strict=True)) for row in read_records(path, COLUMNS)]


@pytest.mark.parametrize("ending", ["jsonl", "json", "csv", "tsv", "parquet"])
@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(rows=ROWS)
def test_rows_read_back_whole_or_are_refused(tmp_path_factory, ending, rows):
    path = tmp_path_factory.getbasetemp() / f"rows.{ending}"
    try:
        assert write_rows(path, rows) == len(rows)
    except FologicError as error:
        assert ending in ("csv", "tsv") and "write .jsonl" in str(error)
    else:
        assert read_back(path) == rows


@pytest.mark.parametrize("ending", ["csv.gz", "tsv.xz", "json.bz2", "parquet.gz", "txt"])
def test_many_blocks_of_ordinary_rows(tmp_path, ending):
    rows = [{"premise": f'"{n}," he said', "hypothesis": "café"} for n in range(700)]
    assert write_rows(tmp_path / f"rows.{ending}", iter(rows)) == 700
    assert read_back(tmp_path / f"rows.{ending}") == rows


def test_json_lines_look_as_the_standard_library_writes_them(capsys):
    row = {"string": ["a,", "b:"], "label": 1, "more": {"x": None}}
    write_rows("-", [row])
    assert capsys.readouterr().out == json.dumps(row) + "\n"


def test_a_column_that_comes_late(tmp_path):
    rows = [{"premise": "a"}] * 300 + [{"premise": "a", "hypothesis": "b"}]
    with pytest.raises(FologicError, match=r"row 301 .* no column 'hypothesis'"):
        write_rows(tmp_path / "rows.csv", rows)
    for name in "rows.csv", "rows.parquet":
        write_rows(tmp_path / name, rows, columns=[*COLUMNS])
        assert read_back(tmp_path / name)[-1] == rows[-1]


def test_files_are_replaced_together_or_not_at_all(tmp_path):
    (first := tmp_path / "a.csv").write_text("old")
    with pytest.raises(FologicError, match=r"row 1 of .*b\.csv"):
        write_row_files({first: [{"x": "fine"}], tmp_path / "b.csv": [{"x": " lost"}]})
    assert first.read_text() == "old" and [*tmp_path.iterdir()] == [first]
