import pytest

from fologic import FologicError
from fologic.data.splits import named_shares, part_paths, part_sizes


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("out", "out.test.jsonl"),
        ("out.CSV.xz", "out.test.CSV.xz"),
        ("out.gz", "out.test.jsonl.gz"),
        ("snli_1.0.jsonl", "snli_1.0.test.jsonl"),
        ("v1.2", "v1.2.test.jsonl"),
    ],
)
def test_a_part_is_named_before_the_ending(tmp_path, name, part):
    assert part_paths(tmp_path / name, (9, 1))[1] == tmp_path / part


def test_sizes_add_up():
    assert part_sizes(101, (0.8, 0.1, 0.1)) == [81, 10, 10] and part_sizes(7, ()) == [7]
    with pytest.raises(FologicError, match="too few"):
        part_sizes(3, (8, 1, 1))


@pytest.mark.parametrize("shares", [(1,), (1, 0), (1, float("nan")), (1e308, 1e308), "81"])
def test_bad_shares(shares):
    with pytest.raises(FologicError, match="positive shares"):
        named_shares(shares)
