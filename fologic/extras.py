"""Optional dependencies."""

from importlib.util import find_spec

from fologic.errors import FologicError


def require(module: str, *, extra: str) -> None:
    """Stop with the install command unless `module` can be imported."""
    if find_spec(module) is None:
        raise FologicError(
            f'this needs {module}: in your clone of fologic, run pip install ".[{extra}]"'
        )
