import pytest
import torch

from fologic import FologicError, parse
from fologic.compiler import compile_formula, to_transformer
from fologic.compiler.runtime.devices import pick_device


def test_another_accelerator_takes_work_on_integers(monkeypatch):
    monkeypatch.setattr(torch.mps, "device_count", lambda: 1)
    assert pick_device("mps", only_integers=True) == torch.device("mps")
    with pytest.raises(FologicError, match="torch finds 1 MPS"):
        compile_formula(parse("#a > #b"), device="mps:1")
    with pytest.raises(FologicError, match="mps is not supported here"):
        to_transformer(parse("#a > #b"), "ab", max_length=8, device="mps")
