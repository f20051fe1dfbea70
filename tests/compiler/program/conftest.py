import pytest
import torch

from fologic.compiler.program.runner import MEMORY, Runner
from fologic.compiler.runtime.tokens import as_batch
from tests.batch.forcing import kernel, native

__all__ = ["kernel", "native"]


@pytest.fixture
def both_paths(device):
    """A program's verdicts, after checking that the path for GPUs gives the same."""

    def run(program, tokens, lengths=None, *, memory=None):
        verdicts = program.to(device)(tokens, lengths)
        runner = Runner(program.plan, program.device, memory=memory or MEMORY)
        assert torch.equal(runner(*as_batch(tokens, lengths)).squeeze(1), verdicts)
        return verdicts.tolist()

    return run
