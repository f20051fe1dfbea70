import math

import pytest
import torch

from fologic.batch import costed, lookups, planes
from fologic.batch.plan import plan_of
from fologic.compiler.program.runner import MEMORY, Runner
from fologic.compiler.runtime.tokens import as_batch
from fologic.logic.classifier import as_sentences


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
        plan = plan_of(as_sentences(program.sentence), program.alphabet)
        runner = Runner(plan, program.device, memory=memory or MEMORY)
        assert torch.equal(runner(*as_batch(tokens, lengths)).squeeze(1), verdicts)
        return verdicts.tolist()

    return run
