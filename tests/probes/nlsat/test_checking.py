import bz2
import csv
import json
import lzma
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from fologic.data.files import reading
from fologic.errors import FologicError, LimitError
from fologic.probes.nlsat import Recipe, answer_of, check_file, generate, parse_english
from fologic.probes.nlsat.dimacs import read_dimacs
from tests.probes.nlsat import oracles

SATLIB = "c a comment\n\np cnf 3  4 \n 1 -2 3 0\n-1\n2 0 -3 0\n2 3 0\n%\n0\n\n"


def dimacs(path):
    with reading(path) as lines:
        return read_dimacs(lines, path)


def said(text):
    atoms, clauses, _ = parse_english(text)
    return [" | ".join("-" * (v < 0) + atoms[abs(v) - 1] for v in clause) for clause in clauses]


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("If apple and no pineapple then not nougat.", ["-apple | pineapple | -nougat"]),
        ("IF ICE CREAM,\r\n THEN  figs. There is no fig", ["-ice cream | fig", "-fig"]),
        ("No spy is an owl. Al is a spy.", ["-al is a spy | -al is an owl", "al is a spy"]),
        ("Every spy who is not a cook is not a vet.",
         ["-someone is a spy | someone is a cook | -someone is a vet"]),
        ("Nobody is a spy. Al is not a vet or a spy. Jo is a vet.",
         ["-al is a spy", "-jo is a spy", "-al is a vet | al is a spy", "jo is a vet"]),
        ("Al is red, big and not wet.", ["al is red", "al is big", "-al is wet"]),
        ("All red, big things are not wet. The old owl is red.",
         ["-the old owl is red | -the old owl is big | -the old owl is wet", "the old owl is red"]),
        ("If someone watches the owl and they do not carry the owl then they watch the owl.",
         ["-the owl watches the owl | the owl carries the owl | the owl watches the owl"]),
        ("If something is red and not big then it does not chase the owl.",
         ["-the owl is red | the owl is big | -the owl chases the owl"]),
    ],
)  # fmt: skip
def test_sentences(text, clauses):
    assert said(text) == clauses


@pytest.mark.parametrize(
    "sentence",
    [
        "If apple or pear then fig",
        "If apple then pear and fig",
        "If apple then maybe pear",
        "If no no apple then pear",
        "If apple then",
        "Some cook is a spy",
        "Every cook is a spy or a vet",
        "Al is a cook and a spy",
        "Someone is red",
        "It is red",
        "If it is red then it is big",
        "If someone is red and something is big then it is wet",
        "If the owl is red then something is big",
        "If the owl is red then the owl is big or wet",
        "Most red things are big",
        "Red",
    ],
)
def test_sentences_outside_the_fragments_are_named(sentence):
    for opening in ("", "There is fig. ", "Al is a spy. ", "Al is red. "):
        with pytest.raises(FologicError, match=f"outside .*'{sentence}'"):
            parse_english(f"{opening}{sentence}.")


@pytest.mark.parametrize(
    ("query", "classical", "chained"),
    [
        ("Al is big", "true", "true"),
        ("Al is not big?", "false", "false"),
        ("It is false that it is not true that it is false that Al is big.", "false", "false"),
        ("Al is wet.", "false", "unknown"),
        ("Jo is big.", "unknown", "unknown"),
    ],
)
def test_queries(query, classical, chained):
    theory = parse_english(
        f"Al is red. Red people are big. Wet people are not red. $query$ {query}"
    )
    assert (answer_of(theory), answer_of(theory, chaining=True)) == (classical, chained)


@pytest.mark.parametrize("query", ["", "Red people are big", "Al is big and red", "Al is big. Hm"])
def test_a_query_is_one_fact(query):
    with pytest.raises(FologicError, match="query is not a single fact"):
        parse_english(f"Al is red. $query$ {query}")


def test_grounding_is_bounded():
    with pytest.raises(LimitError, match="ground clauses"):
        parse_english("".join(f"P{n} is a spy. No spy is a vet. " for n in range(1001)))


def write_rows(path, rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def test_each_kind_of_wrong_row_is_reported(cli, tmp_path):
    rows = list(generate(Recipe(fragment="ruletaker", variables=[6], unknown=False), 6))
    assert cli("nlsat", "check", write_rows(tmp_path / "a.jsonl", rows)).exit_code == 0
    rows[0]["answer"] = "unknown"
    rows[1]["meta"]["clauses"].append([1])
    rows[2]["meta"]["model"] = [-v for v in rows[2]["meta"]["clauses"][0]]
    rows[3]["meta"]["query"] *= -1
    rows[4]["meta"]["atoms"][0] = "the moon is cheese"
    result = cli("nlsat", "check", write_rows(tmp_path / "a.jsonl", rows), "--json")
    faults = json.loads(result.stdout)["files"][0]["faults"]
    assert result.exit_code == 1 and [fault["row"] for fault in faults] == [1, 2, 3, 4, 5]
    for fault, cause in zip(
        faults, ["not unknown", "clauses", "model", "query", "atoms"], strict=True
    ):
        assert cause in fault["cause"]


def test_a_table_gives_what_json_does(tmp_path):
    rows = list(generate(Recipe(fragment="rcl", variables=[10]), 4))
    with open(tmp_path / "a.csv", "w", newline="", encoding="utf-8-sig") as file:
        cells = [[r["context"].upper(), r["answer"].upper(), json.dumps(r["meta"])] for r in rows]
        csv.writer(file, delimiter=";").writerows([["Context", "Answer", "Meta"], *cells])
    report = check_file(tmp_path / "a.csv")
    assert (report["answers"], report["wrong"], report["unlabelled"]) == ({"yes": 2, "no": 2}, 0, 0)


def test_multiple_choice_rows_are_chained(tmp_path):
    row = {
        "context": "Al is red. Wet people are not red.",
        "question": "Is this true, false, or unknown? Al is wet.",
        "options": ["A) True", "B) False", "C) Unknown"],
        "answer": "C",
    }
    (path := tmp_path / "a.json").write_text(json.dumps([row], indent=2))
    assert (check_file(path)["wrong"], check_file(path, logic="classical")["wrong"]) == (0, 1)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "If fig then pie.\n\nAl is red.", "line 3: sentence 2 is outside the grl"),
        ("a.txt", " \n", "no sentences"),
        (
            "a.jsonl",
            '{"context": "Al is red."}\n{"context": "Al is red. Hm."}',
            "row 2: sentence 2",
        ),
        ("a.jsonl", '{"context": "Al is red.", "answer": "perhaps"}', "row 1: unknown answer"),
        ("a.jsonl", '{"context": 3}', "not text"),
        ("a.jsonl", '{"context": "Al is red.", "meta": {"atoms": 1, "clauses": 2}}', "meta needs"),
        ("a.json", "[]", "no rows"),
        ("a.cnf", "c nothing\n", "no line p cnf"),
        ("a.cnf", "1 2 0\n", "line 1: expected p cnf"),
        ("a.cnf", "p cnf 2 1\n1 3 0\n", "line 2: expected a literal from -2 to 2"),
        ("a.cnf", "p cnf 2 2\n1 2 0\n", "header says 2"),
    ],
)
def test_bad_files(cli, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    result = cli("nlsat", "check", tmp_path / name)
    assert result.exit_code == 2 and cause in result.stderr


def test_satlib_files_and_their_names(cli, tmp_path):
    for name, status in (("uf3-01.cnf", 0), ("uuf3-01.cnf", 1), ("mine.cnf", 0)):
        (path := tmp_path / name).write_text(SATLIB)
        assert dimacs(path) == (3, [(1, -2, 3), (-1, 2), (-3,), (2, 3)])
        assert cli("nlsat", "check", path).exit_code == status
    path.write_text("p cnf 999999999 2\n-999999999 7 0\n0\n")
    assert dimacs(path) == (2, [(-2, 1), ()])
    assert check_file(path)["answers"] == {"no": 1}


@pytest.mark.parametrize("fragment", ["grl", "rcl", "ruletaker"])
def test_rendered_dimacs_is_the_same_problem(cli, tmp_path, fragment):
    (tmp_path / "a.cnf").write_text(SATLIB)
    english = cli("nlsat", "check", tmp_path / "a.cnf", "--render", fragment).stdout
    assert parse_english(english).clauses == [(1, -2, 3), (-1, 2), (-3,), (2, 3)]


def mutated(text, random, extras):
    words = text.split(" ")
    for _ in range(random.randint(1, 3)):
        place = random.randrange(len(words) + 1)
        words[place : place + random.randint(0, 1)] = random.choices(
            words + extras, k=random.randint(0, 2)
        )
    return " ".join(words)


def test_fuzzed_english_is_solved_or_refused():
    random, outcomes = Random(0), Counter()
    extras = [
        "",
        ".",
        ",",
        "?",
        "\n",
        "\0",
        "é",
        "İ",
        "\ud800",
        "*",
        "-",
        "$query$",
        "it",
        "someone",
    ]
    texts = [
        "If fig and no pie then ham. There is no ham.",
        "Every spy who is not a vet is a cook. Al is either a spy or not a cook.",
        "If someone is red and not big then they see the owl. $query$ The owl is red.",
    ]
    for _ in range(4000):
        try:
            atoms, clauses, _ = parse_english(mutated(random.choice(texts), random, extras))
        except FologicError:
            outcomes["refused"] += 1
        else:
            outcomes["solved"] += 1
            assert answer_of((atoms, clauses, None)) == oracles.answer(clauses, len(atoms))
            assert not any({"no", "not", "or", "if", "*"} & set(atom.split()) for atom in atoms)
    assert min(outcomes.values()) > 100 and len(outcomes) == 2


def test_fuzzed_dimacs_is_solved_or_refused(tmp_path):
    random, outcomes = Random(0), Counter()
    extras = ["", "\n", "\r\n", "%", "p", "-", "-0", "+1", "1.5", "٣", "9" * 5000, "\0", "99999999"]
    for _ in range(1000):
        (path := tmp_path / "a.cnf").write_text(mutated(SATLIB, random, extras), encoding="utf-8")
        try:
            [answer] = check_file(path)["answers"]
        except FologicError:
            outcomes["refused"] += 1
        else:
            outcomes["solved"] += 1
            variables, clauses = dimacs(path)
            assert answer == oracles.answer(clauses, variables)
    assert min(outcomes.values()) > 50 and len(outcomes) == 2


def test_fuzzed_rows_are_checked_or_refused(tmp_path):
    random, outcomes = Random(0), Counter()
    [row] = generate(Recipe(fragment="ruletaker", variables=[5]), 1)
    junk = [
        None,
        0,
        1.5,
        float("inf"),
        True,
        "",
        "x",
        [],
        [[]],
        [None],
        [[[1]]],
        ["A) x"],
        {"a": 1},
    ]
    for _ in range(400):
        broken = json.loads(json.dumps(row))
        part = random.choice([broken, broken["meta"]])
        part[random.choice([*part, "question", "options", "hypothesis"])] = random.choice(junk)
        try:
            outcomes[check_file(write_rows(tmp_path / "a.jsonl", [broken]))["wrong"]] += 1
        except FologicError:
            outcomes["refused"] += 1
    assert set(outcomes) == {0, 1, "refused"}


@pytest.mark.parametrize(
    "text", ["People are red", "Blicks are glorps", "Cats do not see the owl", "Cats kiss the owl"]
)
def test_a_plural_is_not_a_name(text):
    with pytest.raises(FologicError, match="outside"):
        parse_english(f"{text}. Al is not red.")


def test_ruletaker_layouts(tmp_path):
    assert check_file("tests/cases/files/ruletaker_nested.jsonl")["answers"] == {
        "true": 1,
        "false": 1,
    }
    asked = {"Al is big.": True, "Al is wet.": False, "Al is not wet.": True, "Al is shy.": False}
    row = {
        "context": "If Al is not big then Al is shy. Al is red. If Al is not wet then Al is big.",
        "questions": [{"text": text, "label": label} for text, label in asked.items()],
    }
    report = check_file(write_rows(tmp_path / "a.jsonl", [row]))
    assert (report["rows"], report["wrong"]) == (4, 0)


def test_compressed_dimacs(cli, tmp_path):
    packed = Path(__file__).parents[2] / "cases" / "files" / "packed.cnf.xz"
    (other := tmp_path / "a.cnf.bz2").write_bytes(
        bz2.compress(lzma.decompress(packed.read_bytes()))
    )
    for path in (packed, other):
        assert cli("nlsat", "check", path).stdout == f"{path}: yes; no answer is stated\n"
    other.write_bytes(other.read_bytes()[:-9])
    result = cli("nlsat", "check", other)
    assert result.exit_code == 2 and str(other) in result.stderr


@pytest.mark.parametrize(
    "text",
    [
        "c a comment\np cnf 1 2\n1 0\n-1 0\n",
        "There is fig.\nThere is no fig.\n",
        '\n{"context": "There is fig. There is no fig."}\n',
        "My problems\nid,context\n1,There is fig. There is no fig.\n",
    ],
)
def test_any_format_may_come_from_a_pipe(cli, text):
    assert cli("nlsat", "check", "-", stdin=text).stdout == "-: no; no answer is stated\n"


def test_dimacs_from_a_pipe_is_rendered_and_solved(cli):
    result = cli("nlsat", "check", "-", "--render", "grl", stdin="p cnf 1 2\n1 0\n-1 0\n")
    assert answer_of(parse_english(result.stdout)) == "no" and "-: no;" in result.stderr
