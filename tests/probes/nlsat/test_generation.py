import json
import subprocess
import sys
from collections import Counter, defaultdict
from itertools import combinations

import pytest

from fologic.probes.nlsat import Recipe, Shape, critical_ratio, generate, parse_english
from fologic.probes.nlsat.words import word_list
from tests.probes.nlsat import oracles

FRAGMENTS = ["grl", "rcl", "ruletaker"]
OPTIONS = [
    {},
    {"sampling": "naive"},
    {"sampling": "easy"},
    {"literals": 2},
    {"literals": 4, "ratio": 11},
    {"pairs": 0.3, "units": 0.1},
    {"nli": True},
]
NLI = {"entailment": "true", "neutral": "unknown", "contradiction": "false"}


def parts(row):
    if "label" in row:
        return row["premise"], row["hypothesis"], NLI[row["label"]]
    theory, _, query = row["context"].partition(" $query$ ")
    return theory, query, row["answer"]


def assert_says_its_clauses(row):
    (text, question, _), meta = parts(row), row["meta"]
    expected = [set(clause) for clause in meta["clauses"]]
    assert list(oracles.read(text, meta["atoms"])) == expected
    atoms, clauses, query = parse_english(f"{text} $query$ {question}" if question else text)

    def theirs(literal):
        return (meta["atoms"].index(atoms[abs(literal) - 1]) + 1) * (1 if literal > 0 else -1)

    assert [{*map(theirs, clause)} for clause in clauses] == expected
    if question:
        assert list(oracles.read(question, meta["atoms"])) == [{meta["query"]}] == [{theirs(query)}]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_rows_say_their_clauses_and_labels_agree_with_truth_tables(fragment, options):
    variables = 10 if fragment == "rcl" else 6
    rows = list(generate(Recipe(fragment=fragment, variables=[variables], **options), 18))
    for row in rows:
        meta, answer = row["meta"], parts(row)[2]
        assert_says_its_clauses(row)
        if fragment == "ruletaker":
            assert answer == oracles.answer_about_one(meta)
        else:
            assert answer == oracles.answer(meta["clauses"], variables, meta.get("query"))
        assert (meta["model"] is None) == (answer == "no")
        if meta["model"]:
            assert sorted(map(abs, meta["model"])) == [*range(1, len(meta["atoms"]) + 1)]
            assert all(set(meta["model"]) & set(clause) for clause in meta["clauses"])
    assert set(Counter(parts(row)[2] for row in rows).values()) in ({9}, {6})


@pytest.mark.parametrize(
    ("fragment", "variables", "ratio"),
    [("grl", 30, 4.5), ("grl", 130, 1), ("rcl", 70, 4.2), ("ruletaker", 70, 1)],
)
def test_large_rows_say_their_clauses_and_carry_statistics(fragment, variables, ratio):
    literals = 3 if ratio > 1 else 2
    recipe = Recipe(fragment=fragment, variables=[variables], ratio=ratio, literals=literals)
    rows = list(generate(recipe, 6))
    for row in rows:
        assert_says_its_clauses(row)
        assert row["meta"]["variables"] == variables
        assert len(set(row["meta"]["atoms"])) == variables * (3 if fragment == "ruletaker" else 1)
    assert sum(row["meta"]["decisions"] for row in rows) > 0


@pytest.mark.parametrize(("variables", "ratio"), [(5, 5.7), (7, 5.3), (8, 5.2), (10, 5), (12, 4.8)])
def test_critical_ratios(variables, ratio):
    assert critical_ratio(Shape("grl", variables)) == pytest.approx(ratio, abs=0.15)


@pytest.mark.parametrize("size", [3, 4, 5, 12, 20])
def test_hard_ruletaker_has_quantified_rules_and_facts_about_three_people(size):
    for row in generate(Recipe(fragment="ruletaker", variables=[size]), 9):
        *sentences, query = row["context"].replace("$query$ ", "").split(". ")
        assert all("someone" in rule or "people" in rule for rule in sentences[:-3])
        names = {fact.split()[0] for fact in sentences[-3:]}
        assert len(names) == 3 and query.split()[0] in names


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_each_answer_has_hard_queries_with_the_same_counts_of_signs(fragment):
    leads = defaultdict(list)
    for row in generate(Recipe(fragment=fragment, variables=[10], nli=True), 60):
        literals, query = [v for c in row["meta"]["clauses"] for v in c], row["meta"]["query"]
        leads[row["label"]].append(literals.count(query) - literals.count(-query))
    assert leads["entailment"] == leads["neutral"] == leads["contradiction"]


def test_atoms_split_into_people_and_nouns():
    shapes = [Shape("rcl", n) for n in (4, 16, 17, 21, 25, 70)]
    assert [(s.people, s.nouns) for s in shapes] == [
        (1, 4),
        (2, 8),
        (1, 17),
        (3, 7),
        (5, 5),
        (7, 10),
    ]


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_hard_problems_of_a_size_are_equally_long(fragment):
    rows = generate(Recipe(fragment=fragment, variables=[10], pairs=0.3, units=0.1), 60)
    widths = {(r["context"].count("."), *sorted(map(len, r["meta"]["clauses"]))) for r in rows}
    assert len(widths) == 1


def test_samplings_draw_where_they_say():
    def factors(sampling):
        rows = generate(Recipe(variables=[10], sampling=sampling), 200)
        return [row["meta"]["ratio"] / 5 for row in rows]

    assert all(0.95 < factor < 1.05 for factor in factors("hard"))
    assert not any(0.55 < factor < 1.45 for factor in factors("easy"))
    assert {int(2 * factor) for factor in factors("naive")} >= {0, 1, 2, 3}


def test_a_seed_fixes_the_rows_and_statistics_do_not_change_them():
    def rows(seed, **options):
        return list(generate(Recipe(variables=[8, 18], ratio=4.8, **options), 12, seed=seed))

    assert rows(1) == rows(1) != rows(2)
    bare = rows(1, statistics=False)
    assert [row["context"] for row in bare] == [row["context"] for row in rows(1)]
    assert not any("conflicts" in row["meta"] for row in bare)


def test_splits_are_balanced_and_share_no_problem(cli, tmp_path):
    # With 3 variables and 2 literals there are only 12 clauses, so repeats would be common.
    options = ["--variables", "3,4", "--literals", 2, "--ratio", 2, "--rows", 200, "--json"]
    result = cli("nlsat", "generate", *options, "--split", "8,1,1", "-o", tmp_path / "a.jsonl")
    assert [file["rows"] for file in json.loads(result.stdout)["files"]] == [160, 20, 20]
    problems = set()
    for name, each in (("train", 40), ("dev", 5), ("test", 5)):
        rows = [*map(json.loads, (tmp_path / f"a.{name}.jsonl").read_text().splitlines())]
        cells = Counter((row["meta"]["variables"], row["answer"]) for row in rows)
        assert [*cells.values()] == [each] * 4
        problems |= {frozenset(map(frozenset, row["meta"]["clauses"])) for row in rows}
    assert len(problems) == 200


def test_queries_can_be_two_way():
    rows = generate(Recipe(fragment="ruletaker", variables=[6], unknown=False), 10)
    assert Counter(row["answer"] for row in rows) == {"true": 5, "false": 5}


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--variables 2", 2, "too few"),
        ("--variables five", 2, "'five' is not a valid integer"),
        ("--variables 8 --literals 9", 2, "2 to 5"),
        ("--variables 8 --pairs 0.8 --units 0.8", 2, "at most 1"),
        ("--variables 8 --ratio nan", 2, "above 0"),
        ("--variables 8 --timeout nan", 2, "positive number of seconds"),
        ("--variables 8 --no-unknown", 2, "needs queries"),
        ("--variables 8 --split 9999,1", 2, "would be empty"),
        ("--variables 8 --split 1", 2, "two or three"),
        ("--variables 9999", 3, "limit"),
        ("--variables 101 --fragment rcl", 3, "words for 100"),
        ("--variables 3", 3, "no new problem"),
        ("--variables 8 --ratio 0.5", 3, "answer is no"),
    ],
)
def test_refusals_leave_the_old_file(cli, tmp_path, options, status, cause):
    (output := tmp_path / "old.jsonl").write_text("old")
    result = cli("nlsat", "generate", *options.split(), "-o", output)
    assert (result.exit_code, output.read_text()) == (status, "old")
    assert cause in result.stderr


@pytest.mark.parametrize("name", ["foods", "kinds", "jobs", "names", "attributes", "animals"])
def test_no_word_is_another_or_its_plural(name):
    for first, second in combinations(sorted(word_list(name)), 2):
        assert second not in (first, f"{first}s", f"{first}es")


def test_generate_and_check_load_no_torch(tmp_path):
    script = """
import sys
from fologic.cli import main
for command in ("generate --variables 5 --rows 4 -o rows.jsonl", "check rows.jsonl"):
    try:
        main(["nlsat", *command.split()])
    except SystemExit as stop:
        assert stop.code == 0
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_standard_output_holds_only_the_rows(cli):
    command = ["nlsat", "generate", "--variables", 5, "--rows", 4, "-o", "-"]
    result = cli(*command, "--json")
    assert ["context" in json.loads(line) for line in result.stdout.splitlines()] == [True] * 4
    assert json.loads(result.stderr)["rows"] == 4
    assert "several files" in cli(*command, "--split", "1,1").stderr
