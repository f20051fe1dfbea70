"""What `fologic eval` prints for strings. Verdicts travel in blocks, as a byte each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fologic.circuit.evaluator import evaluate_prefixes
from fologic.cli.hints import note_spaces
from fologic.cli.output import say_json
from fologic.cli.strings import line_blocks, lines_of
from fologic.logic.alphabet import named_symbols
from fologic.logic.classifier import LABELS, Classifier
from fologic.logic.pattern import patterns_in
from fologic.logic.syntax import Formula

if TYPE_CHECKING:
    from fologic.batch.lines import Lines
    from fologic.nli.tokenizers import Tokenizer

_WORTH_IMPORTING_NUMPY = 1 << 19  # characters
_END = b"\2"  # of one string's prefixes


def say_verdicts(
    sentence: Formula, words: bool, strings: Sequence[str], file: Path | None, as_json: bool
) -> None:
    blocks = _blocks(
        lambda texts: bytes(map(sentence.decide, map(str.split, texts) if words else texts)),
        lambda text: _lines((sentence,), words).verdicts(text).tobytes(),
        strings,
        file,
        () if words else (sentence,),
    )
    if as_json:
        return say_json({"verdicts": [*map(bool, b"".join(blocks))]})
    _echo(blocks, {b"\0": b"false\n", b"\1": b"true\n"})


def say_prefixes(
    sentence: Formula, words: bool, strings: Sequence[str], file: Path | None, as_json: bool
) -> None:
    def of_each(text: str) -> bytes:
        return bytes(evaluate_prefixes(sentence, text.split() if words else text)) + _END

    blocks = _blocks(
        lambda texts: b"".join(map(of_each, texts)),
        lambda text: b"".join(_lines((sentence,), words).prefixes(text, *_END)),
        strings,
        file,
        () if words else (sentence,),
    )
    if as_json:
        rows = b"".join(blocks).split(_END)[:-1]
        return say_json({"verdicts": [[*map(bool, row)] for row in rows]})
    _echo(blocks, {b"\0\2": b"false\n", b"\1\2": b"true\n", b"\0": b"false ", b"\1": b"true "})


def say_labels(
    classifier: Classifier,
    tokenizer: "Tokenizer",
    strings: Sequence[str],
    file: Path | None,
    as_json: bool,
) -> None:
    from fologic.nli.tokenizers import SPLITS
    from fologic.nli.tokens import token_lines

    def one_by_one(texts: Sequence[str]) -> bytes:
        return bytes(map(classifier.label, map(SPLITS[tokenizer], texts)))

    def in_bulk(text: str) -> bytes:
        if not patterns_in(classifier):
            tokens = token_lines(lines_of(text), typed=True) if tokenizer == "nli" else text
            verdicts = _lines(classifier, tokenizer != "characters").verdicts(tokens)
            if (verdicts.sum(1) == 1).all():
                return verdicts.argmax(1).astype("u1").tobytes()
        return one_by_one(lines_of(text))  # which names a string that has not exactly one label

    over_characters = classifier if tokenizer == "characters" else ()
    blocks = _blocks(one_by_one, in_bulk, strings, file, over_characters)
    if as_json:
        return say_json({"verdicts": [LABELS[label] for label in b"".join(blocks)]})
    _echo(blocks, {bytes([label]): f"{name}\n".encode() for label, name in enumerate(LABELS)})


def _blocks(
    one_by_one: Callable[[Sequence[str]], bytes],
    in_bulk: Callable[[str], bytes],
    strings: Sequence[str],
    file: Path | None,
    over_characters: Sequence[Formula],
) -> Iterator[bytes]:
    yield one_by_one(strings)
    for number, text in enumerate(line_blocks(file)):
        if over_characters and " " in text:
            note_spaces(named_symbols(*over_characters))
            over_characters = ()
        is_small = not number and len(text) < _WORTH_IMPORTING_NUMPY
        yield one_by_one(lines_of(text)) if is_small else in_bulk(text)


@lru_cache(1)
def _lines(sentences: tuple[Formula, ...], words: bool) -> "Lines":
    from fologic.batch.lines import Lines

    return Lines(sentences, words=words)


def _echo(blocks: Iterable[bytes], spellings: dict[bytes, bytes]) -> None:
    for block in blocks:
        for code, text in spellings.items():
            block = block.replace(code, text)
        click.echo(block, nl=False)
