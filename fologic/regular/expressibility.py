"""Can a transformer express a pattern? The answer for each logic, with a sentence or a reason."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from typing import NamedTuple

from fologic.deadline import Budget, check_deadline
from fologic.errors import FologicError, LimitError
from fologic.logic.alphabet import Alphabet, AlphabetLike
from fologic.logic.pattern import Pattern, regex
from fologic.logic.syntax import Formula, expect
from fologic.regular import periods
from fologic.regular.automaton import Automaton
from fologic.regular.boxes import boxed_sentence
from fologic.regular.context import contextual_sentence
from fologic.regular.facts import shortest
from fologic.regular.following import following_sentence
from fologic.regular.potentials import components
from fologic.regular.threads import automaton_of

MAX_STEPS = 10_000_000  # for each answer and each sentence: some seconds
_OPTIONAL_STEPS = 100_000  # for a sentence that may only be shorter than another


class Obstacle(NamedTuple):
    """Why a logic cannot define a language, and two strings of which it has only the first."""

    reason: str
    accepted: str
    rejected: str


class Expressibility:
    """`foc` and `c_rasp` say whether each logic defines the language. Sentences are made on use."""

    def __init__(self, automaton: Automaton) -> None:
        self.automaton = automaton
        self._modulus = periods.modulus(automaton, _budget("deciding on FOC[+;MOD]"))
        self._components = list(components(automaton, _budget("deciding on C-RASP")))
        self.foc = isinstance(self._modulus, int)
        self.c_rasp = not any(component.alike for component in self._components)

    def __repr__(self) -> str:
        return f"<Expressibility foc={self.foc} c_rasp={self.c_rasp}>"

    @cached_property
    def sentence(self) -> Formula | None:
        """The shorter of the two, or None if neither logic has one."""
        found = [s for s in (self.foc_sentence, self.c_rasp_sentence) if s is not None]
        return shortest(*found) if found else None

    @cached_property
    def c_rasp_sentence(self) -> Formula | None:
        """Also None if it is too hard to find, and FOC[+;MOD] has one."""
        if not self.c_rasp:
            return None
        with _optional() if self.foc else nullcontext():
            return following_sentence(self.automaton, self._components, _budget("the sentence"))
        return None

    @cached_property
    def foc_sentence(self) -> Formula | None:
        """Also None if it is much harder to find than the one of C-RASP."""
        if not isinstance(self._modulus, int):
            return None
        found = []
        for upwards in (False, True):
            with _optional():
                budget = Budget(max(_OPTIONAL_STEPS, 200 * len(self.automaton)))
                found.append(boxed_sentence(self.automaton, self._modulus, budget, upwards=upwards))
        if found or self.c_rasp_sentence is not None:
            return shortest(*found) if found else None
        return boxed_sentence(self.automaton, self._modulus, _budget("the sentence"), upwards=True)

    @cached_property
    def any_sentence(self) -> Formula | None:
        """`sentence`, or else one with offsets, MOD or `last` too, if a search finds it."""
        if self.sentence is not None:
            return self.sentence
        with _optional():
            return contextual_sentence(self.automaton, Budget(MAX_STEPS // 4))
        return None

    @property
    def foc_obstacle(self) -> Obstacle | None:
        match self._modulus:
            case periods.Unswappable(first, second, distance):
                reason = (
                    "a sentence whose moduli divide M cannot see a swap of two symbols M apart, "
                    "but for every M such a swap can change the verdict, "
                    f"as it does here for M = {distance}"
                )
                return self._obstacle(reason, first, second)
            case periods.Cycling(start, repeated, end):
                reason = (
                    f"repeating {self._quoted(repeated)} changes the verdict for ever, "
                    "and there is such a word for every modulus, but comparisons of counts settle"
                )
                return self._obstacle(reason, start + end, start + repeated + end)
        return None

    @property
    def c_rasp_obstacle(self) -> Obstacle | None:
        automaton = self.automaton
        for first, second in (c.alike for c in self._components if c.alike):
            one, other = automaton.path(first), automaton.path(second)
            end = automaton.difference(first, second)
            reason = (
                f"the states after {self._quoted(one)} and after {self._quoted(other)} lead to "
                f"each other, by {self._quoted(automaton.path(second, first))} and "
                f"{self._quoted(automaton.path(first, second))}, and no nesting of counts keeps "
                "track of which is which, yet their verdicts can differ"
            )
            return self._obstacle(reason, one + end, other + end)
        return None

    def _obstacle(self, reason: str, *words: tuple[int, ...]) -> Obstacle:
        automaton = self.automaton
        rejected, accepted = sorted(words, key=lambda w: automaton.accepting[automaton.after(w)])
        return Obstacle(reason, automaton.spell(accepted), automaton.spell(rejected))

    def _quoted(self, word: tuple[int, ...]) -> str:
        return json.dumps(self.automaton.spell(word), ensure_ascii=False)


@contextmanager
def _optional() -> Iterator[None]:
    """Give up on a search that passes its budget, but not on the user's own time limit."""
    with suppress(LimitError):
        yield
    check_deadline()


def _budget(work: str) -> Budget:
    return Budget(MAX_STEPS, f"for this pattern, {work}")


def expressible(language: Pattern | str, alphabet: AlphabetLike = None) -> Expressibility:
    """Whether FOC[+;MOD] and C-RASP define a pattern's language.

    With no alphabet it has the symbols that the pattern names, and its sentences reject any other.
    """
    if isinstance(language, str):
        language = regex(language.removeprefix("re:"))
    if not isinstance(language, Pattern):
        expect(Formula, language)
        raise FologicError("expected a pattern, such as regex('(ab)*'), but found a sentence")
    given = Alphabet.of(alphabet, language)
    return Expressibility(
        automaton_of(language, given.symbols, open=alphabet is None or given.open)
    )
