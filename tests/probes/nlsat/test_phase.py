import json

import pytest

from fologic.probes.nlsat import Recipe, Shape, critical_ratio, phase_curve


@pytest.mark.parametrize("shape", [Shape("rcl", 21), Shape("grl", 10, pairs=0.5)], ids=str)
def test_half_are_satisfiable_at_the_critical_ratio(shape):
    critical = critical_ratio(shape)
    low, middle, high = phase_curve(shape, ratios=[1, critical, 12], samples=150)["points"]
    assert low["satisfiable"] > 0.95 and high["satisfiable"] < 0.05
    assert middle["satisfiable"] == pytest.approx(0.5, abs=0.13)
    assert middle["mean_conflicts"] > low["mean_conflicts"]


def test_command(cli, tmp_path, monkeypatch):
    # Measuring the ratio of all 17 sizes in the slides would take most of the time.
    timeouts = set()
    monkeypatch.setattr(Recipe, "centre", lambda recipe, shape: timeouts.add(recipe.timeout) or 4.5)
    options = ["nlsat", "phase", "--variables", "5,8", "--samples", 3, "--timeout", 90]
    report = json.loads(cli(*options, "--slides", 4, "--plot", tmp_path / "a.png", "--json").stdout)
    assert [curve["variables"] for curve in report["curves"]] == [5, 8]
    assert timeouts == {90}
    assert report["slides"][2]["published"]["mean_conflicts"] == 3.4
    assert (
        report["slides"][4]["ours"]["mean_conflicts"]
        > report["slides"][0]["ours"]["mean_conflicts"]
    )
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "8 variables: the critical ratio is 5." in cli(*options, "--slides", 0).stdout
