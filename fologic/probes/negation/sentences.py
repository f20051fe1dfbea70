"""Which hypotheses are complete sentences, and so can follow "it is not true that"."""
# ruff: noqa: SIM905

import re

_WORD = re.compile(r"[^\W_]+(?:[-'][^\W_]+)*")
# After any other word, 's is taken for a possessive.
_CONTRACTION = re.compile(r"(it|he|she|that|there|here|what)'s|[^']*'(t|re|m|ve|ll|d)")

_LONG = 7  # words

_AUXILIARIES = frozenset(
    """is are was were am has have had do does did can cannot could will would shall should may
    might must""".split()
)
_SUBJECT_PRONOUNS = frozenset("i he she we they you it".split())
_IRREGULAR_PASTS = frozenset(
    """ate became began bit blew bought broke brought built came caught chose cut drank drew drove
    fell felt flew forgot fought found gave got grew heard held hid hit hung hurt kept knew laid
    lay led left let lost made meant met paid put quit ran rang read rode rose said sang sank sat
    saw sent set shook shot shut slept slid sold spent spoke stole stood struck swam swung taught
    thought threw told took understood went woke won wore wrote""".split()
)
_PLURALS = frozenset("people men women children police couple both all".split())
_DETERMINERS = frozenset(
    """a an the his her its their my our your these those some no two three four five six several
    many""".split()
)
_BEFORE_NOUNS = _DETERMINERS.union(
    """about across after against along and around at before behind beside between by down during
    for from in inside into near next of off on or out outside over through to together under up
    with without""".split()
)


def is_sentence(text: str, parse: str | None = None) -> bool:
    """The paper's rule if the corpus has a parse; otherwise, whether there is a finite verb."""
    if "?" in text:
        return False
    if parse is not None:
        return parse.startswith("(ROOT (S ")
    if " is " in text or " are " in text:
        return True
    text = text.lower().rstrip(".").replace("’", "'")
    plain = text.replace(" ", "").isalnum()  # then `split` finds the same words, and faster
    return _has_finite_verb(text.split() if plain else _WORD.findall(text))


def _has_finite_verb(words: list[str]) -> bool:
    """Whether some word, by its ending and the word before it, could be a subject's verb."""
    for n in range(1, len(words)):
        before, word = words[n - 1], words[n]
        if word in _AUXILIARIES or before in _SUBJECT_PRONOUNS:
            return True
        if "'" in before and _CONTRACTION.fullmatch(before):
            return True
        if word in _BEFORE_NOUNS or before in _BEFORE_NOUNS or word[-3:] == "ing":
            continue
        if before[-3:] == "ing" and n > 1 and words[n - 2] not in _DETERMINERS:
            continue  # an object, as in "riding bikes"
        inflected = _ends_in_s(word) or word[-2:] == "ed" or word in _IRREGULAR_PASTS
        if inflected or _ends_in_s(before) or before in _PLURALS:
            return True
    # A bare verb shows no ending, but a long fragment seldom does without a participle.
    return len(words) >= _LONG and "ing " not in " ".join([*words, ""])


def _ends_in_s(word: str) -> bool:
    return word[-1] == "s" and word[-2:] not in ("ss", "'s")
