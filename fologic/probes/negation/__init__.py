"""External negation on pretrained NLI models: challenge sets, experiments and a front end."""

from fologic.probes.negation.front_end import NegationProof

__all__ = ["NegationProof"]
