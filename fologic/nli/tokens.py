"""The symbols that the logic reads a row as."""

import re

# Tokens are lower case and a bracket is a token of its own, so no text can spell this.
SEPARATOR = "[SEP]"

TOKEN = re.compile(r"\w+|[^\w\s]")


def tokenize(text: str) -> list[str]:
    """Lower-cased words and single punctuation marks."""
    return TOKEN.findall(text.lower())


def row_tokens(premise: str, hypothesis: str) -> list[str]:
    return [*tokenize(premise), SEPARATOR, *tokenize(hypothesis)]
