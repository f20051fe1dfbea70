"""The path for GPUs on the meta device, where a stray tensor or a read of a value is an error."""

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from fologic import all_of, any_of, count, parse
from fologic.compiler import compile_formula
from fologic.compiler.program.runner import Runner

WORDS = [f"w{index}" for index in range(300)]
SENTENCES = {
    "planes": parse('#"w0" > #p[MOD^0_3(p) and not Q_"w1"(p)]'),
    "lookups": count({word: index - 150 for index, word in enumerate(WORDS)}) > 0,
    "layers": all_of(any_of(count(w) > k for w in WORDS[k::30]) for k in range(30)),
}
# Each has a CUDA kernel for integers, and none waits for the device.
ALLOWED = """
    to_copy add arange bitwise_and bitwise_or bitwise_xor clamp clone copy empty eq fill ge gt
    index_add index_select lift_fresh lt masked_fill mul new_empty new_ones new_zeros remainder
    rshift scatter_add sub sum where unsafe_view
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
            assert kwargs["non_blocking"]
            self.uploaded += args[0].nbytes
        return result


def batch(rows, width, device="meta"):
    tokens = torch.zeros((rows, width), dtype=torch.int16, device=device)
    return tokens, torch.zeros(rows, dtype=torch.int64, device=device)


@pytest.mark.parametrize("name", SENTENCES)
def test_few_launches_of_safe_operations(name):
    program = compile_formula(SENTENCES[name], WORDS, device="cpu").to("meta")
    tokens, lengths = batch(1000, 150)
    program(tokens, lengths)
    with Record() as record:
        verdicts = program(tokens, lengths)
    assert (verdicts.shape, verdicts.dtype, verdicts.is_meta) == ((1000,), torch.bool, True)
    assert set(record.launches) <= set(ALLOWED.split())
    assert len(record.launches) < 50
    assert record.uploaded == 0
    assert program.accepts([["w0"]]).is_meta


@pytest.mark.parametrize("name", SENTENCES)
@pytest.mark.parametrize("shape", [(3000, 150), (1, 1_000_000)])
def test_blocks_fit_the_memory_and_tokens_move_once(name, shape):
    runner = Runner(compile_formula(SENTENCES[name], WORDS).plan, torch.device("meta"))
    tokens, lengths = batch(*shape, "cpu")
    memory = 2**20 if name == "planes" else 2**22
    runner(tokens, lengths, memory=memory)
    with Record() as record:
        runner(tokens, lengths, memory=memory)
    assert record.largest <= memory // 2
    assert record.uploaded == tokens.nbytes + lengths.nbytes
