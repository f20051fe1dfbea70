"""Clauses to English. A clause is a rule whose conditions are its other literals, negated."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from random import Random

from fologic.probes.nlsat.problems import Problem
from fologic.probes.nlsat.solver import Clause
from fologic.probes.nlsat.words import choose, choose_pairs, word_list

QUERY_MARK = "$query$"


class Wording(ABC):
    """A random choice of words for one problem's variables."""

    atoms: list[str]  # what each ground variable says, as the parser names it

    @abstractmethod
    def rule(self, clause: Clause) -> str:
        """A sentence that says the clause of everyone."""

    def fact(self, clause: Clause, person: int) -> str:
        return self.rule(clause)

    def sentences(self, problem: Problem) -> list[str]:
        facts = [self.fact(c, person) for person, own in enumerate(problem.facts) for c in own]
        return [*map(self.rule, problem.rules), *facts]


def _phrases(positive: list[str], negate: Callable[[str], str]) -> list[str]:
    """A list that a literal indexes: -v counts from its end."""
    return ["", *positive, *map(negate, reversed(positive))]


def _conditional(clause: Clause, phrases: list[str] | dict[int, str]) -> str:
    if len(clause) == 3:  # the usual case, three times as fast as the general one
        first, second, last = clause
        return f"If {phrases[-first]} and {phrases[-second]} then {phrases[last]}."
    return f"If {' and '.join(phrases[-v] for v in clause[:-1])} then {phrases[clause[-1]]}."


class _GroundedRules(Wording):
    def __init__(self, problem: Problem, random: Random) -> None:
        if problem.nouns <= len(word_list("foods")):
            self.atoms = choose("foods", problem.nouns, random)
        else:
            self.atoms = [*map(" ".join, choose_pairs("kinds", "foods", problem.nouns, random))]
        self.phrases = _phrases(self.atoms, "no {}".format)

    def rule(self, clause: Clause) -> str:
        if len(clause) == 1:
            return f"There is {self.phrases[clause[0]]}."
        return _conditional(clause, self.phrases)


class _RuleTaker(Wording):
    def __init__(self, problem: Problem, random: Random) -> None:
        self.random = random
        self.names = choose("names", len(problem.facts), random)
        if problem.nouns <= len(word_list("attributes")):
            words = choose("attributes", problem.nouns, random)
        else:
            words = [*map("-".join, choose_pairs("animals", "attributes", problem.nouns, random))]
        self.atoms = [f"{name.lower()} is {word}" for name in self.names for word in words]
        self.phrases = _phrases(words, "not {}".format)

    def rule(self, clause: Clause) -> str:
        *others, last = clause
        # Negated conditions go last: in "not big and red", the "not" could cover both.
        others.sort(key=lambda literal: literal > 0)
        conditions, conclusion = [self.phrases[-v] for v in others], self.phrases[last]
        if others[-1] < 0 and self.random.random() < 0.5:
            kind = ", ".join(conditions)
            return f"{f'All {kind}' if last > 0 else kind.capitalize()} people are {conclusion}."
        return f"If someone is {' and '.join(conditions)} then they are {conclusion}."

    def fact(self, clause: Clause, person: int) -> str:
        said = {v: f"{self.names[person]} is {self.phrases[v]}" for u in clause for v in (u, -u)}
        return f"{said[clause[0]]}." if len(clause) == 1 else _conditional(clause, said)


class _RelativeClauses(Wording):
    def __init__(self, problem: Problem, random: Random) -> None:
        self.random = random
        self.names = choose("names", len(problem.facts), random)
        self.nouns = choose("jobs", problem.nouns, random)
        jobs = [f"an {noun}" if noun[0] in "aeiou" else f"a {noun}" for noun in self.nouns]
        self.atoms = [f"{name.lower()} is {job}" for name in self.names for job in jobs]
        self.phrases = _phrases(jobs, "not {}".format)

    def rule(self, clause: Clause) -> str:
        *conditions, conclusion = clause
        # Negated conditions go last: in "not an A and a B", the "not" could cover both.
        conditions.sort(key=lambda literal: literal > 0)
        subject = "Everyone"
        if conditions and conditions[0] < 0 and self.random.random() < 0.75:
            noun = self.nouns[-conditions.pop(0) - 1]
            # "Every A is not a B" can be read in two ways, and "No A is a B" in one.
            subject = f"Every {noun}" if conclusion > 0 else f"No {noun}"
            conclusion = abs(conclusion)
        if conditions:
            subject += f" who is {' and '.join([self.phrases[-v] for v in conditions])}"
        elif conclusion < 0:
            subject, conclusion = "Nobody", -conclusion
        return f"{subject} is {self.phrases[conclusion]}."

    def fact(self, clause: Clause, person: int) -> str:
        options = " or ".join([self.phrases[v] for v in clause])
        return f"{self.names[person]} is {'either ' * (len(clause) > 1)}{options}."


WORDINGS: dict[str, Callable[[Problem, Random], Wording]] = {
    "grl": _GroundedRules,
    "rcl": _RelativeClauses,
    "ruletaker": _RuleTaker,
}
