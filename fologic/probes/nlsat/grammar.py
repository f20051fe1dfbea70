"""The three fragments of English. Each reads one lower-case sentence, with an open vocabulary.

A reader gives the clauses that the sentence says, or None if it is outside the fragment.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from fologic.probes.nlsat.words import word_list

EVERYONE = "*"  # the subject of a rule's literals, until the rule is grounded


class Literal(NamedTuple):
    subject: str  # empty in the grounded rule language
    predicate: str
    positive: bool
    object: str = ""

    def negated(self) -> "Literal":
        return Literal(self.subject, self.predicate, not self.positive, self.object)


Meaning = list[list[Literal]]

# Words with a logical meaning. Read as nouns, they would give a wrong clause in silence.
_RESERVED = "|".join(word_list("reserved"))
_WORD = rf"(?!(?:{_RESERVED})(?![\w-]))[^\W\d_]\w*(?:-\w+)*"
_NOUN = rf"{_WORD}(?: {_WORD})?"


def _rule(conditions: list[Literal], conclusion: Literal) -> Meaning:
    return [[*(condition.negated() for condition in conditions), conclusion]]


def _conditional(sentence: str) -> list[str]:
    """The conditions and then the conclusion of "if A and B then C", or nothing."""
    conditions, then, conclusion = sentence.partition(" then ")
    if not (then and conditions.startswith("if ")):
        return []
    return [*conditions[3:].removesuffix(",").split(" and "), conclusion]


def _each(
    pattern: re.Pattern[str], phrases: list[str], literal: Callable[..., Literal]
) -> list[Literal]:
    """The literal of each phrase, or nothing if one of them does not match."""
    matches = [match for phrase in phrases if (match := pattern.fullmatch(phrase))]
    return [literal(*match.groups()) for match in matches] if len(matches) == len(phrases) else []


_FOOD = re.compile(rf"(not? )?({_NOUN})")


def read_grl(sentence: str) -> Meaning | None:
    stated = sentence.startswith("there is ")
    phrases = [sentence.removeprefix("there is ")] if stated else _conditional(sentence)
    literals = _each(_FOOD, phrases, lambda no, noun: Literal("", noun, not no))
    return _rule(literals[:-1], literals[-1]) if literals else None


_JOB = re.compile(rf"(not )?an? ({_NOUN})")
_GENERAL = re.compile(rf"(?:(every|no) ?(?:one|body)|(every|no) ({_NOUN}))(?: who is (.+))?")
_PERSON = re.compile(_NOUN)


def read_rcl(sentence: str) -> Meaning | None:
    def jobs(subject: str, phrases: list[str]) -> list[Literal]:
        return _each(_JOB, phrases, lambda no, noun: Literal(subject, f"is a {noun}", not no))

    subject, _, predicate = sentence.rpartition(" is ")
    if _PERSON.fullmatch(subject):
        options = jobs(subject, predicate.removeprefix("either ").split(" or "))
        return [options] if options else None
    if not (match := _GENERAL.fullmatch(subject)):
        return None
    pronoun, determiner, noun, relative = match.groups()
    conditions = ([f"a {noun}"] if noun else []) + (relative.split(" and ") if relative else [])
    if not (literals := jobs(EVERYONE, [*conditions, predicate])):
        return None
    denied = (pronoun or determiner) == "no"
    return _rule(literals[:-1], literals[-1].negated() if denied else literals[-1])


_INDEFINITE = ("someone", "something")
_PRONOUNS = ("it", "they")
_SUBJECT = rf"(someone|something|it|they|the {_NOUN}|{_WORD})"
_ATTRIBUTE = re.compile(rf"(?:{_SUBJECT} (is|are) )?(not )?({_WORD})")
_RELATION = re.compile(rf"{_SUBJECT} (do(?:es)? not )?({_WORD}) (the {_NOUN})")
_GENERIC = re.compile(rf"(?:all )?({_WORD}(?:, {_WORD})*) (?:people|things) are (not )?({_WORD})")


def read_ruletaker(sentence: str) -> Meaning | None:
    if match := _GENERIC.fullmatch(sentence):
        conditions = [Literal(EVERYONE, f"is {word}", True) for word in match[1].split(", ")]
        return _rule(conditions, Literal(EVERYONE, f"is {match[3]}", not match[2]))
    if phrases := _conditional(sentence):
        literals = _statements(phrases)
        return _rule(literals[:-1], literals[-1]) if literals else None
    facts = _statements(re.split(", and | and |, ", sentence))
    return [[fact] for fact in facts] if facts and all(f[0] != EVERYONE for f in facts) else None


def _statements(phrases: list[str]) -> list[Literal]:
    """The literals of a RuleTaker sentence, which may speak of one unnamed individual."""
    literals: list[Literal] = []
    introduced = False
    for place, phrase in enumerate(phrases):
        if match := _ATTRIBUTE.fullmatch(phrase):
            subject, verb, no, word = match.groups()
            plural = verb == "are"
            predicate, other = f"is {word}", ""
        elif match := _RELATION.fullmatch(phrase):
            subject, no, verb, other = match.groups()
            plural = no == "do not " if no else not verb.endswith("s") or verb.endswith("ss")
            predicate = _third_person(verb) if no or subject == "they" else verb
        else:
            return []
        if plural and subject != "they":  # a plural names no individual
            return []
        if subject is None:  # "... is big and not red"
            if not literals or literals[-1].object:
                return []
            subject = literals[-1].subject
        elif subject in _INDEFINITE:
            if introduced or place == len(phrases) - 1:  # a second individual, or "there exists"
                return []
            subject, introduced = EVERYONE, True
        elif subject in _PRONOUNS:
            if not introduced:
                return []
            subject = EVERYONE
        literals.append(Literal(subject, predicate, not no, other))
    return literals


def _third_person(verb: str) -> str:
    if verb == "have":
        return "has"
    if re.search("[^aeiou]y$", verb):
        return f"{verb[:-1]}ies"
    return verb + ("es" if verb.endswith(("s", "x", "z", "ch", "sh", "o")) else "s")


READERS = {"grl": read_grl, "rcl": read_rcl, "ruletaker": read_ruletaker}
