import shutil

import pytest

from fologic.proofs.lean.project import Project


@pytest.fixture(scope="session")
def project():
    if shutil.which("lake") is None:
        pytest.skip("no Lean")
    with Project.copied() as copy:
        yield copy


@pytest.fixture(scope="session")
def ask(project):
    with project.questions() as asking:
        yield asking
