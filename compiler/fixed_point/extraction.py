"""From a fixed-point encoder to the sentence that equals it on every string."""

from itertools import combinations

from fologic.compiler.fixed_point.model import FixedPointEncoder
from fologic.compiler.fixed_point.quantities import Linear, Rounded
from fologic.compiler.fixed_point.rules import as_rules
from fologic.compiler.fixed_point.symbolic import Symbolic
from fologic.errors import FologicError
from fologic.logic.classifier import Classifier
from fologic.logic.dag import walk
from fologic.logic.phrasing import negate
from fologic.logic.syntax import Formula, all_of

_MOST_CLASSES_FOR_RULES = 8  # with more, the proof rarely comes in time


def extract(model: FixedPointEncoder, *, timeout: float = 20) -> Formula | Classifier:
    """The model's arithmetic as a sentence, or a shorter one that is proved equal to that.

    `timeout` limits the search for the shorter one, in seconds. With 0 there is no search.
    """
    if not isinstance(timeout, int | float) or not timeout >= 0:
        raise FologicError(f"timeout is a number of seconds from 0 up, not {timeout!r:.60}")
    sentences, shape = _mirrored(Symbolic(model)), model.shape
    few_classes = len(model.alphabet) * shape.period <= _MOST_CLASSES_FOR_RULES
    if timeout > 0 and shape.layers == 1 and few_classes:
        rules = as_rules(sentences, model.alphabet, shape.period, timeout) or sentences
        sentences = min(rules, sentences, key=lambda option: len(walk(option)))
    return Classifier(*sentences) if model.is_classifier else sentences[0]


def _mirrored(symbolic: Symbolic) -> list[Formula]:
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
