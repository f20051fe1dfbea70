import math

import pytest
import torch

from fologic.batch import costed, lookups, planes
from fologic.compiler.program.runner import Runner
from fologic.compiler.runtime.tokens import as_batch


@pytest.fixture(params=["planes", "lookups", "histogram"])
def kernel(request, monkeypatch):
    """Makes plans use one kernel wherever it applies, whatever it costs."""
    loser = lookups.Lookups if request.param == "planes" else planes.Planes
    monkeypatch.setattr(loser, "cost", property(lambda _: math.inf, lambda *_: None), raising=False)
    if request.param == "histogram":
        for module in (lookups, costed):
            monkeypatch.setattr(module, "MOST_PACKED_SYMBOLS", 0)
    return request.param


@pytest.fixture
def both_paths(device):
    """A program's verdicts, after checking that the path for GPUs gives the same."""

    def run(program, tokens, lengths=None, *, memory=None):
        verdicts = program.to(device)(tokens, lengths)
        runner = Runner(program.plan, program.device)
        assert torch.equal(runner(*as_batch(tokens, lengths), memory=memory).squeeze(1), verdicts)
        return verdicts.tolist()

    return run
