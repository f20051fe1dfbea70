import csv
import gzip
import io
import json
import random

import pytest

from fologic.data.tables import read_records
from fologic.errors import FologicError
from fologic.nli.records import Row, read_rows

WORDS = ("entailment", "neutral", "contradiction")
ROWS = [
    ('"Stop, he said, and left', "n/a", 0),
    ("A café; a | bar.", 'It ended here"', 2),
    ('"Quoted whole."', 'She said "no" twice.', 1),
    ("Nobody agreed.", "NA", None),
]
HEADER = ("premise", "hypothesis", "label")


def read(path):
    return [row[:3] for row in read_rows(path)]


def saved(tmp_path, text, name="rows.txt"):
    path = tmp_path / name
    path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return path


def spelled(labels=WORDS, none="-", rows=ROWS):
    return [(p, h, none if label is None else labels[label]) for p, h, label in rows]


def json_lines(keys, rows):
    return "".join(json.dumps(dict(zip(keys, row, strict=True))) + "\n" for row in rows)


def raw_tsv(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def written(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


LAYOUTS = {
    "snli": json_lines(("sentence1", "sentence2", "gold_label"), spelled()),
    "integers": json_lines(HEADER, spelled(range(3), -1)),
    "floats": json_lines(HEADER, spelled((0.0, 1.0, 2.0), None)),
    "anli": json_lines(("context", "hypothesis", "label"), spelled("enc", "hidden")),
    "blank lines": "\n" + json_lines(HEADER, spelled()).replace("\n", "\r\n\r\n"),
    "array": json.dumps([dict(zip(HEADER, row, strict=True)) for row in spelled()], indent=1),
    "sick": raw_tsv(
        [("sentence_A", "sentence_B", "entailment_judgment"), *spelled([*map(str.upper, WORDS)])]
    ),
    "csv": written([HEADER, *spelled("012", "")]),
    "semicolons": "\ufeff"
    + written([("Premise", "HYPOTHESIS ", "Label"), *spelled()], delimiter=";"),
    "title": "My data, 2nd try\n,,\n" + written([HEADER, ("", "", ""), *spelled()]),
    "pandas tsv": written([HEADER, *spelled()], delimiter="\t"),
    "all quoted": written([HEADER, *spelled()], delimiter="\t", quoting=csv.QUOTE_ALL),
}


@pytest.mark.parametrize("name", ["rows.txt", "rows.txt.gz"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_give_the_same_rows(tmp_path, layout, name):
    assert read(saved(tmp_path, LAYOUTS[layout], name)) == ROWS


@pytest.mark.parametrize("name", ["rows.parquet", "rows.parquet.gz"])
def test_parquet(tmp_path, name):
    import pyarrow
    from pyarrow import parquet

    table = pyarrow.table(dict(zip(HEADER, zip(*spelled(range(3), -1), strict=True), strict=True)))
    with pyarrow.output_stream(str(tmp_path / name)) as stream:
        parquet.write_table(table, stream)
    assert read(tmp_path / name) == ROWS
    with pytest.raises(FologicError, match="as Parquet"):
        read(saved(tmp_path, "premise", name))


def test_glue_takes_the_gold_label_from_the_end_of_a_long_row(tmp_path):
    rows = [
        ("sentence2_parse", "sentence1", "sentence2", "label1", "gold_label"),
        ("(ROOT (S x))", "p", " h ", "neutral", "entailment"),
        ("", "p", "h", *["neutral"] * 5, "contradiction"),
    ]
    expected = [Row("p", "h", 0, 2, "(ROOT (S x))"), Row("p", "h", 2, 3, None)]
    assert [*read_rows(saved(tmp_path, raw_tsv(rows)))] == expected


def test_glue_as_a_spreadsheet_pads_it(tmp_path):
    rows = [
        ("sentence1", "sentence2", "label1", "gold_label", *[""] * 4),
        ("p", "h", "neutral", "entailment", *[""] * 4),
        ("p", "h", *["neutral"] * 5, "contradiction"),
    ]
    assert read(saved(tmp_path, written(rows))) == [("p", "h", 0), ("p", "h", 2)]


def test_glue_with_a_column_added_and_a_line_of_units(tmp_path):
    rows = [
        ("sentence1", "sentence2", "label1", "gold_label", "length"),
        ("", "", "", "", "words"),
        ("p", "h", *["neutral"] * 5, "contradiction", "2"),
    ]
    assert read(saved(tmp_path, raw_tsv(rows))) == [("p", "h", 2)]


def test_keys_may_change_from_row_to_row(tmp_path):
    text = LAYOUTS["snli"] + LAYOUTS["anli"]
    assert read(saved(tmp_path, text)) == ROWS * 2


def random_rows(chance, pieces):
    def text():
        return "".join(chance.choices(pieces, k=chance.randint(0, 3))).strip() or "x"

    return [(text(), text(), chance.randrange(3)) for _ in range(chance.randint(1, 6))]


@pytest.mark.parametrize("separator", "\t,;")
def test_whatever_a_csv_writer_writes_is_read_back(tmp_path, separator):
    chance = random.Random(0)
    for _ in range(300):
        rows = random_rows(chance, ['"', "a", " b", ",", ";", chance.choice(["c\td", "e\nf"])])
        text = written([HEADER, *spelled(rows=rows)], delimiter=separator)
        assert read(saved(tmp_path, text)) == rows, text


def test_unbalanced_quotes_never_join_rows(tmp_path):
    chance = random.Random(0)
    for _ in range(300):
        rows = random_rows(chance, ['"a', 'b" ', " c"])
        text = raw_tsv([HEADER, *spelled(rows=rows)])
        assert read(saved(tmp_path, text)) == rows, text


def test_quoting_is_noticed_far_into_a_file(tmp_path):
    rows = [("p", "h", 0)] * 1000 + [('say "a"', "h", 1)]
    path = saved(tmp_path, written([HEADER, *spelled(rows=rows)], delimiter="\t"))
    assert [*read_rows(path)][-1] == Row('say "a"', "h", 1, 1002)


GOOD = json_lines(HEADER, [("p", "h", 0)])


@pytest.mark.parametrize(
    "text, message",
    [
        ("\n", "is empty"),
        ("premise,label\np,0\n", "row 1: the hypothesis column is missing"),
        ("premise,hypothesis,label,Label\n", "row 1: two columns are named"),
        ("premise,hypothesis,label\n\np,h,maybe\n", "row 3: unknown label 'maybe'"),
        ("premise,hypothesis,label\np,h\n", "row 2: it has 2 cells"),
        ("premise,hypothesis,label\np,h,0,1\n", "row 2: it has 4 cells"),
        ('premise,hypothesis,label\n"p,h,0\np,h,0\n', "row 2: a cell is badly quoted"),
        (GOOD * 300 + '{"premise": "p", "hypothesis": "h"}', "row 301: the label column is miss"),
        (GOOD + json_lines(HEADER, [("p", "h", 3)]), "row 2: unknown label '3'"),
        (GOOD + json_lines(HEADER, [("p", "h", True)]), "row 2: unknown label 'True'"),
        (GOOD + json_lines(HEADER, [("p", None, 0)]), "row 2: the hypothesis is not text"),
        (GOOD + json_lines(HEADER, [("\ud800", "h", 0)]), "row 2: the premise is not text"),
        (GOOD + GOOD[:-3], "line 2, column .*not valid JSON"),
        (GOOD + "[1]", "row 2: expected a JSON object"),
        ("[" * 100_000, "too deep"),
    ],
    ids=lambda value: value[-30:],
)
def test_faults_name_the_file_and_the_row(tmp_path, text, message):
    with pytest.raises(FologicError, match=f"rows.txt.*{message}"):
        read(saved(tmp_path, text))


def test_damaged_files_are_read_or_refused(tmp_path):
    chance = random.Random(0)
    refused = 0
    for _ in range(1000):
        text = list(chance.choice([*LAYOUTS.values()]))
        for _ in range(chance.randint(1, 3)):
            start = chance.randrange(len(text))
            text[start : start + chance.choice([0, 1, 9])] = chance.choice('"\t\n,;{}[]\0\\x ')
        try:
            rows = read(saved(tmp_path, "".join(text)))
        except FologicError:
            refused += 1
        else:
            assert all(type(p) is type(h) is str and n in (0, 1, 2, None) for p, h, n in rows)
    assert 100 < refused < 990


def test_records_of_any_columns(tmp_path):
    columns = {"text": ["context", "theory"], "meta": ["meta"]}
    path = saved(tmp_path, "id;Theory\n1;a\n")
    assert [*read_records(path, columns, optional=["meta"])] == [(2, "a", None)]


def test_wanli(tmp_path):
    row = '{"id": 1, "premise": "p", "hypothesis": "h", "gold": "neutral", "genre": "generated"}'
    assert read(saved(tmp_path, row)) == [("p", "h", 1)]


def test_a_few_rows_of_three_classes_are_told_how_to_say_so(tmp_path):
    path = saved(tmp_path, "premise,hypothesis,label\np,h,0\nq,i,0\n")
    with pytest.raises(FologicError, match=r"only 0,.*--label-names entailment,neutral,contradi"):
        read(path)
    rows = read_rows(path, label_names=["entailment", "neutral", "contradiction"])
    assert [row.label for row in rows] == [0, 0]


def test_scitail_needs_no_header(tmp_path):
    path = saved(tmp_path, '[1] "Ice melts\tIt is wet.\tentails\r\nIce\tFire\tneutral\n')
    assert list(read_rows(path)) == [
        Row('[1] "Ice melts', "It is wet.", 0, 1),
        Row("Ice", "Fire", 1, 2),
    ]


@pytest.mark.parametrize(
    "first", ["17\tA fine film\tneutral", "A b\tC d\t1", "A b\tC d\tc", "7\tA b\tC d\tentails"]
)
def test_other_files_need_a_header(tmp_path, first):
    with pytest.raises(FologicError, match="a file with no header needs one"):
        read(saved(tmp_path, first + "\n"))
