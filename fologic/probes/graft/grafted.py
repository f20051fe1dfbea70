"""A pretrained T and its T′, and how they compare on negated rows."""

import os
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import torch
from torch import Tensor

from fologic.compiler.graft.construction import graft_network
from fologic.compiler.graft.families import family_of
from fologic.compiler.graft.spelling import Spelling, spell
from fologic.compiler.runtime.devices import Device
from fologic.data.files import PathLike
from fologic.errors import FologicError
from fologic.logic.classifier import LABELS, flipped
from fologic.nli.prefixes import as_written
from fologic.probes.loading import load_config, load_nli_model
from fologic.probes.models import LoadedModel

TOLERANCE = 0.01  # of a logit
CONFIG_KEY = "fologic_graft"


class Negated(NamedTuple):
    premise: str
    prefixes: tuple[str, ...]
    rest: str  # of the hypothesis

    @property
    def run(self) -> str:
        return "".join(map(as_written, self.prefixes)).rstrip()

    @property
    def pair(self) -> tuple[str, str]:
        return self.premise, ("".join(map(as_written, self.prefixes)) + self.rest).rstrip()


class _OnTokens(LoadedModel):
    """A model whose texts are already its inputs, as pairs of a name and a tuple."""

    def encode(self, texts: Sequence[Any]) -> list[dict[str, Any]]:
        return [{name: [*values] for name, values in text} for text in texts]


@dataclass(frozen=True)
class Pretrained:
    """T, loaded, with the prefixes as its tokenizer spells them."""

    model: LoadedModel
    spelling: Spelling

    @classmethod
    def load(
        cls,
        name: PathLike,
        prefixes: Sequence[str] | None,
        label_order: Sequence[str] | None,
        device: Device,
    ) -> "Pretrained":
        if not isinstance(name, str | os.PathLike):
            raise FologicError(f"expected a model's name or folder, and got {type(name).__name__}")
        config = load_config(name)
        family_of(config)  # before the weights are fetched
        if hasattr(config, CONFIG_KEY):
            raise FologicError(f"{name} is already a graft; give the model that it was made from")
        model = load_nli_model(name, label_order=label_order, device=device)
        if model.template is not None:
            raise FologicError(f"{name} reads a template, and a graft needs a pair of texts")
        return cls(model, spell(model.tokenizer, prefixes))

    def graft(self) -> LoadedModel:
        """T′, on T's device."""
        t = self.model
        swapped = [t.target(n) for n in range(len(LABELS)) if flipped(n) != n]
        network = graft_network(t.network, self.spelling, t.tokenizer.pad_token_id, swapped)
        return replace(t, network=network.to(t.device))

    def expected(self, rows: Sequence[Negated]) -> Tensor:
        """What T′ should give: T's logits without the run's tokens, swapped if the run is odd.

        The run's tokens are found by their place in the text, and not by matching as T′ does.
        """
        t = self.model
        logits = _OnTokens(t.network, t.tokenizer, t.labels, t.max_tokens).scores(
            [self._plain_tokens(row) for row in rows]
        )
        depths = torch.tensor([len(row.prefixes) for row in rows])
        return logits.gather(1, flipped(torch.arange(len(LABELS)), depths[:, None]))

    def fits(self, row: Negated) -> bool:
        return self.model.lengths([row.pair])[0] <= self.model.max_tokens

    def deepest(self, row: Negated) -> Negated:
        """The row with as many of its prefixes as fit."""
        cut = [row._replace(prefixes=row.prefixes[:n]) for n in range(len(row.prefixes) + 1)]
        return cut[bisect_left(cut, True, 1, key=lambda deeper: not self.fits(deeper)) - 1]

    def _plain_tokens(self, row: Negated) -> Any:
        inputs = self.model.tokenizer(
            [row.pair], split_special_tokens=True, return_offsets_mapping=True, verbose=False
        )
        places = zip(inputs.sequence_ids(), inputs.pop("offset_mapping")[0], strict=True)
        run = len(row.run)
        kept = [n for n, (part, (_, end)) in enumerate(places) if part != 1 or not run or end > run]
        return tuple((name, tuple(values[n] for n in kept)) for name, [values] in inputs.items())


def logit_errors(found: Tensor, expected: Tensor) -> Tensor:
    """The largest in each row. That of NaN is infinite."""
    return (found - expected).abs().nan_to_num(torch.inf, torch.inf).amax(1)
