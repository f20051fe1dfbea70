import gzip

import pytest

from fologic import FologicError
from fologic.data.files import read_text, replacing, writing


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), writing(path) as file:
        file.write("new")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_a_folder_keeps_the_files_that_are_not_ours(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with replacing(tmp_path) as scratch:
        scratch.mkdir()
        (scratch / "config").write_text("new")
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {"notes": "mine", "config": "new"}


def test_gzip_follows_the_name(tmp_path):
    with writing(tmp_path / "a.gz") as file:
        file.write("é\n")
    assert gzip.decompress((tmp_path / "a.gz").read_bytes()) == "é\n".encode()
    assert read_text(tmp_path / "a.gz") == "é\n"


@pytest.mark.parametrize(("name", "cause"), [("a", "UTF-8"), ("a.gz", "gzip")])
def test_unreadable_files_name_the_cause(tmp_path, name, cause):
    (tmp_path / name).write_bytes(b"\xff\xfe")
    with pytest.raises(FologicError, match=cause):
        read_text(tmp_path / name)


def test_a_dash_is_standard_output(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with writing("-") as file:
        file.write("text")
    with pytest.raises(FologicError, match="standard output"), replacing("-"):
        pass
    assert capsys.readouterr().out == "text" and not list(tmp_path.iterdir())


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    path = tmp_path / "private"
    path.touch(0o600)
    before = path.stat().st_mode
    with writing(path) as file:
        file.write("new")
    assert path.stat().st_mode == before
