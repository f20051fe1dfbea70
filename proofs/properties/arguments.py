"""What a user passes to the property tests, checked and turned into tokens."""

from collections.abc import Iterable, Sequence
from itertools import count
from numbers import Integral

from fologic.compiler.negation import ENGINES, Construction
from fologic.errors import FologicError
from fologic.logic.alphabet import named_symbols
from fologic.logic.classifier import Classifier
from fologic.nli.tokens import SEPARATOR, tokenize
from fologic.proofs.properties.case import Case
from fologic.proofs.properties.faults import FAULTS
from fologic.proofs.properties.specification import String

SHORT_PREFIXES = ("not", "no way")
EXAMPLE = Classifier.parse("""
    let score := #"no" - #"not" + #p[MOD^1_3(p) and not Q_"way"(p)] - #p[MOD^0_2(p) and Q_"way"(p)];
    let entailment := score > 2; let neutral := 1 <= score <= 2; let contradiction := score < 1;
""")


def given_case(
    classifier: Classifier | None,
    prefixes: Sequence[str],
    alphabet: Iterable[str] | None,
    width: int,
    padded: bool,
    separated: bool,
    engine: str,
    fault: str | None,
) -> Case:
    check_choices(classifier, engine, fault)
    construction = Construction(
        tokenized(prefixes), width, SEPARATOR if separated else None, padded
    )
    closed = None if alphabet is None else closed_alphabet(alphabet)
    return Case(classifier or EXAMPLE, construction, closed, engine, fault)


def check_integers(**given: object) -> None:
    for name, value in given.items():
        if isinstance(value, bool) or not isinstance(value, Integral):
            raise FologicError(f"expected an integer for {name}, but found {value!r:.60}")


def check_choices(classifier: object, engine: str, fault: str | None) -> None:
    if not isinstance(classifier, Classifier | None):
        raise FologicError(f"expected a Classifier, but found {classifier!r}; use Classifier.load")
    if engine not in list(ENGINES):
        raise FologicError(f"the engine is one of {', '.join(ENGINES)}, not {engine!r}")
    if fault is not None and fault not in list(FAULTS):
        raise FologicError(f"the fault is one of {', '.join(FAULTS)}, not {fault!r}")


def texts(name: str, given: Iterable[str]) -> list[str]:
    found = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else []
    if not found or not all(isinstance(text, str) for text in found):
        raise FologicError(
            f"{name} must be a list of texts, and not empty, but found {given!r:.60}"
        )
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
