"""The symbols that a classifier reads a typed string as."""

from collections.abc import Callable, Sequence

from fologic.logic.alphabet import named_symbols
from fologic.logic.classifier import Classifier
from fologic.nli.tokens import typed_row_tokens


def symbol_reader(classifier: Classifier, *, words: bool) -> Callable[[str], Sequence[str]]:
    """A row's tokens, unless the classifier's symbols show that it is not for NLI rows."""
    symbols = named_symbols(*classifier)
    if not words and all(len(symbol) == 1 for symbol in symbols):
        return str
    if words and any(typed_row_tokens(symbol) != [symbol] for symbol in symbols):
        return str.split
    return typed_row_tokens
