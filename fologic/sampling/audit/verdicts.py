"""What a model returns, as labels. Anything that could be read in two ways is refused."""

from collections.abc import Iterable, Mapping, Sequence, Set
from math import isnan
from typing import Any

from fologic.errors import FologicError


def as_labels(
    returned: Any, strings: Sequence[str], verdicts: Sequence[bool | str], threshold: float | None
) -> list[int]:
    """An index into `verdicts` for each string. With a threshold, a score above it accepts."""
    answers = _plain(returned)
    if isinstance(answers, str | bytes | Mapping | Set) or not isinstance(answers, Iterable):
        raise FologicError(
            "a model takes a list of strings and returns a verdict for each, "
            f"but this one returned {returned!r:.60}"
        )
    answers = [*map(_plain, answers)]
    if len(answers) != len(strings):
        raise FologicError(
            f"the model was given {len(strings):,} strings, but returned {len(answers):,} verdicts"
        )
    return [_label(*pair, verdicts, threshold) for pair in zip(answers, strings, strict=True)]


def _plain(value: Any) -> Any:
    """Arrays, tensors and their scalars as Python's own values."""
    return value.tolist() if hasattr(value, "tolist") else value


def _label(
    answer: Any, string: str, verdicts: Sequence[bool | str], threshold: float | None
) -> int:
    if isinstance(answer, list) and len(answer) == 1:  # a column
        [answer] = answer
    is_binary = len(verdicts) == 2
    is_score = type(answer) is not bool and isinstance(answer, int | float) and not isnan(answer)
    if threshold is not None:
        if is_score:
            return int(answer > threshold)
        advice = "with a threshold it should give one score"
    elif isinstance(answer, str) and answer.lower() in verdicts:
        return verdicts.index(answer.lower())
    elif (is_score or (is_binary and type(answer) is bool)) and answer in range(len(verdicts)):
        return int(answer)
    elif not is_binary:
        advice = f"a label is 0, 1 or 2, or one of {', '.join(map(str, verdicts))}"
    elif is_score:
        advice = "for scores give a threshold: 0 for logits, or 0.5 for probabilities"
    else:
        advice = "a verdict is True, False, 1 or 0"
    if isinstance(answer, list) and len(answer) == len(verdicts):
        advice = "if these are the scores of the classes, return their argmax"
    raise FologicError(f"the model gave {answer!r:.60} for {string!r:.60}; {advice}")
