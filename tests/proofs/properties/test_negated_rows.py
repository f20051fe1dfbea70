import random

import numpy as np
import pytest
import torch

from fologic.nli.records import Row
from fologic.nli.tokens import tokenize
from fologic.proofs.properties.negated_rows import NegatedRows

PREFIXES = [["not"], ["it", "is", "false", ","]]


@pytest.mark.parametrize("separator", ["[SEP]", "END", "a", None])
@pytest.mark.parametrize(("size", "depth"), [(1, 2), (40, 0), (1200, 3)])
def test_rows_are_packed_and_negated_as_lists_would_be(separator, size, depth, device):
    rng, words = random.Random(size), ["A", "b.", "é", "not", "It is false,", "it is", "END", ""]

    def text():
        return " ".join(rng.choices(words, k=rng.randrange(4)))

    given = [Row(text(), text(), rng.choice([0, 1, 2, None]) if k else 0, k) for k in range(size)]
    rows = NegatedRows(given, PREFIXES, separator=separator, depth=depth, seed=0)
    kept = [row for row in given if row.label is not None]
    premises = [tokenize(row.premise) + [separator] * bool(separator) for row in kept]
    hypotheses = [tokenize(row.hypothesis) for row in kept]
    assert (rows.skipped, rows.lines.tolist()) == (size - len(kept), [row.line for row in kept])
    assert rows.labels.tolist() == [row.label for row in kept]
    assert rows.already_negated.tolist() == [
        any(hypothesis[: len(prefix)] == prefix for prefix in PREFIXES) for hypothesis in hypotheses
    ]
    pairs = set(zip(map(tuple, premises), rows.premises.tolist(), strict=True))
    assert len(pairs) == len({p for p, _ in pairs}) == len({digest for _, digest in pairs})

    for block in rows.blocks(np.ones(len(kept), bool), 3000):
        for level, (tokens, lengths) in enumerate(rows.batches(block, torch.device(device))):
            for row, found, length in zip(block, tokens.tolist(), lengths.tolist(), strict=True):
                spelled = [rows.corpus.alphabet.symbols[token] for token in found[:length]]
                run = spelled[len(premises[row]) : length - len(hypotheses[row])]
                assert spelled == premises[row] + run + hypotheses[row] == rows.tokens(row, level)
                assert run.count("not") + run.count("false") == level
