"""Models that a release wrote must open in every later one. Never write these folders again."""

from pathlib import Path

import pytest

VERSIONS = sorted((Path(__file__).parents[2] / "saved").iterdir())


@pytest.mark.parametrize("version", VERSIONS, ids=lambda folder: folder.name)
def test_each_format_version_runs(cli, version):
    strings = ["aba", "baa", "abb", ""]
    compiled = cli("run", version / "compiled", *strings)  # #a > #b ∧ ∀p. MOD^1_3(p) → Q_a(p)
    trained = cli("run", version / "trained", *strings)  # #a > #b
    assert compiled.stdout.split() == ["true", "false", "false", "false"]
    assert trained.stdout.split() == ["true", "true", "false", "false"]
