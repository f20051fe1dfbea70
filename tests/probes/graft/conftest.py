import pytest

from fologic.compiler.graft import back, front, trunk
from tests.tiny_encoders import save_encoder


@pytest.fixture(scope="session")
def roberta(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("roberta"), "roberta")


FAULTS = {
    "no mask": (trunk, "_MASK", 0.0),
    "no fade": (front, "_FADE", 0.5),
    "no parity": (back, "counting", lambda size: 0 * front.tensor(range(size))),
    "a term of tanh": (back, "TANH_TERMS", (*back.TANH_TERMS[:3], (1, 1, 0))),
    "wrong positions": (front, "first_position", lambda config: 1),
    "NaN": (front, "enough_precision", lambda feed: front.stack(0)),
}


@pytest.fixture(params=FAULTS)
def fault(request, monkeypatch):
    monkeypatch.setattr(*FAULTS[request.param])
    return request.param
