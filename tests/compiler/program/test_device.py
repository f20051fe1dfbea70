"""Torch operations on the meta device, where a stray tensor or a read of a value is an error."""

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from fologic import all_of, any_of, count, parse
from fologic.batch.plan import plan_of, prefix_plan_of
from fologic.compiler import Alphabet, compile_formula
from fologic.compiler.program.runner import Runner

META = torch.device("meta")
WORDS = [f"w{index}" for index in range(300)]
SENTENCES = {
    "counts": parse('#"w0" > #p[MOD^0_3(p) and not Q_"w1"(p)]'),
    "lookups": count({word: index - 150 for index, word in enumerate(WORDS)}) > 0,
    "layers": all_of(any_of(count(w) > k for w in WORDS[k::30]) for k in range(30)),
    "order": parse('exists p=last. #q<=p[Q_"w0"(q-2)] > 1'),
}
# Each has a CUDA kernel for integers, and none waits for the device.
ALLOWED = """
    to_copy add arange bitwise_and bitwise_or bitwise_xor cat clamp clone constant_pad_nd copy
    cumsum empty eq fill gather ge gt index_add index_select le lt masked_fill mul new_empty
    new_full new_ones new_zeros remainder rshift scatter_add sub sum where unsafe_view zeros
"""


class Record(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.launches, self.uploaded, self.largest = [], 0, 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        if not function.is_view:
            self.launches.append(function.overloadpacket.__name__.strip("_"))
            self.largest = max(self.largest, result.nbytes)
        if function is torch.ops.aten._to_copy.default and args[0].is_cpu and result.is_meta:
            self.uploaded += args[0].nbytes
        return result


def batch(rows, width, device="meta"):
    tokens = torch.zeros((rows, width), dtype=torch.int16, device=device)
    return tokens, torch.zeros(rows, dtype=torch.int64, device=device)


@pytest.mark.parametrize("name", SENTENCES)
def test_few_launches_of_safe_operations(name):
    runner = Runner(plan_of([SENTENCES[name]], Alphabet(WORDS)), META)
    tokens, lengths = batch(1000, 150)
    runner(tokens, lengths)
    with Record() as record:
        verdicts = runner(tokens, lengths)
    assert (verdicts.shape, verdicts.dtype, verdicts.is_meta) == ((1000, 1), torch.bool, True)
    assert set(record.launches) <= set(ALLOWED.split())
    assert len(record.launches) < 50
    assert record.uploaded == 0


def test_a_program_moves_with_to():
    program = compile_formula(SENTENCES["counts"], WORDS, device="cpu").to("meta")
    assert program(*batch(7, 9)).is_meta and program.accepts([["w0"]]).is_meta


def test_prefixes_have_their_shape():
    runner = Runner(prefix_plan_of([SENTENCES["order"]], Alphabet(WORDS)), META)
    assert runner(*batch(7, 9)).shape == (7, 9, 1)


@pytest.mark.parametrize("name", SENTENCES)
@pytest.mark.parametrize("shape", [(3000, 150), (1, 500_000)])
def test_blocks_fit_the_memory_and_tokens_move_once(name, shape):
    runner = Runner(plan_of([SENTENCES[name]], Alphabet(WORDS)), META, memory=2**21)
    tokens, lengths = batch(*shape, "cpu")
    runner(tokens, lengths)
    with Record() as record:
        runner(tokens, lengths)
    assert record.largest <= runner.memory // 2
    assert record.uploaded == tokens.nbytes + lengths.nbytes
