"""The module, the alphabet and their errors."""

import copy
import pickle

import numpy as np
import pytest
import torch

from fologic import Classifier, FologicError, parse
from fologic.compiler import Alphabet, compile_formula

MAJORITY = parse("#a > #b")


def test_an_open_alphabet_has_one_index_for_the_rest(device):
    program = compile_formula(parse('#"the" > #b + #p[not Q_"the"(p)] / 2'), device=device)
    assert (program.alphabet.symbols, len(program.alphabet)) == (("b", "the"), 3)
    strings = [["the", "the", "cat"], ["the", "cat", "sat"], "the", []]
    assert program.accepts(strings).tolist() == [True, False, False, False]
    assert program([[1, 1, 2], [1, 2, 2]]).tolist() == [True, False]


def test_a_classifier_shares_its_counts():
    program = compile_formula(Classifier(*map(parse, ["#a > #b", "#a = #b", "#a < #b"])), "abc")
    assert program.accepts(["a", "", "b"]).tolist() == torch.eye(3).bool().tolist()
    assert len(program.plan.outcomes) == 2


def test_casts_copies_and_pickles_change_nothing(device):
    program = compile_formula(parse("#a = 70001"), "ab", device=device)
    tokens = torch.zeros((3, 70002), dtype=torch.int64)
    program(tokens)
    for other in (program.half(), copy.deepcopy(program), pickle.loads(pickle.dumps(program))):
        assert other(tokens, [70000, 70001, 70002]).tolist() == [False, True, False]
    assert not program.state_dict()


@pytest.mark.parametrize("token", [3, -1, 2**40])
@pytest.mark.parametrize(("rows", "width"), [(1, 9), (500, 64), (3, 2_200_000)])
def test_a_bad_token_is_named_unless_it_is_padding(token, rows, width, device):
    program = compile_formula(MAJORITY, "abc", device=device)
    tokens = torch.zeros((rows, width), dtype=torch.int64, device=device)
    tokens[-1, -2] = token
    message = f"row {rows - 1} has token {token} at position {width - 1},"
    for lengths in (None, torch.arange(width - rows, width).clamp(min=1)):
        with pytest.raises(FologicError, match=message):
            program(tokens, lengths)
    assert program(tokens, torch.arange(width - rows, width).clamp(min=2) - 1).all()


def test_unchecked_bad_input_leaves_other_rows_alone(kernel, device):
    program = compile_formula(MAJORITY, "abc", device=device)
    tokens = torch.tensor([[0, 0, 1], [-(2**40), 99, 0], [0, 0, 0], [0, 0, 0], [1, 0, 0]] * 9)
    verdicts = program(tokens, [3, 3, -7, 2**62, 2] * 9, check=False)
    assert verdicts[::5].all() and not verdicts[4::5].any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[0, 1], [0, 1]], [2, 3]), "row 1 has length 3, but lengths run from 0 to 2"),
        (([[0, 1]], [-1]), "row 0 has length -1"),
        (([[0, 1]], [1, 1]), r"lengths have shape \[2\], but must be \[1\]"),
        (([[0, 1]], [1.0]), "lengths must be integers"),
        (([0, 1],), r"must be \[batch, length\]"),
        (([[0.0, 1.0]],), "tokens must be integers"),
        ((["ab"],), "for strings use accepts"),
        ((np.array([[0], [2**63]], np.uint64),), "row 1 has token"),
    ],
)
def test_bad_tensors(arguments, message, device):
    with pytest.raises(FologicError, match=message):
        compile_formula(MAJORITY, "ab", device=device)(*arguments)


@pytest.mark.parametrize(
    ("strings", "message"),
    [
        (["ab", "", "bca"], "row 2 has 'c' at position 2, which is not in the alphabet"),
        (["ab"] * 20_000 + ["é"], "row 20000 has 'é' at position 1"),
        ([["a"], ["b", "ab"]], "row 1 has 'ab' at position 2"),
        (["a", None], "row 1 is neither"),
        ([["a"], [0, 1]], "row 1 is neither"),
        ([b"ab"], "row 0 is neither"),
        (torch.tensor([0, 1]), "row 0 is neither"),
        ("ab", "expected a list of strings"),
    ],
)
def test_bad_strings(strings, message):
    with pytest.raises(FologicError, match=message):
        compile_formula(MAJORITY, "ab").accepts(strings)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3, "ab"), "expected a formula"),
        ((MAJORITY, ""), "no symbols"),
        ((MAJORITY, [0, 1]), "a symbol is a str"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(FologicError, match=message):
        compile_formula(*arguments)


@pytest.mark.parametrize("size", [3, 255, 256, 40_000])
def test_encoding_round_trips(size):
    alphabet = Alphabet([*map(chr, range(size)), "🙂", "\ud800"][::-1])
    strings = ["\0\2\0", "", "🙂\ud800" + chr(size - 1) + "\0"]
    tokens, lengths = alphabet.encode(strings)
    assert [
        "".join(alphabet.decode(r[:n])) for r, n in zip(tokens, lengths, strict=True)
    ] == strings
    assert alphabet.encode(strings[:1])[0].tolist() == tokens[:1, :3].tolist()
