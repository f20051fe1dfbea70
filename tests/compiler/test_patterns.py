import re
from functools import partial

import pytest

from fologic import FologicError, regex
from fologic.batch import evaluate_lines, evaluate_many
from fologic.compiler import compile_formula, to_transformer
from tests.generators import all_strings

PARITY = "(b*ab*a)*b*"


@pytest.mark.parametrize("text", ["(ab)*", "a*b*", "[ab]*b", PARITY])
def test_batches(text):
    strings = all_strings("abc", 5)
    expected = [bool(re.fullmatch(text, string)) for string in strings]
    assert evaluate_many(regex(text), strings).tolist() == expected
    assert evaluate_lines(regex(text), "\n".join(strings)).tolist() == expected


@pytest.mark.parametrize("compiled", [compile_formula, partial(to_transformer, max_length=8)])
def test_compiling(compiled):
    strings = all_strings("ab", 5)
    for text in ["(ab)*", "a*b*", ".*b"]:
        verdicts = compiled(regex(text), "ab").accepts(strings)
        assert list(map(bool, verdicts)) == [bool(re.fullmatch(text, s)) for s in strings]
    with pytest.raises(FologicError, match="neither"):
        compiled(regex(PARITY))


def test_the_command(cli, tmp_path):
    assert cli("compile", "re:a*b*", "-o", tmp_path / "model").exit_code == 0
    assert cli("run", tmp_path / "model", "aab", "aba").stdout.split() == ["true", "false"]
