"""Which hypotheses are one statement, and so are denied as a whole by "it is not true that".

If a hypothesis has a parse, the root must be an S that does not open with a bare verb. Otherwise a
rule on word endings and function words looks for a finite verb.
"""
# ruff: noqa: SIM905

import re
from collections.abc import Iterable
from typing import Literal

LeftOutAs = Literal[
    "several_sentences", "several_clauses", "openers", "imperatives", "not_sentences"
]

_WORD = re.compile(r"[^\W_]+(?:[-'][^\W_]+)*")
# After any other word, 's is taken for a possessive.
_CONTRACTION = re.compile(r"(it|he|she|that|there|here|what)'s|[^']*'(t|re|m|ve|ll|d)")
_ROOT = re.compile(r"\(\s*(?:ROOT|TOP)?\s*\(([A-Z]+)\b")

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

# These are about an eighth of English text, and other languages hardly use them.
_ONLY_ENGLISH = frozenset(
    "the and with that this they there it not are were have she his you from".split()
)
_LEAST_ENGLISH_SHARE = 0.03

_QUESTION_MARKS = "?？؟"
_STOPS = re.compile(rf"[.!;。！；।۔{_QUESTION_MARKS}]")
_MORE_AFTER_STOP = re.compile(
    r"[。！；।۔][^\w。！；।۔]*\w|[!;][^\w\s!;]*\s[^\w!;]*\w|[a-z]{2}[.!][A-Z][a-z]"
)
_WORDS_AROUND_DOT = re.compile(r"\b(\w+)[^\w.]*+\.[^\w\s]*+\s\W*+(?=(\w+))")
_ABBREVIATIONS = frozenset(
    """mr mrs ms dr prof st mt ft jr sr gen gov sen rep rev lt col sgt capt inc corp co ltd vs etc
    approx ave dept vol fig jan feb aug sept oct nov dec oz lb lbs""".split()
)
_SURE_STARTS = frozenset("A An The This That There It He She We They You I His Her".split())

_INTERJECTIONS = "yes yeah yep nope nah oh ah um uh hmm okay ok wow hey hi hello alas"
_CONNECTIVES = "and but or however anyway therefore moreover furthermore nevertheless"
_OPENERS_BEFORE_COMMA = (
    "no|well|so|sure|right|alright|thanks|thank you|sorry|look|listen|of course|in fact|indeed|"
    "actually|besides|also|still|yet|thus|finally|frankly|honestly|(?:un)?fortunately|sadly|"
    "luckily|hopefully|you know|you see|i mean|by the way|for (?:example|instance)"
)
_OPENER = re.compile(
    rf"\W*(?:(?:{'|'.join(f'{_INTERJECTIONS} {_CONNECTIVES}'.split())})\b"
    rf"|(?:{_OPENERS_BEFORE_COMMA})(?:\s*[,:—–]|\s+-)"
    r"|(?:no|well|so|sure) (?:i|he|she|we|they|you|it|there|that|the)\b)"
)

_ALWAYS_COMMANDS = frozenset("please let let's lets don't dont do be never always".split())
_COMMAND_VERBS = frozenset(
    """add allow ask avoid beware bring buy call check choose click close come consider contact
    continue drink drive eat enjoy enter feed find follow forget get give go have head help hold
    imagine join keep learn leave listen look make meet move note open pay pick play put read
    remember run say see send show sit stand start stay stop take talk tell think try turn use
    visit wait walk watch wear write""".split()
)
_BEFORE_COMMANDS = frozenset("just now then first next simply kindly".split())
_SUBORDINATORS = frozenset(
    """if when whenever while once unless until since because although though as where what whatever
    whether how why that""".split()
)
_EPITHET = re.compile("[A-Z][a-z]+ the [A-Z]")  # "Peter the Great"
_OBJECT_STARTS = frozenset("a an the your me him us them yourself".split())
# Any other word that an object follows is taken for a verb.
_NOT_VERBS = (_BEFORE_NOUNS | _SUBORDINATORS | _PLURALS | _SUBJECT_PRONOUNS | _AUXILIARIES).union(
    """today tonight yesterday tomorrow sometimes often soon later here there maybe perhaps even not
    half twice such quite almost neither either despite among above below beneath beyond within upon
    like unlike throughout toward per so also still yet thus overall""".split()
)
# Most hypotheses start with one of these, and so with neither an opener nor a command.
_SUBJECT_STARTS = (_DETERMINERS | _PLURALS | _SUBJECT_PRONOUNS) - {"no", "i", "you"}
_SUBJECT_STARTS |= {word.title() for word in _SUBJECT_STARTS}

_LINKS = "but|yet|so|although|though|whereas|while|however|instead|rather"
# A plain "and" is no break: "a man sings and a woman dances" is denied as a whole.
_BREAK = re.compile(rf"(?:,|:|\s--?)\s+(?:(and|or|{_LINKS})\s)?|[—–]\s*|\s(but|whereas)\s")
_MARKS = re.compile(rf"[.!;。！；।۔{_QUESTION_MARKS},:—–-]")


def is_english(texts: Iterable[str]) -> bool:
    words = _WORD.findall(" ".join(texts).lower())
    return sum(word in _ONLY_ENGLISH for word in words) >= _LEAST_ENGLISH_SHARE * len(words)


def obstacle(
    text: str, parse: str | None = None, *, english: bool = True, keep_fragments: bool = False
) -> LeftOutAs | None:
    """What keeps a prefix from denying the text, if anything. Outside English only stops count."""
    if reason := beyond_a_prefix(text):
        return reason
    if text[:1] == ",":  # it would pass for the prefix's own
        return "not_sentences"
    if not (text and english and (text.isascii() or _is_mostly_ascii(text))):
        return None if text else "not_sentences"
    if text.partition(" ")[0] not in _SUBJECT_STARTS:
        if _OPENER.match(text.lower()):
            return "openers"
        if _is_imperative(text):
            return "imperatives"
    return None if keep_fragments or is_complete(text, parse) else "not_sentences"


def beyond_a_prefix(text: str) -> LeftOutAs | None:
    """Why a prefix might cover only the start of the text, if it might."""
    if not (_MARKS.search(text.removesuffix(".")) or " but " in text or " whereas " in text):
        return None
    if _STOPS.search(text.removesuffix(".")):
        if any(mark in text for mark in _QUESTION_MARKS):
            return "not_sentences"
        if _has_several_sentences(text):
            return "several_sentences"
    return "several_clauses" if _has_several_clauses(text) else None


def is_complete(text: str, parse: str | None = None) -> bool:
    """The paper's rule if the corpus has a parse; otherwise, whether there is a finite verb."""
    if parse is not None:
        if parse.startswith("(ROOT (S "):  # nine in ten, and quicker than the pattern
            return not parse.startswith("(ROOT (S (VP (VB ")  # a bare verb with no subject
        if root := _ROOT.match(parse):
            return root[1] == "S"
    return " is " in text or " are " in text or _has_finite_verb(_words(text))


def _words(text: str) -> list[str]:
    text = text.lower().rstrip(".").replace("’", "'")
    plain = text.replace(" ", "").isalnum()  # then `split` finds the same words, and faster
    return text.split() if plain else _WORD.findall(text)


def _is_mostly_ascii(text: str) -> bool:
    return 2 * len(text.encode("ascii", "ignore")) > len(text)


def _has_several_sentences(text: str) -> bool:
    return _MORE_AFTER_STOP.search(text) is not None or any(
        after in _SURE_STARTS or not _may_take_a_dot(before, after)
        for before, after in _WORDS_AROUND_DOT.findall(text)
    )


def _has_several_clauses(text: str) -> bool:
    """True of "Dogs bark, but cats run", and not of "If dogs bark, cats run" or of a list."""
    pieces = _BREAK.split(text.lower())
    parts = [_words(part) for part in pieces[::3]]
    links = [first or second for first, second in zip(pieces[1::3], pieces[2::3], strict=True)]
    begun = False  # whether a main clause has gone before
    for words, link in zip(parts, [None, *links], strict=True):
        if not words:
            continue
        subject = words[0].partition("'")[0]
        sure = subject in _SUBJECT_PRONOUNS or subject == "there"
        finite = _has_finite_verb(words)
        if begun and finite and (sure or (link and _starts_with_subject(words))):
            return True
        begun |= finite and (sure or subject in _SUBJECT_STARTS or subject not in _NOT_VERBS)
    return False


def _starts_with_subject(words: list[str]) -> bool:
    """Not so ", and checks a cake", nor the end of a list, as in ", and red shoes"."""
    first, second = words[:2]
    if first in _SUBJECT_STARTS or second in _AUXILIARIES:
        return True
    is_verb = first in _AUXILIARIES or first.endswith(("ing", "ed")) or second in _BEFORE_NOUNS
    return not (is_verb or first in _NOT_VERBS or (len(words) == 2 and _ends_in_s(second)))


def _may_take_a_dot(word: str, following: str) -> bool:
    """True of abbreviations, initials, "No. 5", and the ordinals of "am 3. Mai"."""
    if word.lower() == "no":
        return following.isdigit()
    return word.lower() in _ABBREVIATIONS or len(word) <= (2 if word.isdigit() else 1)


def _is_imperative(text: str) -> bool:
    if not (words := _words(text)):
        return False
    if _starts_with_command(words):
        return words[0] in _COMMAND_VERBS | _ALWAYS_COMMANDS or not _EPITHET.match(text)
    # "If it rains, go home."
    return (
        "," in text
        and words[0] in _NOT_VERBS
        and _starts_with_command(_words(text.partition(",")[2]))
    )


def _starts_with_command(words: list[str]) -> bool:
    if words and words[0] in _BEFORE_COMMANDS:
        words = words[1:]
    first, second, third = (*words, "", "", "")[:3]
    if first in _ALWAYS_COMMANDS:
        return True
    if second in _OBJECT_STARTS and first not in _NOT_VERBS:
        return len(first) > 1 and "'" not in first and not first.endswith(("ing", "ed", "ly"))
    if first not in _COMMAND_VERBS or second == "of" or second in _AUXILIARIES:
        return False
    is_subject = third in _AUXILIARIES and second not in _NOT_VERBS  # "Play time is over."
    return not is_subject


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
