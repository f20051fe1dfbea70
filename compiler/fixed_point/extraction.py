"""From a fixed-point encoder to the sentence that equals it on every string."""

from itertools import combinations

from fologic.classifier import LABELS, Classifier
from fologic.compiler.fixed_point.diagram import diagrams
from fologic.compiler.fixed_point.model import FixedPointEncoder
from fologic.compiler.fixed_point.quantities import Linear, Rounded
from fologic.compiler.fixed_point.symbolic import Symbolic
from fologic.dag import walk
from fologic.normal.gates import negate
from fologic.syntax import Formula, all_of


def extract(model: FixedPointEncoder) -> Formula | Classifier:
    """The smaller of two encodings: the model's own arithmetic, or a decision diagram."""
    options = [from_arithmetic(Symbolic(model))]
    labels = range(len(LABELS)) if model.is_classifier else [1]
    if model.shape.layers == 1 and (listed := diagrams(Symbolic(model), labels)):
        options.insert(0, listed)
    sentences = min(options, key=lambda sentences: len(walk(sentences)))
    return Classifier(*sentences) if model.is_classifier else sentences[0]


def from_arithmetic(symbolic: Symbolic) -> list[Formula]:
    """`labels_of`, on symbolic logits."""

    def at_least(total: Linear, least: int) -> Formula:
        return Rounded(*total.ends, lambda t: symbolic.compare(total.term, t)).at_least(least)

    logits = symbolic.logits()
    if len(logits) == 1:
        return [at_least(logits[0], 1)]
    pairs = combinations(range(len(logits)), 2)
    beats = {(i, j): at_least(Linear.of([(1, logits[i]), (-1, logits[j])]), 0) for i, j in pairs}
    beats |= {(j, i): negate(wins) for (i, j), wins in beats.items()}
    return [all_of(wins for (i, _), wins in beats.items() if i == n) for n in range(len(logits))]
