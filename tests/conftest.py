import os
import shutil

import pytest
from click.testing import CliRunner

from fologic.cli import main

if not shutil.which("nvidia-smi"):  # Triton reads this when it is first imported
    os.environ["TRITON_INTERPRET"] = "1"


@pytest.fixture
def cli():
    """Run a command in this process. The result has `exit_code`, `stdout` and `stderr`."""

    def run(*arguments, stdin=None):
        return CliRunner().invoke(main, [*map(str, arguments)], input=stdin, catch_exceptions=False)

    return run


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    import torch

    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    return request.param
