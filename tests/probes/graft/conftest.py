import pytest

from fologic.compiler.graft import flip, run, trunk
from tests.tiny_encoders import save_encoder


@pytest.fixture(scope="session")
def roberta(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("roberta"), "roberta")


FAULTS = {
    "no mask": (trunk, "_MASK", 0.0),
    "no fade": (run, "_FADE", 0.5),
    "no parity": (flip, "counting", lambda size: 0 * run.tensor(range(size))),
    "a term of tanh": (flip, "TANH_TERMS", (*flip.TANH_TERMS[:3], (1, 1, 0))),
    "wrong positions": (run, "first_position", lambda config: 1),
    "NaN": (run, "enough_precision", lambda feed: run.stack(0)),
}


@pytest.fixture(params=FAULTS)
def fault(request, monkeypatch):
    monkeypatch.setattr(*FAULTS[request.param])
    return request.param
