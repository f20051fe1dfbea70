"""Many strings without torch, from Python and from `fologic eval --file`."""

import json
import random
import subprocess
import sys

import pytest

from fologic import FologicError, parse
from fologic.batch import evaluate_lines, evaluate_many
from fologic.batch.engine import Engine
from fologic.logic.alphabet import Alphabet
from tests.generators import random_sentence, random_string


@pytest.mark.parametrize("others", ["c \t\r\0\x0b", "é語🙂\u2028"])
def test_lines_and_lists_agree_with_evaluate(others, kernel):
    rng = random.Random(others + kernel)
    for _ in range(15):
        sentence = random_sentence(rng)
        lines = [random_string(rng, "aabb" + others, 90) for _ in range(rng.choice([1, 3, 40]))]
        expected = [*map(sentence.decide, lines)]
        assert evaluate_lines(sentence, "\n".join(lines) + "\n").tolist() == expected
        assert evaluate_many(sentence, iter(lines)).tolist() == expected
        assert evaluate_many(sentence, [*map(list, lines)]).tolist() == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("", []), ("\n", [True]), ("a", [False]), ("\n\na\n\nb", [True, True, False, True, False])],
)
def test_a_newline_is_no_part_of_its_line(text, expected):
    assert evaluate_lines(parse("#p[true] = 0"), text).tolist() == expected


def test_a_large_file(cli, tmp_path):
    rng, text = random.Random(0), '#"é" + #p[MOD^0_2(p) and Q_a(p)] > #b'
    lines = [random_string(rng, "abé", 150) for _ in range(100)] * 200
    path = tmp_path / "lines.txt"
    path.write_text("\r\n".join([*lines, "b"]), encoding="utf-8-sig", newline="")
    expected = [*map(parse(text).decide, ["é", *lines, "b"])]
    assert cli("eval", text, "é", "--file", path).stdout.split() == [*map(json.dumps, expected)]
    assert (
        json.loads(cli("eval", text, "é", "--file", path, "--json").stdout)["verdicts"] == expected
    )


def test_torch_is_not_imported():
    check = "import sys, fologic.batch; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize("alphabet", ["ab\0", "a\nb", "aÿb", "b語a🙂\ud800", None])
def test_text_is_read_as_it_is(alphabet, native):
    rng, sentence = random.Random(0), parse("#p[Q_a(p) and MOD^1_2(p)] > #p[not Q_{a, b}(p)]")
    engine = Engine([sentence], Alphabet.of(alphabet, sentence))
    for symbols in ("ab", alphabet or "ab\0é\u0161"):  # the low byte of U+0161 is that of a
        for longest in (5, 400):
            strings = [random_string(rng, "aa" + symbols, longest) for _ in range(30)]
            assert engine.run_strings(strings)[:, 0].tolist() == [*map(sentence.decide, strings)]


@pytest.mark.parametrize("stray", ["\0", "b", "é", "\u0161"])
@pytest.mark.parametrize("alphabet", ["ac", "ac語", ["word"]])
def test_a_character_outside_the_alphabet_is_named(stray, alphabet, native):
    with pytest.raises(FologicError, match=r"row 2 has .* at position 1"):
        Engine([parse("#a > 0")], Alphabet(alphabet)).run_strings(["", "", stray])
