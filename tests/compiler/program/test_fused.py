"""What the Triton kernels read, and that they compile for real cards.

To compile more: `python -m tests.compiler.program.test_fused FIRST_SEED LAST_SEED`.
"""

import os
import random
import subprocess
import sys

import numpy as np
import pytest
import torch

from fologic import Classifier, count, parse
from fologic.batch.plan import plan_of, prefix_plan_of
from fologic.compiler import Alphabet
from fologic.compiler.negation import Construction, KernelEngine
from fologic.compiler.program.runner import Runner
from tests.generators import random_ordered, random_sentence

pytest.importorskip("triton")

CPU = torch.device("cpu")
WORDS = [f"w{index}" for index in range(300)]
WITH_MOD = parse("#p[MOD^0_2(p) and Q_a(p)] > #p[MOD^1_3(p) and Q_b(p)]")
LINEAR = count({word: index * 7 % 300 - 150 for index, word in enumerate(WORDS)}) > 0
WITH_ORDER = parse("forall p. #q<=p[Q_a(q-3)] >= #q<=p[Q_b(q)]")
CASES = [(WITH_MOD, "abcd"), (LINEAR, WORDS), (WITH_ORDER, "abcd")]

interpreted = pytest.mark.skipif(not os.getenv("TRITON_INTERPRET"), reason="needs the interpreter")


@pytest.fixture
def reads(monkeypatch):
    """The address of each byte that kernels load. Each must be in one of their buffers."""
    from triton.runtime import interpreter

    found, buffers = [], []
    load, call = (
        interpreter.InterpreterBuilder.create_masked_load,
        interpreter.GridExecutor.__call__,
    )

    def launch(self, *arguments, **options):
        storages = [a.untyped_storage() for a in arguments if isinstance(a, torch.Tensor)]
        buffers[:] = [(s.data_ptr(), s.data_ptr() + s.nbytes()) for s in storages]
        return call(self, *arguments, **options)

    def guarded(self, pointers, mask, *more, **options):
        size = pointers.get_element_ty().primitive_bitwidth // 8 or 1
        firsts = pointers.data[mask.data.astype(bool)].astype(np.int64)
        addresses = (firsts[:, None] + np.arange(size)).ravel()
        assert np.any([(a <= addresses) & (addresses < b) for a, b in buffers], 0).all()
        found.extend(addresses.tolist())
        return load(self, pointers, mask, *more, **options)

    monkeypatch.setattr(interpreter.GridExecutor, "__call__", launch)
    monkeypatch.setattr(interpreter.InterpreterBuilder, "create_masked_load", guarded)
    return found


@interpreted
@pytest.mark.parametrize(("sentence", "symbols"), CASES, ids=["planes", "lookups", "order"])
def test_nothing_is_read_outside_a_buffer(sentence, symbols, reads):
    rng, runner = random.Random(0), Runner(plan_of([sentence], Alphabet(symbols)), CPU, fused=True)
    for _ in range(25):
        dtype = rng.choice([torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64])
        shape = rng.choice([1, 3, 129]), rng.choice([1, 7, 16, 49, 100])
        strides = rng.choice([0, 1, shape[1], shape[1] + 3]), rng.choice([1, 1, 1, 0, 5])
        offset = rng.randrange(20)
        size = offset + 1 + sum((n - 1) * stride for n, stride in zip(shape, strides, strict=True))
        junk = torch.tensor([rng.choice([0, 1, 2, -1, 300, 2**31, -(2**63)]) for _ in range(size)])
        lengths = torch.tensor(rng.choices([shape[1], 1, 0, -1, 2**32 + 1, 999], k=shape[0]))
        tokens = junk.to(dtype).as_strided(shape, strides, offset)
        runner(tokens, rng.choice([None, lengths]))
    unaligned = torch.from_numpy(np.zeros(200, np.uint8)[3:150]).view(3, 49)
    assert runner(unaligned, None)[:, 0].tolist() == [sentence.decide([symbols[0]] * 49)] * 3


@interpreted
@pytest.mark.parametrize("shape", [(64, 64), (1, 140_001)])
def test_each_token_is_read_once(shape, reads):
    tokens = torch.zeros(shape, dtype=torch.uint8)
    Runner(plan_of([WITH_MOD], Alphabet("abcd")), CPU, fused=True)(tokens, None, pytest.fail)
    places = np.array(reads) - tokens.data_ptr()
    assert sorted(places[(places >= 0) & (places < tokens.numel())]) == [*range(tokens.numel())]


@interpreted
def test_rows_far_apart_have_64_bit_offsets(tmp_path):
    with open(path := tmp_path / "sparse", "wb") as file:
        file.truncate(size := 2**32 + 100)
    flat = torch.from_numpy(np.memmap(path, np.uint8, "r+", shape=size))
    for strides in [(2**31 - 7, 1), (1, 2**31 - 7)]:
        tokens = flat.as_strided((3, 3), strides)
        tokens.copy_(torch.tensor([[1, 0, 1], [0, 1, 1], [1, 1, 1]]))
        for text in ("#a > 0", "exists p. Q_a(p-1)"):
            runner = Runner(plan_of([parse(text)], Alphabet("ab")), CPU, fused=True)
            assert runner(tokens, None)[:, 0].tolist() == [True, True, False]


@interpreted
@pytest.mark.parametrize(("offsets", "is_fused"), [(126, True), (127, False)])
def test_a_program_with_many_operands_is_left_to_torch(offsets, is_fused):
    sentence = parse("exists p. " + " and ".join(f"Q_a(p-{k + 1})" for k in range(offsets)))
    runner = Runner(plan_of([sentence], Alphabet("ab")), CPU, fused=True)
    assert (runner.fused is not None) == is_fused
    tokens = torch.zeros((2, offsets + 2), dtype=torch.uint8)
    tokens[0, 0] = tokens[1, 1] = 1
    assert runner(tokens, None)[:, 0].tolist() == [True, False]


def test_the_source_holds_no_text_of_the_user():
    from fologic.compiler.program.kernel_source import render

    sentence = parse('exists hostile. Q_"hostile()"(hostile-1) and #"hostile" > 1')
    runner = Runner(plan_of([sentence], Alphabet.of(None, sentence)), CPU, fused=True)
    variant = runner.fused.launch(torch.zeros((2, 2), dtype=torch.uint8), None, True).variant
    assert "hostile" not in render(runner.plan, variant).text


def test_kernels_compile_for_sm_80_and_sm_90(tmp_path):
    environment = os.environ | {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "tests.compiler.program.test_fused"]
    subprocess.run(command, env=environment, check=True)


def compile_the_usual():
    from benchmarks.no_card import count_instructions, stand_in
    from fologic.compiler.negation.fused import FusedStages

    class Fused(KernelEngine):
        def target(self):
            return FusedStages

    classifier = Classifier(parse("#a > #b"), parse("#a = #b"), parse("#a < #b"))
    for architecture, width, separator in [(80, 100, "s"), (90, 49, None)]:
        for (sentence, symbols), dtype in zip(CASES, ["uint8", "int32", "int64"], strict=True):
            plan, dtype = plan_of([sentence], Alphabet(symbols)), getattr(torch, dtype)
            found = count_instructions(plan, dtype, width, architecture, checked=True)
            assert found.widest_load == 128 and found.launches == 1
            assert found.a_token <= 5 or sentence is not WITH_MOD
        engine = Fused(classifier, Construction(["nm"], width, separator), "abs", device="cpu")
        with stand_in(architecture) as card:
            engine(*engine.alphabet.encode(["asnmb"] * 40))
        assert card.launches == 4  # and one for T, which here runs on the CPU


def compile_at_random(seed):
    from benchmarks.no_card import stand_in

    rng, alphabet = random.Random(seed), Alphabet("abc")
    sentence = rng.choice([random_sentence, random_ordered])(rng)
    if rng.random() < 0.3:
        sentence &= count("a") * 2 ** rng.choice([26, 31, 40, 70]) > count("b") + 2**31
    plan = rng.random() < 0.3 and prefix_plan_of([sentence], alphabet)
    runner = Runner(plan or plan_of([sentence], alphabet), CPU, fused=True)
    dtype = rng.choice([torch.uint8, torch.uint8, torch.int8, torch.int16, torch.int64])
    tokens = torch.zeros(
        rng.choice([(1, 1), (7, 49), (32, 64), (3, 999), (1, 150_001)]), dtype=dtype
    )
    tokens = tokens.T if rng.random() < 0.2 else tokens
    lengths = rng.choice([None, torch.zeros(len(tokens), dtype=torch.int64)])
    if runner.fused and runner.plan.bits(tokens.shape[1]) <= 64 + 64 * (not runner.plan.has_order):
        with stand_in(rng.choice([80, 90])) as card:
            runner.fused(tokens, lengths, rng.random() < 0.5)
        assert card.launches == 1, seed


if __name__ == "__main__":
    if not sys.argv[1:]:
        compile_the_usual()
    for seed in range(*map(int, sys.argv[1:] or [6])):
        compile_at_random(seed)
        print("compiled", seed, flush=True)
