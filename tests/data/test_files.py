import bz2
import gzip
import io
import lzma
import os
import signal
import zipfile

import pytest

from fologic import FologicError
from fologic.data.files import read_text, reading, replacing, text_encoding, writing
from fologic.data.guard import FolderKind, declare_output, protecting
from fologic.data.writers import write_row_files

NOTEBOOK = FolderKind("a notebook", ["cover"], lambda path: read_text(path / "cover") == "ours")


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), writing(path) as file:
        file.write("new")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def save(folder, *names):
    with replacing(folder, NOTEBOOK) as scratch:
        scratch.mkdir()
        for name in names:
            (scratch / name).write_text("ours")


def test_a_folder_keeps_the_files_that_are_not_ours(tmp_path):
    (tmp_path / "notes").write_text("mine")
    save(tmp_path, "cover")
    save(tmp_path, "cover")
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {"notes": "mine", "cover": "ours"}


@pytest.mark.parametrize("theirs", ["cover", "page"])
def test_a_folder_replaces_only_what_is_ours(tmp_path, theirs):
    (tmp_path / theirs).write_text("mine")
    with pytest.raises(FologicError, match="not a notebook that fologic wrote"):
        save(tmp_path, "cover", "page")
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {theirs: "mine"}


def test_the_library_protects_inputs(tmp_path):
    save(tmp_path / "book", "cover")
    with protecting(tmp_path / "book"):
        with pytest.raises(FologicError, match="is the input"):
            save(tmp_path / "book", "cover")
        with pytest.raises(FologicError, match="part of"), writing(tmp_path / "book" / "cover"):
            pass
        declare_output(tmp_path / "book" / "next")
        for _ in range(2):  # what is new inside an input may be written, and written again
            save(tmp_path / "book" / "next", "cover")
            with writing(tmp_path / "book" / "sentence.foc"):
                pass


@pytest.mark.parametrize(("ending", "module"), [("gz", gzip), ("BZ2", bz2), ("xz", lzma)])
def test_compression_follows_the_name(tmp_path, ending, module):
    path = tmp_path / f"a.{ending}"
    with writing(path) as file:
        file.write("é\n")
    assert module.decompress(path.read_bytes()) == "é\n".encode()
    assert read_text(path) == "é\n"
    for damaged in path.read_bytes()[:-5], b"plain text, and no archive":
        path.write_bytes(damaged)
        with pytest.raises(FologicError, match=f"not a whole {module.__name__} file"):
            read_text(path)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("line", [1, 2, 5000])
def test_a_decoding_error_names_its_line(tmp_path, end, line):
    path = tmp_path / "a"
    path.write_bytes((f"tea{end}" * (line - 1) + f"café{end}" * 3000).encode("cp1252"))
    with pytest.raises(FologicError, match=f"line {line}: .*--encoding"), reading(path) as file:
        list(file)
    with text_encoding("cp1252"), reading(path) as file:
        assert list(file)[line - 1] == "café\n"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_wide_text_is_refused_unless_its_encoding_is_given(tmp_path, encoding):
    (path := tmp_path / "a").write_text("ab\n", encoding=encoding)
    with pytest.raises(FologicError, match=r"line 1: .*utf-16"):
        read_text(path)
    with text_encoding(encoding):
        assert read_text(path) == "ab\n"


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


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(
    "write",
    [
        lambda folder: save(folder, "cover", "page"),
        lambda folder: write_row_files({folder / name: [{"a": 1}] for name in ("cover", "page")}),
    ],
    ids=["folder", "split"],
)
def test_a_signal_waits_until_every_file_is_in_place(tmp_path, monkeypatch, write, number):
    def replace(source, target, move=os.replace):
        move(source, target)
        if target.parent == tmp_path:
            os.kill(os.getpid(), number)

    monkeypatch.setattr(os, "replace", replace)
    usual = signal.signal(number, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            write(tmp_path)
        assert signal.getsignal(number) is signal.default_int_handler
    finally:
        signal.signal(number, usual)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cover", "page"]


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize(("name", "pack"), [("a.txt", bytes), ("a.txt.gz", gzip.compress)])
def test_a_late_fault_has_its_line_whether_or_not_the_file_is_read_again(tmp_path, name, pack, end):
    (path := tmp_path / name).write_bytes(pack((b"ab" + end) * 500_000 + (b"\xe9" + end) * 9_000))
    with pytest.raises(FologicError, match="line 500001:"), reading(path) as file:
        list(file)


def zipped(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("rows.csv", content)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("pack", "advice"),
    [(gzip.compress, ".gz"), (bz2.compress, ".bz2"), (lzma.compress, ".xz"), (zipped, "unpack")],
)
def test_a_packed_file_is_not_blamed_on_its_encoding(tmp_path, pack, advice):
    (path := tmp_path / "rows.csv").write_bytes(pack(b"string,label\na,1\n"))
    with pytest.raises(FologicError, match=f"is not text, but .*{advice}"):
        read_text(path)
