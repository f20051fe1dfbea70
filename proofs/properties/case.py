"""One T′ and some strings: running it against the specification, and writing it as a command."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from random import Random
from typing import NamedTuple

import torch

from fologic.compiler.negation import ENGINES, Construction, NegationAware
from fologic.logic.classifier import LABELS, Classifier
from fologic.proofs.properties.faults import with_fault
from fologic.proofs.properties.specification import Expected, String, expect


class Failure(NamedTuple):
    tokens: list[str]
    expected: list[str]  # labels
    found: list[str]
    error: str | None = None  # instead of the others, if there is no one wrong answer to show


@dataclass(frozen=True)
class Case:
    classifier: Classifier
    construction: Construction
    alphabet: String | None  # None is the open alphabet
    engine: str
    fault: str | None
    strings: Sequence[String] = ()

    def build(self, device: torch.device) -> NegationAware:
        engine = with_fault(ENGINES[self.engine], self.fault)
        return engine(self.classifier, self.construction, self.alphabet, device=device)

    def expected(self) -> list[Expected]:
        return [expect(string, self.classifier, self.construction) for string in self.strings]

    def counts(self) -> list[int]:
        """Its part of the counts of an `Outcome`."""
        rows = [(1, prefixes > 0, *verdicts) for prefixes, verdicts in self.expected()]
        return [sum(column) for column in zip(*rows, strict=True)]

    def failure(self, device: torch.device) -> Failure | None:
        """What goes wrong on the shortest string that T′ gets wrong."""
        found = self._run(device)
        wrong = [
            (list(string), list(compress(LABELS, expected)), list(compress(LABELS, verdicts)))
            for string, (_, expected), verdicts in zip(
                self.strings, self.expected(), found, strict=True
            )
            if verdicts != expected
        ]
        return Failure(*min(wrong, key=lambda failure: len(failure[0]))) if wrong else None

    def _run(self, device: torch.device) -> list[list[bool]]:
        t_prime = self.build(device)
        # T′ must not read past a row's end, so what lies there is made to look like a run.
        symbols, width = self.construction.symbols, self.construction.width
        columns = min(width, max(map(len, self.strings)) + 2)
        rows = [
            [*string, *Random(" ".join(string)).choices(symbols, k=columns - len(string))]
            for string in self.strings
        ]
        tokens, _ = t_prime.alphabet.encode(rows)
        with torch.no_grad():
            return t_prime(tokens, [*map(len, self.strings)]).tolist()

    def command(self) -> str:
        """A line for a POSIX shell that runs this case. With no strings, it runs every string."""
        construction = self.construction
        words = ["fologic", "theorem", "--classifier", "-"] + ["--exhaustive"] * (not self.strings)
        for option, values in (("--string", self.strings), ("--prefix", construction.prefixes)):
            for tokens in values:
                words += [option, " ".join(tokens)]
        words += ["--width", str(construction.width), "--engine", self.engine]
        words += ["--transform", "pad" if construction.padded else "none"]
        words += ["--no-separator"] * (construction.separator is None)
        if self.alphabet is not None:
            # A leading @ would name a file.
            words += [
                "--alphabet",
                " " * self.alphabet[0].startswith("@") + " ".join(self.alphabet),
            ]
        if self.fault is not None:
            words += ["--fault", self.fault]
        text = str(self.classifier).replace("\n", " ")
        return f"printf %s {shlex.quote(text)} | {shlex.join(words)}"
