"""Lines of characters and of words, in bulk, from Python and from `fologic eval --file`."""

import json
import random
import re

import pytest

from fologic import Classifier, evaluate_prefixes, parse, regex
from fologic.batch import evaluate_lines, evaluate_many, lexicon, lines
from fologic.cli import verdicts
from fologic.logic.classifier import LABELS
from fologic.nli.tokens import typed_row_tokens
from tests.generators import random_string

DYCK = "#a = #b and forall p. #q<=p[Q_a(q)] >= #q<=p[Q_b(q)]"


@pytest.mark.parametrize("slot_bits", [1, 18])
def test_a_lexicon_splits_as_python_does(slot_bits, monkeypatch):
    monkeypatch.setattr(lexicon, "_SLOT_BITS", slot_bits)
    monkeypatch.setattr(lexicon, "_PIECE", 50)
    rng, numbers = random.Random(slot_bits), {}
    words = lexicon.Lexicon(lambda word: numbers.setdefault(word, len(numbers)))
    pieces = [*"ab  \t\r\x1c\0\x7f\x85\xa0\u2028é語🙂\ud800", "a" * 7, "a" * 15, "\0" * 16]
    for _ in range(200):
        texts = ["".join(rng.choices(pieces, k=rng.randrange(9))) for _ in range(rng.randrange(20))]
        rows, spelled = words.rows("".join(f"{text}\n" for text in texts)), list(numbers)
        found = [[spelled[index] for index in rows.row(k)] for k in range(rows.height)]
        assert found == [text.split() for text in texts]


def test_lines_of_words():
    text = "dog cat dog\n\n  dog\tdogs \ncat"
    assert evaluate_lines('#"dog" > #"cat"', text, words=True).tolist() == [1, 0, 1, 0]
    assert evaluate_lines("re:(ab)*", "a b\nab\n\n", words=True).tolist() == [1, 0, 1]


@pytest.mark.parametrize("longest", [3, 9, 200])
@pytest.mark.parametrize(
    "pattern",
    [
        "(ab)*",
        "b*(ab*ab*)*",
        "[ab語]*ab語[ab語]*",
        "a{0}",
        "(a|b)*a(a|b){9}",
        "(abcdefghij語)*a?.*",
    ],
)
def test_patterns_agree_with_re(pattern, longest, native):
    rng, named = random.Random(longest), regex(pattern).symbols
    texts = [random_string(rng, rng.choice(["ab", "ab語", "ab\0🙂"]), longest) for _ in range(300)]
    expected = [set(text) <= named and bool(re.fullmatch(pattern, text)) for text in texts]
    assert evaluate_many(regex(pattern), texts).tolist() == expected
    assert evaluate_many(regex(pattern), [*map(list, texts)]).tolist() == expected
    assert evaluate_lines(regex(pattern), "\n".join(texts) + "\n").tolist() == expected


def test_a_pattern_beside_counts(kernel):
    rng, sentence = random.Random(0), regex("a[ab]*") & parse("#a > #b") | regex("b*")
    texts = [random_string(rng, "ab", 8) for _ in range(100)]
    expected = [(t[:1] == "a" and t.count("a") > t.count("b")) or "a" not in t for t in texts]
    assert evaluate_many(sentence, texts).tolist() == expected
    assert evaluate_lines(sentence, "\n".join(texts) + "\n").tolist() == expected


@pytest.fixture
def in_bulk(monkeypatch, native):
    monkeypatch.setattr(verdicts, "_WORTH_IMPORTING_NUMPY", 0)
    monkeypatch.setattr(lines, "_MOST_PADDING", 200)
    verdicts._lines.cache_clear()


@pytest.mark.parametrize("words", [False, True])
@pytest.mark.parametrize("text", [DYCK, "re:(ab)*a?", "exists p. #q<=p[Q_a(q)] > #b", "true"])
def test_the_command_in_bulk(text, words, in_bulk, cli):
    rng, sentence = random.Random(text), parse(text)
    texts = [random_string(rng, "aabb é"[: rng.choice([4, 6])], 12) for _ in range(60)] + [
        "ab" * 150
    ]
    given = "".join(f"{' '.join(t) if words else t}\n" for t in texts)
    each = [evaluate_prefixes(sentence, t.replace(" ", "") if words else t) for t in texts]

    def run(*options):
        return cli("eval", text, "--file", "-", *["--words"] * words, *options, stdin=given).stdout

    assert run() == "".join(f"{json.dumps(row[-1])}\n" for row in each)
    assert run("--prefixes") == "".join(f"{' '.join(map(json.dumps, row))}\n" for row in each)
    assert json.loads(run("--prefixes", "--json"))["verdicts"] == each


@pytest.mark.parametrize(
    ("first", "split"),
    [
        ('#"dog" + #"é" > #"[SEP]" + #","', typed_row_tokens),
        ("#d > #o", str),
        ('re"d.*g"', str),
    ],
)
def test_a_classifier_in_bulk(first, split, in_bulk, cli, tmp_path):
    rng, first, rest = random.Random(0), parse(first), parse("#p[MOD^0_2(p)] > 1")
    classifier = Classifier(first, ~first & rest, ~first & ~rest)
    classifier.save(tmp_path / "t.foc")
    pieces = ["Dog", "dog", "d", " ", ",", "[SEP]", "[sep]", "SEP", "É"]
    texts = ["".join(rng.choices(pieces, k=rng.randrange(6))) for _ in range(300)]
    found = cli("eval", f"@{tmp_path}/t.foc", "--file", "-", stdin="\n".join(texts) + "\n")
    assert found.stdout.split() == [LABELS[classifier.label(split(text))] for text in texts]


def test_a_line_without_one_label_is_named(in_bulk, cli, tmp_path):
    Classifier("#a > 0", "#b > 0", "#a + #b = 0").save(tmp_path / "t.foc")
    found = cli("eval", f"@{tmp_path}/t.foc", "--file", "-", stdin="a\nb\nba\n")
    assert found.exit_code == 2 and "gives 'ba' more than one label" in found.stderr
