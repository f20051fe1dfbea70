import json

import numpy as np
import pytest
import torch

from fologic import parse
from fologic.compiler import to_transformer
from fologic.compiler.transformer import to_onnx
from tests.compiler.transformer.margins import assert_logits
from tests.compiler.transformer.test_files import CLASSIFIER, ORDERED, STRINGS

onnx, onnxruntime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")

FINE = parse("2049#a > 2048#b + 2")  # its weights take 12 bits, and TF32 keeps 11


def run(graph, tokens, lengths):
    given = {"tokens": np.asarray(tokens, np.int64), "lengths": np.asarray(lengths, np.int64)}
    return torch.from_numpy(onnxruntime.InferenceSession(graph).run(None, given)[0])


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    model, path = to_transformer(CLASSIFIER, "ab", max_length=5), tmp_path_factory.mktemp("onnx")
    to_onnx(model, path / "model.onnx")
    return model, path / "model.onnx"


def test_the_graph_is_right(exported):
    model, path = exported
    for strings in (STRINGS, [""], ["abab"]):
        expected = [[sentence.decide(string) for sentence in CLASSIFIER] for string in strings]
        logits = run(path, *model.alphabet.encode(strings))
        assert_logits(model, logits, [*map(len, strings)], expected)
    described = {entry.key: entry.value for entry in onnx.load(path).metadata_props}
    assert json.loads(described["alphabet"]) == ["a", "b"]


@pytest.mark.parametrize(
    ("row", "length"),
    [([0, -1], 2), ([2, 0], 1), ([0, 2**40], 2), ([0, 1], -1), ([0, 1], 3), ([0] * 6, 6)],
)
def test_a_bad_row_gives_nan_and_spares_the_others(exported, row, length):
    model, path = exported
    logits = run(path, [row, [0, *[-7] * (len(row) - 1)]], [length, 1])
    assert logits[0].isnan().all()
    assert_logits(model, logits[1:], [1], [[sentence.decide("a") for sentence in CLASSIFIER]])


@pytest.mark.parametrize("sentence", [ORDERED, CLASSIFIER])
def test_a_causal_graph_also_gives_every_prefix(tmp_path, sentence):
    model = to_transformer(sentence, "ab", max_length=5, causal=True, device="cpu")
    to_onnx(model, tmp_path / "model.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")

    def outputs(tokens, lengths):
        given = {"tokens": np.asarray(tokens, np.int64), "lengths": np.asarray(lengths, np.int64)}
        return [*map(torch.from_numpy, session.run(["logits", "prefixes"], given))]

    for strings in (STRINGS, [""], ["abab"]):
        batch = model.alphabet.encode(strings)
        expected = [model(*batch), model.prefixes(*batch)]
        torch.testing.assert_close(outputs(*batch), expected, equal_nan=True, atol=0.01, rtol=0)
    bad = [[0] * 6, [0] * 6, [0] * 6, [7] * 6], [6, -1, 9, 1]
    assert all(logits.isnan().all() for logits in outputs(*bad))


def with_tf32(graph, tokens, lengths):
    """As ONNX Runtime runs on CUDA: each float32 factor of a matrix product keeps 11 bits."""
    from onnx.reference import ReferenceEvaluator
    from onnx.reference.ops import op_gemm, op_matmul

    def cut(factor):
        if factor.dtype != np.float32:
            return factor
        return ((factor.view(np.uint32) + 0x1000) & 0xFFFFE000).view(np.float32)

    class MatMul(op_matmul.MatMul):
        def _run(self, a, b):
            return super()._run(cut(a), cut(b))

    class Gemm(op_gemm.Gemm_7):
        def _run(self, a, b, *others, **options):
            return super()._run(cut(a), cut(b), *others, **options)

    MatMul.op_domain = Gemm.op_domain = ""
    given = {"tokens": tokens.long().numpy(), "lengths": lengths.numpy()}
    return torch.from_numpy(ReferenceEvaluator(graph, new_ops=[MatMul, Gemm]).run(None, given)[0])


@pytest.mark.filterwarnings("ignore")  # about the exporter's own internals
def test_tf32_changes_nothing(tmp_path):
    model = to_transformer(FINE, "ab", max_length=6, device="cpu")
    strings = ["a" * a + "b" * b for a in range(4) for b in range(4)]
    (tokens, lengths), expected = model.alphabet.encode(strings), [*map(FINE.decide, strings)]
    to_onnx(model, tmp_path / "model.onnx")
    logits = with_tf32(onnx.load(tmp_path / "model.onnx"), tokens, lengths)
    assert logits.dtype == model.dtype == torch.float32
    assert_logits(model, logits, lengths, expected)

    model.forward = model.unchecked  # a graph in float32 does go wrong, so the above could fail
    plain = torch.onnx.export(model, (tokens.long(), lengths), verbose=False).model_proto
    assert (run(plain.SerializeToString(), tokens, lengths) > 0).tolist() == expected
    assert (with_tf32(plain, tokens, lengths) > 0).tolist() != expected


def test_the_graph_and_the_folder_keep_off_each_other(cli, tmp_path):
    cli("compile", "#a > #b", "-o", tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in (tmp_path, *before):
        assert cli("compile", "#a < #b", "-o", tmp_path, "--onnx", path).exit_code == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    new = tmp_path / "new"
    assert cli("compile", "#a < #b", "-o", new, "--onnx", new / "m.onnx").exit_code == 0
    assert cli("run", new, "b").stdout == "true\n" and run(new / "m.onnx", [[1]], [1]) > 0
