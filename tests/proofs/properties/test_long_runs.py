"""Ranks and checkpoints, neither of which may change a result."""

import json
import random
from functools import partial

import pytest
import torch

from fologic import FologicError
from fologic.compiler.runtime import ranks
from fologic.proofs import check_exhaustive, check_random
from fologic.proofs.properties import rounds
from fologic.proofs.properties.checkpoint import Checkpoint
from fologic.proofs.properties.enumeration import Enumeration
from tests.launching import torchrun

RUNS = {
    "exhaustive": partial(check_exhaustive, width=6),
    "random": partial(check_random, trials=12, engine="kernels"),
    "failing": partial(check_exhaustive, width=6, fault="parity"),
}


def outcome(report):
    return {key: report[key] for key in report.keys() - {"seconds", "ranks", "resumed", "mode"}}


def stop_after(saves, run, path, monkeypatch):
    save, left = Checkpoint.save, iter(range(saves - 1))

    def save_then_stop(*arguments):
        save(*arguments)
        if next(left, None) is None:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "save", save_then_stop)
        patch.setattr(rounds, "_MOST_GROWTH", 3)
        run(checkpoint=path)


@pytest.mark.parametrize("run", RUNS.values(), ids=RUNS)
def test_a_stopped_run_goes_on_to_the_same_result(run, tmp_path, monkeypatch):
    stop_after(2, run, tmp_path / "c.json", monkeypatch)
    report = run(checkpoint=tmp_path / "c.json")
    assert 0 < report.resumed < report.cases
    assert outcome(report.as_json()) == outcome(run().as_json())
    assert run(checkpoint=tmp_path / "c.json").holds == report.holds


def test_no_string_is_checked_twice(tmp_path, monkeypatch):
    stop_after(5, RUNS["exhaustive"], tmp_path / "c.json", monkeypatch)
    scan, seen = Enumeration.scan, []
    monkeypatch.setattr(Enumeration, "scan", lambda self, n: seen.extend(n) or scan(self, n))
    report = RUNS["exhaustive"](checkpoint=tmp_path / "c.json")
    assert seen == list(range(report.resumed, report.cases))


def test_a_checkpoint_serves_more_trials_but_no_other_run(tmp_path):
    run = partial(check_random, engine="kernels", checkpoint=tmp_path / "c.json")
    run(trials=2)
    assert run(trials=3).resumed == 2
    with pytest.raises(FologicError, match="at case 3, but this run has 2"):
        run(trials=2)
    for options in ({"seed": 1}, {"padded": True}, {"fault": "flip"}, {"prefixes": ["not"]}):
        with pytest.raises(FologicError, match="other options"):
            run(trials=3, **options)


def test_a_damaged_checkpoint_is_refused_and_left_alone(tmp_path):
    path, rng = tmp_path / "c.json", random.Random(0)
    checkpoint = Checkpoint(path, "job")
    checkpoint.save(1234, [1234, 56, 7, 8, 9])
    good, refused = path.read_bytes(), 0
    damaged = [b"", b"[]", b"3", b'{"premise": "a"}', b"[" * 100_000]
    for _ in range(300):
        place = rng.randrange(len(good))
        patch = bytes(rng.choices(b'019"[]{}-.e \xff', k=rng.randint(0, 2)))
        damaged.append(good[:place] + patch + good[place + rng.randint(0, 2) :])
    for text in damaged:
        path.write_bytes(text)
        try:
            assert checkpoint.load() == (1234, [1234, 56, 7, 8, 9])
        except FologicError:
            refused += 1
        assert path.read_bytes() == text
    assert refused > 200


def test_a_checkpoint_never_replaces_another_file(cli, tmp_path):
    path = tmp_path / "notes.json"
    checkpoint = Checkpoint(path, "job")
    assert checkpoint.load() is None
    path.write_text('{"mine": 1}')
    with pytest.raises(FologicError, match="not a checkpoint"):
        checkpoint.save(1, [1, 0, 1, 0, 0])
    for name in (path, tmp_path, "-"):
        result = cli("theorem", "--exhaustive", "--width", 3, "--checkpoint", name)
        assert result.exit_code == 2 and not result.stdout
    assert path.read_text() == '{"mine": 1}'


def test_two_ranks_finish_what_one_process_began(tmp_path, monkeypatch):
    path = tmp_path / "c.json"
    stop_after(3, RUNS["exhaustive"], path, monkeypatch)
    result = torchrun(2, "theorem", "--exhaustive", "--width", 6, "--checkpoint", path, "--json")
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert report["ranks"] == 2 and report["resumed"]
    assert outcome(report) == outcome(RUNS["exhaustive"](device="cpu").as_json())


def test_two_ranks_report_the_failure_that_one_process_finds():
    options = ["--random", 50, "--engine", "kernels", "--fault", "shift", "--seed", 1]
    result = torchrun(2, "theorem", *options, "--json")
    alone = check_random(trials=50, engine="kernels", fault="shift", seed=1, device="cpu")
    assert alone.cases == 2  # so it is the second rank that fails
    assert result.returncode == 1 and outcome(json.loads(result.stdout)) == outcome(alone.as_json())


@pytest.fixture
def second_rank(monkeypatch):
    variables = {"TORCHELASTIC_RUN_ID": "run", "RANK": "5", "LOCAL_RANK": "1", "WORLD_SIZE": "8"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


def test_each_rank_takes_its_own_gpu(second_rank, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    found = [str(ranks.own_device(name)) for name in (None, "cuda", "cuda:0", "cpu")]
    assert found == ["cuda:1", "cuda:1", "cuda:0", "cpu"]


def test_a_data_set_is_not_checked_once_on_every_rank(second_rank, cli):
    result = cli("theorem")
    assert result.exit_code == 2 and "torchrun splits only" in result.stderr
