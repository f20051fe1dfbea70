"""How far a model's channels are from the values of their labels."""

from itertools import chain

import torch

from fologic import reference
from fologic.compiler.transformer import residual_stream
from fologic.compiler.transformer.precision import significand_bits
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
        for channel, row in zip(
            snapshot.channels, snapshot.values.round().long().tolist(), strict=True
        ):
            if channel.label == "p²":
                assert row == [p * p for p in range(len(row))]
            elif model.causal:
                for p in range(1, len(row)):
                    assert _holds(model, channel.label, row[p], string[:p]), (channel, p)
            else:
                assert _holds(model, channel.label, sum(row), string), channel


def _holds(model, label, value, string):
    if isinstance(parse_open(f"{model.definitions}\n{label}"), Formula):
        label = f"if({label}, 1, 0)"
    claim = f"{'exists p=last.' * model.causal} {label} = {value}"
    return reference.evaluate(f"{model.definitions}\n{claim}", string)


def assert_prefixes(model, strings, expected):
    """Both paths give each prefix its logit, and NaN past the end."""
    lengths = torch.tensor([*map(len, strings)])
    places = torch.arange(lengths.max() + 1).expand(len(strings), -1)
    inside = places <= lengths[:, None]
    for stock in (True, False):
        logits = model.prefix_logits(strings, stock=stock).cpu()
        assert logits.shape[:2] == inside.shape and logits[~inside].isnan().all()
        assert_logits(model, logits[inside], places[inside], [*chain(*expected)])


def assert_logits(model, logits, lengths, expected):
    """Each logit is an odd number of units, to within the bound, and has the right sign."""
    logits = logits.detach().cpu().double().reshape(len(expected), -1)
    units = logits * (torch.as_tensor(lengths).cpu()[:, None] + 1) / (model.max_length + 1)
    odd = 2 * (units / 2).floor() + 1
    assert (units - odd).abs().max() <= allowed_error(model)
    assert (logits > 0).squeeze(1).tolist() == expected
