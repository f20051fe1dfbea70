import pytest

import fologic
from fologic.compiler import to_transformer
from fologic.compiler.transformer import plot_stream
from fologic.nli.records import Row
from fologic.proofs import check_theorem

formatters = pytest.importorskip("IPython.core.formatters")


def audited():
    return fologic.audit(lambda strings: [True] * len(strings), "#a > 0", "ab", max_length=3).plot()


def checked():
    return check_theorem([Row(f"p {n}", "h", n % 3) for n in range(9)], depth=1).plot()


def stream():
    symbol = r"$\nonsense$"
    return plot_stream(to_transformer(fologic.count(symbol) > 0, max_length=2), [symbol])


@pytest.mark.parametrize("draw", [audited, checked, stream])
def test_a_notebook_shows_a_figure_that_has_no_path(draw, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    figure = draw()
    shown, _ = formatters.DisplayFormatter().format(figure)
    assert shown["image/png"].startswith(b"\x89PNG") and figure.axes
    assert not any(tmp_path.iterdir())
