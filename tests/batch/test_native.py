"""Native code: where it reads, where it runs, and when it is compiled at all."""

import ctypes
import mmap
import multiprocessing
import platform
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import llvmlite.binding as llvm
import numpy as np
import pytest

from fologic import all_of, count, mod, parse, regex, symbol_at
from fologic.batch import running, stepper
from fologic.batch.engine import Engine
from fologic.batch.groups import groups_of
from fologic.batch.native import automata, lookups, machine, target, vectors
from fologic.batch.native.code import RowLayout
from fologic.batch.patterns import PatternEngine
from fologic.batch.plan import plan_of, prefix_plan_of
from fologic.batch.rows import BadInput, Rows
from fologic.logic.alphabet import Alphabet

ALPHABET = Alphabet(map(chr, range(ord("a"), ord("a") + 100)))
TABLE = {symbol: index * 37 % 101 - 50 for index, symbol in enumerate(ALPHABET.symbols)}
LISTED = ", ".join(f'"{symbol}": {weight}' for symbol, weight in TABLE.items())
SENTENCES = {
    "counts": parse("#p[Q_a(p) and MOD^2_5(p)] > #p[Q_b(p) and MOD^0_71(p)] + #c"),
    "scans": parse("exists p=last. Q_a(p-2) or #q<=p[Q_a(q)] > #r[Q_b(r)]"),
    "gathers": parse(f"forall p. #q<=p[true : {{{LISTED}}}] > -60"),
    "fused look-ups": count(TABLE) > 0,
    "look-ups": count(TABLE) > 3 * count(symbol_at("a") & mod(1, 3)),
    "histogram": all_of(count({symbol: 1}) < 2 + k for k, symbol in enumerate(TABLE)),
    "sparse": parse("#p[Q_a(p) and MOD^2_100(p)] > 0"),
}
each_sentence = pytest.mark.parametrize("sentence", SENTENCES.values(), ids=SENTENCES)


def compiled(sentence):
    return Engine([sentence], ALPHABET, patience=0)


def spelled(rows):
    return [[ALPHABET.symbols[token] for token in rows.row(k)] for k in range(rows.height)]


def agrees(engine, rows, **options):
    expected = [*map(engine.sentences[0].decide, spelled(rows))]
    return engine.run(rows, check=True, **options)[:, 0].tolist() == expected


def some_rows(height, width, seed=0):
    rng = np.random.default_rng(seed)
    return Rows(
        rng.integers(5, size=(height, width), dtype="u1"), rng.integers(width + 1, size=height)
    )


def guarded(values, at_end):
    """A copy that touches a page which no one may read."""
    size = values.nbytes + -values.nbytes % mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, size + 2 * mmap.PAGESIZE), np.uint8)
    for guard in (0, size + mmap.PAGESIZE):
        place = ctypes.c_void_p(memory.ctypes.data + guard)
        assert not ctypes.CDLL(None).mprotect(place, ctypes.c_size_t(mmap.PAGESIZE), 0)
    start = mmap.PAGESIZE + (size - values.nbytes) * at_end
    copy = memory[start : start + values.nbytes].view(values.dtype).reshape(values.shape)
    copy[...] = values
    return copy


@each_sentence
@pytest.mark.parametrize("dtype", ["i1", "i8"])
def test_nothing_outside_a_buffer_is_read(sentence, dtype):
    engine, rng, limits = compiled(sentence), np.random.default_rng(0), np.iinfo(dtype)
    for height, width in ((9, 1), (11, 7), (9, 17), (1, 3), (3, 65), (2, 257), (1, 320), (9, 0)):
        for at_end in (False, True):
            tokens = guarded(rng.integers(5, size=(height, width), dtype=dtype), at_end)
            lengths = guarded(rng.integers(width + 1, size=height), at_end)
            assert agrees(engine, Rows(tokens)) and agrees(engine, Rows(tokens, lengths))
            assert agrees(engine, Rows(tokens[::-1, ::-2], lengths // 2))
            flat = guarded(tokens[np.arange(width) < lengths[:, None]], at_end)
            assert agrees(engine, Rows.end_to_end(flat, lengths))
            tokens[:] = rng.choice([limits.min, -1, 100, 101, limits.max], tokens.shape)
            lengths[:] = rng.choice([-(2**63), -1, width + 1, 2**63 - 1], height)
            assert engine.run(Rows(tokens, lengths)).shape == (height, 1)


def test_an_automaton_reads_nothing_outside_its_buffer(monkeypatch):
    monkeypatch.setattr(stepper, "_PATIENCE", -1)
    engine, rng = PatternEngine(regex("b*(ab*ab*)*"), Alphabet("ab")), np.random.default_rng(0)
    for lengths in ([0, 5, 0], [4], [1, 2, 3, 7]):
        for at_end in (False, True):
            flat = guarded(rng.integers(2, size=sum(lengths), dtype="i1"), at_end)
            rows = Rows.end_to_end(flat, np.array(lengths))
            even = [(rows.row(k) == 0).sum() % 2 == 0 for k in range(rows.height)]
            assert engine.run(rows)[:, 0].tolist() == even
            flat[:] = rng.choice([-128, -1, 2, 127], len(flat))
            assert engine.run(rows).shape == (len(lengths), 1)


@each_sentence
def test_a_bad_token_is_found_at_any_place(sentence):
    engine = compiled(sentence)
    for width in (5, 100, 330):
        for column in {0, width // 2, width - 1}:
            for token in (100, -1, 256):
                tokens = np.zeros((9, width), np.int16)
                tokens[column % 9, column] = token
                with pytest.raises(BadInput):
                    engine.run(Rows(tokens, np.full(9, column + 1)), check=True)
                assert agrees(engine, Rows(tokens, np.full(9, column)))


def test_lengths_must_add_up():
    for lengths in ([2, 2], [5, -2]):
        with pytest.raises(ValueError, match="add up"):
            Rows.end_to_end(np.zeros(3, np.uint8), np.array(lengths))


@each_sentence
def test_rows_longer_than_a_tile(sentence, monkeypatch):
    monkeypatch.setattr(target, "_WIDEST", 1000)
    engine, rows = compiled(sentence), some_rows(3, 20_000)
    flat = np.concatenate([rows.row(k) for k in range(3)])
    assert agrees(engine, rows) and agrees(engine, Rows.end_to_end(flat, rows.lengths))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="these are x86 processors")
@pytest.mark.parametrize("cpu", ["x86-64", "haswell"])
def test_without_wide_vectors(cpu, monkeypatch):
    if cpu == "haswell" and "+avx2" not in machine.HOST.features:
        pytest.skip("no AVX2")
    monkeypatch.setattr(machine, "HOST", machine.Target(machine.HOST.triple, cpu))
    monkeypatch.setattr(target, "_shared", target._shared.__wrapped__)
    for sentence in SENTENCES.values():
        engine = compiled(sentence)
        assert agrees(engine, some_rows(20, 13)) and agrees(engine, some_rows(20, 300))


def test_it_compiles_for_aarch64():
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    arm = machine.Target("aarch64-unknown-linux-gnu", "generic")
    layout = RowLayout(np.dtype("u1"), has_lengths=True, has_starts=False, is_packed=True)
    plans = [plan_of([SENTENCES[name]], ALPHABET) for name in ("counts", "scans", "gathers")]
    plans.append(prefix_plan_of([SENTENCES["counts"]], ALPHABET))
    codes = [vectors.render(plan, layout, n, True, None) for plan in plans for n in (16, 1024)]
    linear = plan_of([SENTENCES["fused look-ups"]], ALPHABET)
    codes.append(vectors.render(linear, layout, 64, True, *groups_of(linear)))
    codes += [lookups.render(layout, 4, 16, 32, False), lookups.render(layout, 1, 32, 64, True)]
    for code in [*codes, automata.render(layout, 4, 3)]:
        assert machine.object_code(code, arm)[18] == 183  # ELF's number for the architecture


@each_sentence
def test_threads_share_the_rows(sentence, monkeypatch):
    monkeypatch.setattr(running, "_WORK_A_THREAD", 1)
    engine, rows = compiled(sentence), some_rows(101, 20)
    assert agrees(engine, rows, threads=3)
    assert np.array_equal(engine.prefixes(rows, threads=3), engine.prefixes(rows))
    rows.tokens[-1, 0], rows.lengths[-1] = 200, 1
    with pytest.raises(BadInput):
        engine.run(rows, check=True, threads=3)


def test_many_callers_share_an_engine():
    engine = compiled(SENTENCES["scans"])
    with ThreadPoolExecutor(4) as pool:
        batches = [some_rows(30, random.Random(k).choice([9, 300]), k) for k in range(40)]
        assert all(pool.map(lambda rows: agrees(engine, rows), batches))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_runs_and_compiles(monkeypatch):
    monkeypatch.setattr(running, "_WORK_A_THREAD", 1)
    engine = compiled(SENTENCES["counts"])
    assert agrees(engine, some_rows(50, 20), threads=2)

    def work():
        sys.exit(not all(agrees(engine, some_rows(50, n), threads=2) for n in (20, 300)))

    child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


_ENDLESS = """
import signal, sys, numpy, fologic
from fologic.batch.engine import Engine
from fologic.batch.rows import Rows
from fologic.logic.alphabet import Alphabet
engine = Engine([fologic.parse(sys.argv[1])], Alphabet(sys.argv[2]))
rows = Rows(numpy.broadcast_to(numpy.uint8(0), (1, 10**13)))
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
try:
    print(flush=True)
    engine.run(rows, check=True)
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.mark.parametrize("name", ["scans", "look-ups", "fused look-ups"])
def test_an_interrupt_ends_hours_of_work(name):
    command = [sys.executable, "-c", _ENDLESS, str(SENTENCES[name]), "".join(ALPHABET.symbols)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == 130
        finally:
            process.kill()


_SMALL = """
import random, sys
from fologic.batch import evaluate_lines, evaluate_many
from tests.generators import random_ordered, random_sentence
for seed in range(30):
    sentence = (random_ordered if seed % 2 else random_sentence)(random.Random(seed))
    evaluate_many(sentence, [list("abc")] * 20), evaluate_lines(sentence, "abc\\n" * 1000)
assert "llvmlite" not in sys.modules
for _ in range(5000):
    evaluate_lines("#a > #b", "abc\\n" * 1000)
assert "llvmlite" in sys.modules
"""


def test_only_work_that_adds_up_loads_llvm():
    subprocess.run([sys.executable, "-c", _SMALL], check=True)


def test_a_huge_circuit_is_never_given_to_llvm(monkeypatch):
    parts = (f"(exists p. #q<=p[Q_a(q)] = #q<=p[Q_b(q)] + {k} or Q_c(p-3))" for k in range(400))
    monkeypatch.delattr(vectors, "render")
    assert agrees(compiled(parse(" and ".join(parts))), some_rows(20, 30))
