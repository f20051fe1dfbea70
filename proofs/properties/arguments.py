"""What a user passes to the property tests, checked and turned into tokens."""

from collections.abc import Iterable, Sequence
from itertools import count

from fologic.compiler.negation import ENGINES
from fologic.errors import FologicError
from fologic.logic.alphabet import named_symbols
from fologic.logic.classifier import Classifier
from fologic.nli.tokens import tokenize
from fologic.proofs.properties.faults import FAULTS
from fologic.proofs.properties.specification import String


def check_choices(classifier: object, engine: str, fault: str | None) -> None:
    if not isinstance(classifier, Classifier | None):
        raise FologicError(f"expected a Classifier, but found {classifier!r}; use Classifier.load")
    if engine not in ENGINES:
        raise FologicError(f"the engine is one of {', '.join(ENGINES)}, not {engine!r}")
    if fault is not None and fault not in FAULTS:
        raise FologicError(f"the fault is one of {', '.join(FAULTS)}, not {fault!r}")


def texts(name: str, given: Iterable[str]) -> list[str]:
    found = [] if isinstance(given, str) else list(given)
    if not found or not all(isinstance(text, str) for text in found):
        raise FologicError(f"{name} must be a list of one or more str, but found {given!r}")
    return found


def tokenized(prefixes: Sequence[str]) -> list[String]:
    return [tuple(tokenize(prefix)) for prefix in texts("prefixes", prefixes)]


def closed_alphabet(alphabet: Iterable[str]) -> String:
    words = tuple(dict.fromkeys(texts("the alphabet", list(alphabet))))
    for word in words:
        if word.split() != [word]:
            raise FologicError(f"the alphabet has {word!r}, but a token is one word")
    return words


def open_alphabet(classifier: Classifier, needed: list[str]) -> String:
    """The words that T′ can tell apart, and one more that stands for all the rest."""
    named = [symbol for symbol in named_symbols(*classifier) if symbol.split() == [symbol]]
    known = dict.fromkeys(named + needed)
    return (*known, next(word for n in count(1) if (word := "other" * n) not in known))
