"""The language that a model should recognise.

The search edits codes: strs with one letter for each symbol, be that a character or a word.
"""

from collections.abc import Callable, Iterable, Sequence

from fologic.errors import FologicError
from fologic.logic.alphabet import Alphabet, AlphabetLike
from fologic.logic.classifier import LABELS, Classifier, SentencesLike, sentence_or_classifier
from fologic.logic.pattern import any_string, patterns_in
from fologic.logic.syntax import Formula
from fologic.sampling.classes import CLASSES


class TargetLanguage:
    """A label is an index into `classes`, which has a sentence for each, `verdicts` and `names`."""

    def __init__(self, language: SentencesLike, alphabet: AlphabetLike, *, words: bool) -> None:
        given = sentence_or_classifier(language)
        sentences = given if isinstance(given, Classifier) else (given,)
        self.alphabet = Alphabet.of(alphabet, *sentences).closed(*sentences)
        symbols = self.alphabet.symbols
        self.words = words or self.alphabet.has_words
        for symbol in symbols:
            if self.words and symbol.split() != [symbol]:
                raise FologicError(f"words are joined by spaces, so {symbol!r} cannot be one")
        self.letters = "".join(map(chr, range(len(symbols))) if self.words else symbols)
        self._letter_of = dict(zip(symbols, self.letters, strict=True))
        self.classes: Sequence[Formula]
        self.verdicts: Sequence[bool | str]
        self._decide: Callable[[Sequence[str]], int]
        if isinstance(given, Classifier):
            self.classes, self.verdicts, self._decide = given, LABELS, given.label
        else:
            if patterns_in([given]):  # so that wildcards range over the whole alphabet
                if self.alphabet.has_words:
                    raise FologicError("a pattern reads characters, but the alphabet has words")
                given &= any_string(symbols)
            self.classes, self.verdicts, self._decide = (~given, given), (False, True), given.decide
        self.names = LABELS if isinstance(given, Classifier) else CLASSES

    def label(self, code: str) -> int:
        return int(self._decide(self.tokens(code)))

    def tokens(self, code: str) -> Sequence[str]:
        return [self.alphabet.symbols[ord(letter)] for letter in code] if self.words else code

    def spell(self, code: str) -> str:
        """The string as the model and the user get it."""
        return " ".join(self.tokens(code)) if self.words else code

    def split(self, string: str) -> list[str]:
        """The symbols of a string that `spell` gave."""
        return string.split() if self.words else list(string)

    def code(self, tokens: Iterable[str]) -> str:
        return "".join(map(self._letter_of.__getitem__, tokens))
