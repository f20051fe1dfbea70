"""How far a model's channels are from the values of their labels."""

import torch

from fologic import reference
from fologic.compiler.transformer import residual_stream
from fologic.compiler.transformer.model import significand_bits
from fologic.logic.parser import parse_open
from fologic.logic.syntax import Formula


def allowed_error(model):
    """What the bound promises in the model's dtype: 1/4 if it has no bit to spare."""
    return 2.0 ** (model.bits - significand_bits(model.dtype)) / 4


def assert_margins(model, string):
    """Every channel is as near a whole number as the bound says. Returns the snapshots."""
    snapshots = residual_stream(model, string)
    for snapshot in snapshots:
        assert (snapshot.values - snapshot.values.round()).abs().max() <= allowed_error(model)
    return snapshots


def assert_labels(model, string):
    """Each channel holds what the reference evaluator makes of its label."""
    for snapshot in assert_margins(model, string):
        totals = snapshot.values.round().long().sum(1).tolist()
        for channel, total in zip(snapshot.channels, totals, strict=True):
            node = parse_open(f"{model.definitions}\n{channel.label}")
            if isinstance(node, Formula):
                assert total == reference.evaluate(node, string), channel
            else:
                assert reference.evaluate(node.equals(total), string), channel


def assert_logits(model, logits, lengths, expected):
    """Each logit is an odd number of units, to within the bound, and has the right sign."""
    logits = logits.detach().cpu().double().reshape(len(expected), -1)
    units = logits * (torch.as_tensor(lengths).cpu()[:, None] + 1) / (model.max_length + 1)
    odd = 2 * (units / 2).floor() + 1
    assert (units - odd).abs().max() <= allowed_error(model)
    assert (logits > 0).squeeze(1).tolist() == expected
