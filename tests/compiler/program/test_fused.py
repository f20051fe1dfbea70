"""The Triton kernel: on a GPU if there is one, and otherwise in Triton's interpreter."""

from importlib.util import find_spec

import pytest
import torch

from fologic import parse
from fologic.compiler import compile_formula
from fologic.compiler.program.runner import Runner


@pytest.mark.skipif(not find_spec("triton"), reason="no Triton")
@pytest.mark.parametrize("kernel", ["planes"], indirect=True)
@pytest.mark.parametrize("shape", [(1, 1), (700, 16), (40, 37), (5, 20_000)])
@pytest.mark.parametrize(
    "text",
    ["#a > #b", "3 #p[MOD^0_2(p) and not Q_a(p)] > 3 #p[MOD^1_3(p)] + #p[Q_b(p) and MOD^1_3(p)]"],
)
def test_the_fused_kernel_agrees(text, shape, kernel):
    device = torch.device("cuda:0" if torch.cuda.is_available() else "cpu")
    program = compile_formula(parse(text), "abcde", device="cpu")
    runner, generator = Runner(program.plan, device, fused=True), torch.Generator().manual_seed(0)
    tokens = torch.randint(5, shape, generator=generator)
    lengths = torch.randint(shape[1] + 1, shape[:1], generator=generator)
    for batch in ((tokens.byte(), None), (tokens, lengths), (tokens.T.contiguous().T, lengths)):
        assert torch.equal(runner(*batch, memory=30_000)[:, 0].cpu(), program(*batch))
