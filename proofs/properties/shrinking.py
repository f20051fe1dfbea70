"""Making a failing case small: take any simpler case that still fails, until there is none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import torch

from fologic.errors import FologicError
from fologic.logic.classifier import Classifier
from fologic.logic.dag import fold, walk
from fologic.logic.syntax import FALSE, TRUE, ZERO, Formula, Node, Weights
from fologic.proofs.properties.case import Case, Failure

T = TypeVar("T")

MAX_ATTEMPTS = 400  # each builds a T′


def shrink(case: Case, failure: Failure, device: torch.device) -> tuple[Case, Failure]:
    tried: set[str] = set()
    while True:
        before = case
        for simpler in (_fewer_strings, _simpler_classifier, _shorter_strings, _smaller_setting):
            size, candidates = _size(case), simpler(case)
            while len(tried) < MAX_ATTEMPTS and (candidate := next(candidates, None)):
                if _size(candidate) >= size or candidate.command() in tried:
                    continue
                tried.add(candidate.command())
                if found := _fails_alike(candidate, failure, device):
                    case, failure = candidate, found
                    size, candidates = _size(case), simpler(case)
        if case is before:
            return case, failure


def _size(case: Case) -> int:
    return len(case.command()) + case.construction.width


def _fails_alike(case: Case, before: Failure, device: torch.device) -> Failure | None:
    """A failure counts if the case is valid, and shrinking has not left T without its one label."""
    try:
        failure = case.failure(device)
    except FologicError:
        return None
    shapes = [(1, 1), (len(before.expected), len(before.found))]
    return failure if failure and (len(failure.expected), len(failure.found)) in shapes else None


def _cuts(items: Sequence[T]) -> Iterator[tuple[T, ...]]:
    """The items less a stretch: first all of them, then each half, and so on down to each one."""
    size = len(items)
    while size:
        for start in range(0, len(items), size):
            yield (*items[:start], *items[start + size :])
        size //= 2


def _fewer_strings(case: Case) -> Iterator[Case]:
    return (replace(case, strings=strings) for strings in _cuts(case.strings) if strings)


def _shorter_strings(case: Case) -> Iterator[Case]:
    for index, string in enumerate(case.strings):
        before, after = case.strings[:index], case.strings[index + 1 :]
        for size in range(len(string), 0, -1):
            # A prefix can only go whole, wherever it starts.
            for start in range(0, len(string) - size + 1, max(1, size // 4)):
                shorter = string[:start] + string[start + size :]
                yield replace(case, strings=(*before, shorter, *after))


def _smaller_setting(case: Case) -> Iterator[Case]:
    construction = case.construction
    yield replace(case, alphabet=None)
    for prefixes in filter(None, _cuts(construction.prefixes)):
        yield replace(case, construction=replace(construction, prefixes=prefixes))
    for width in range(max(1, *map(len, case.strings)), construction.width):
        yield replace(case, construction=replace(construction, width=width))


def _simpler_classifier(case: Case) -> Iterator[Case]:
    return (replace(case, classifier=classifier) for classifier in _classifiers(case.classifier))


def _classifiers(classifier: Classifier) -> Iterator[Classifier]:
    yield Classifier(TRUE, FALSE, FALSE)
    nodes = walk(classifier)
    for node in nodes:
        if isinstance(node, Formula) and not node.free:
            yield Classifier(node, FALSE, ~node)
    for node in reversed(nodes):
        for other in _stand_ins(node):
            if other.free <= node.free:
                yield _replaced(classifier, node, other)


def _stand_ins(node: Node) -> list[Node]:
    if isinstance(node, Weights):
        return [Weights(entries, node.other) for entries in _cuts(node.entries)]
    constants: list[Node] = [TRUE, FALSE] if isinstance(node, Formula) else [ZERO]
    alike = [c for c in node.children if isinstance(c, Formula) == isinstance(node, Formula)]
    return constants + [child for child in alike if not isinstance(child, Weights)]


def _replaced(classifier: Classifier, old: Node, new: Node) -> Classifier:
    nodes: dict[Node, Any] = fold(
        classifier, lambda n, parts: new if n is old else n.rebuilt(parts)
    )
    return Classifier(*(nodes[sentence] for sentence in classifier))
