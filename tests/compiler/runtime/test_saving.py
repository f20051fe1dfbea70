"""Models that a release wrote must open in every later one. Never write those folders again."""

import hashlib
import json
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from fologic import FologicError
from fologic.compiler.models import load

SAVED = Path(__file__).parents[2] / "saved"


def rewrite(folder, **changes):
    """Change a model's config, and give it a valid checksum again."""
    config = json.loads((folder / "config.json").read_text()) | changes
    for key in ("sha256", *["tokenizer", "compiled_sha256", "exact"] * (config["version"] == 1)):
        config.pop(key, None)
    whole = (folder / "model.safetensors").read_bytes() + json.dumps(
        config, sort_keys=True
    ).encode()
    config["sha256"] = hashlib.sha256(whole).hexdigest()
    (folder / "config.json").write_text(json.dumps(config))


@pytest.mark.parametrize("version", sorted(SAVED.iterdir()), ids=lambda folder: folder.name)
def test_each_format_version_runs(cli, version):
    strings = ["aba", "baa", "abb", ""]
    compiled = cli("run", version / "compiled", *strings)  # #a > #b ∧ ∀p. MOD^1_3(p) → Q_a(p)
    trained = cli("run", version / "trained", *strings)  # #a > #b
    assert compiled.stdout.split() == ["true", "false", "false", "false"]
    assert trained.stdout.split() == ["true", "true", "false", "false"]
    assert compiled.stderr == trained.stderr == ""


@pytest.mark.parametrize("version", sorted(SAVED.iterdir()), ids=lambda folder: folder.name)
def test_each_format_version_keeps_its_tokens(cli, version):
    words = cli("run", version / "compiled-words", "it is not", "It is Not", "knot")  # #"not" > 0
    assert words.stdout.split() == ["true", "false", "false"]
    rows = [f"A dog runs. [SEP] {text}" for text in ("It moves.", "Nothing.", "Perhaps.")]
    for name in ("compiled-nli", "trained-nli"):
        verdicts = cli("run", version / name, *rows).stdout.split()
        assert verdicts == ["entailment", "contradiction", "neutral"]


def test_a_causal_model_runs(cli):
    """It is of Dyck-1 with no aaa."""
    result = cli("run", SAVED / "2/compiled-causal", "aabbab", "aaabbb", "ba", "--prefixes")
    assert (result.stderr, result.stdout.splitlines()) == (
        "",
        ["true false false false true false true", "true" + " false" * 6, "true false false"],
    )


@pytest.mark.parametrize("changes", [{"offsets": []}, {"offsets": [[0], [0]]}, {"causal": False}])
def test_offsets_that_suit_no_layer(cli, tmp_path, changes):
    folder = shutil.copytree(SAVED / "2/compiled-causal", tmp_path / "model")
    rewrite(folder, **changes)
    result = cli("run", folder, "a")
    assert result.exit_code == 2 and "offsets" in result.stderr


def test_only_version_2_vouches_for_its_weights():
    assert [load(SAVED / version / "compiled").exact for version in "12"] == [None, True]


@pytest.mark.parametrize("version", "12")
@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("compiled", {"layers": 10**9}, "layers"),
        ("compiled", {"layers": 3}, "Missing key"),
        ("compiled", {"layers": "2"}, "layers"),
        ("compiled", {"positions": 10**15}, "positions"),
        ("compiled", {"counting_layer": 2}, "counting layer"),
        ("compiled", {"max_length": None}, "max_length"),
        ("compiled", {"alphabet": ["a", "a"]}, "size mismatch"),
        ("compiled", {"layer": []}, "layer"),
        ("compiled", {"version": [1]}, "format version [1]"),
        ("trained", {"shape": {"layers": 10**9}}, "layers"),
        ("trained", {"shape": {"depth": 1}}, "depth"),
        ("trained", {"alphabet": ["a"]}, "size mismatch"),
    ],
)
def test_an_absurd_config_with_a_valid_checksum(cli, tmp_path, version, name, changes, cause):
    folder = shutil.copytree(SAVED / version / name, tmp_path / name)
    rewrite(folder, **changes)
    result = cli("run", folder, "a")
    assert result.exit_code == 2 and cause in result.stderr and str(folder) in result.stderr


@pytest.mark.parametrize(
    "files",
    [
        {"config.json": '{"model_type": "bert"}'},
        {"config.json": '{"kind": "compiled", "version": 1}', "model.safetensors": "theirs"},
        {"config.json": (SAVED / "1/trained/config.json").read_text(), "model.safetensors": "x"},
        {"model.safetensors": "theirs"},
    ],
)
def test_the_model_of_someone_else_is_kept(cli, tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    # The work itself would fail with another cause, so the refusal comes before it.
    for command in (["compile", "#a > #b", "--dtype", "float16"], ["train", "absent.jsonl"]):
        result = cli(*command, "-o", tmp_path)
        assert result.exit_code == 2 and "would be replaced" in result.stderr
    with pytest.raises(FologicError, match="would be replaced"):
        load(SAVED / "1/trained").save(tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_a_failed_write_of_weights_keeps_the_old_model(tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))

    folder = shutil.copytree(SAVED / "1/trained", tmp_path / "model")
    command = [sys.executable, "-Bm", "fologic", "compile", "#a < #b", "-o", folder]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit_files)
    assert result.returncode == 2 and "Traceback" not in result.stderr
    assert "model.safetensors" in result.stderr and "File too large" in result.stderr
    assert load(folder).accepts(["a"]) and len(list(folder.iterdir())) == 2
