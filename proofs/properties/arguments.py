"""What a user passes to the property tests, checked and turned into tokens."""

import os
from collections.abc import Iterable, Sequence
from unicodedata import is_normalized, normalize

from fologic.compiler import fixed_point
from fologic.compiler.negation import ENGINES, Construction
from fologic.data.files import PathLike
from fologic.errors import FologicError, check_integer
from fologic.logic.alphabet import Alphabet, AlphabetLike, named_symbols
from fologic.logic.builders import count
from fologic.logic.classifier import Classifier, as_classifier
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
    classifier: Classifier | PathLike | None,
    prefixes: Sequence[str],
    alphabet: AlphabetLike,
    width: int,
    padded: bool,
    separated: bool,
    engine: str,
    fault: str | None,
) -> Case:
    check_choices(engine, fault)
    construction = Construction(
        prefix_tokens(prefixes), width, SEPARATOR if separated else None, padded
    )
    closed = None if alphabet is None else closed_alphabet(alphabet)
    return Case(
        EXAMPLE if classifier is None else given_classifier(classifier),
        construction,
        closed,
        engine,
        fault,
    )


def given_classifier(classifier: Classifier | PathLike) -> Classifier:
    """T as it is, from its text or its file, or from the folder of a trained encoder."""
    if not (isinstance(classifier, str | os.PathLike) and os.path.isdir(classifier)):
        return as_classifier(classifier)
    try:
        encoder = fixed_point.load(classifier, device="cpu")
    except FologicError as error:
        raise FologicError(
            f"{error}. A folder for --classifier comes from `fologic train`; "
            "give a pretrained model with --model"
        ) from None
    sentences = fixed_point.extract(encoder, timeout=0)
    if not isinstance(sentences, Classifier):
        raise FologicError(f"{classifier} accepts or rejects strings; train T on NLI rows")
    return sentences


def check_width(width: int | None) -> None:
    if width is not None:
        check_integer("width", width, 1)


def check_choices(engine: str, fault: str | None) -> None:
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


def prefix_tokens(prefixes: Sequence[str]) -> list[String]:
    return [tuple(tokenize(prefix)) for prefix in texts("prefixes", prefixes)]


def composed(classifier: Classifier) -> Classifier:
    """With its words in Unicode's composed form, which is that of a row's tokens."""
    if all(is_normalized("NFC", symbol) for symbol in named_symbols(*classifier)):
        return classifier
    return Classifier.parse(normalize("NFC", str(classifier)))


def closed_alphabet(given: Iterable[str] | Alphabet) -> String:
    """The words. An open alphabet gains one, which stands for all the rest."""
    words = Alphabet.of(given).closed(count(SEPARATOR)).symbols
    for word in words:
        if word.split() != [word]:
            raise FologicError(f"the alphabet has {word!r}, but a token is one word")
    return words


def open_alphabet(classifier: Classifier, needed: list[str]) -> String:
    """The words that T′ can tell apart, and one more."""
    named = [symbol for symbol in named_symbols(*classifier) if symbol.split() == [symbol]]
    return closed_alphabet(Alphabet(named + needed, open=True))
