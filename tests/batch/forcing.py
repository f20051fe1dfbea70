"""Fixtures that make every job take one way, whatever its size."""

import pytest

from fologic import batch
from fologic.batch import engine, groups, running, stepper


def force(monkeypatch, way):
    batch.engine_for.cache_clear()
    monkeypatch.setattr(running, "_CALL", 10**30 if "native" in way else -(10**30))
    monkeypatch.setattr(stepper, "_PATIENCE", -1 if "native" in way else 10**30)
    monkeypatch.setattr(engine, "_FEW_STRINGS", 0)
    if "lookups" in way or "histogram" in way:
        monkeypatch.setattr(running, "_MOST_TALLIES", 0)
    if "histogram" in way:
        monkeypatch.setattr(groups, "_FEW_BINS", 0)


@pytest.fixture(
    params=["arrays", "native", "lookups", "native lookups", "histogram", "native histogram"]
)
def kernel(request, monkeypatch):
    force(monkeypatch, request.param)
    return request.param


@pytest.fixture(params=["arrays", "native"])
def native(request, monkeypatch):
    force(monkeypatch, request.param)
    return request.param == "native"
