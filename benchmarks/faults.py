"""Models with planted faults, each of a kind that trained networks have.

`DESIGNED_ON` was written before the search, and the search was built with it in view. `UNSEEN` was
written afterwards, and the search has not been changed to suit it.
"""

import re
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from benchmarks.sentences import DYCK, MAJORITY

EQUAL = "#a = #b"
BLOCKS = "forall p. Q_a(p) -> #q<p[not Q_a(q)] = 0"
AN_BN = f"#a = #b and {BLOCKS}"
AN_BN_CN = f"#a = #b = #c and ({BLOCKS}) and forall p. Q_b(p) -> #q<p[Q_c(q)] = 0"
PARITY = "re:a*(ba*ba*)*"
UNIQUE_MODE = "(#a > #b and #a > #c) or (#b > #a and #b > #c) or (#c > #a and #c > #b)"


class Fault(NamedTuple):
    name: str
    language: str
    accepts: Callable[[str], bool]
    alphabet: str = "ab"

    def model(self, strings: list[str]) -> list[bool]:
        return [bool(self.accepts(string)) for string in strings]


def lead(s: str) -> int:
    return s.count("a") - s.count("b")


def depths(s: str) -> list[int]:
    return list(accumulate((1 if symbol == "a" else -1 for symbol in s), initial=0))


def is_dyck(s: str) -> bool:
    return lead(s) == 0 and min(depths(s)) == 0


DESIGNED_ON = [
    Fault(
        "counts saturate at 127",
        MAJORITY,
        lambda s: min(s.count("a"), 127) > min(s.count("b"), 127),
    ),
    Fault("input is cut at 384", MAJORITY, lambda s: lead(s[:384]) > 0),
    Fault("the ratio drifts by 0.6%", MAJORITY, lambda s: s.count("a") > 1.006 * s.count("b")),
    Fault(
        "a run of 24 flips the verdict",
        MAJORITY,
        lambda s: (lead(s) > 0) != ("a" * 24 in s),
    ),
    Fault(
        "one window of 18 flips the verdict",
        MAJORITY,
        lambda s: (lead(s) > 0) != ("abbabaaabbbabaabab" in s),
    ),
    Fault("position 137 is not seen", "#a > 0", lambda s: "a" in s[:136] + s[137:]),
    Fault("150 b's drown an a", "#a > 0", lambda s: 150 * s.count("a") > s.count("b")),
    Fault("a gap under 0.3% is not seen", EQUAL, lambda s: abs(lead(s)) <= 0.003 * len(s)),
    Fault("depth is limited to 32", DYCK, lambda s: is_dyck(s) and max(depths(s)) <= 32),
    Fault(
        "order is ignored past position 64",
        DYCK,
        lambda s: lead(s) == 0 and min(depths(s[:64])) == 0,
    ),
    Fault(
        "only the first and last 8 are checked for order",
        AN_BN,
        lambda s: (
            lead(s) == 0 and "b" not in s[: len(s) // 2][:8] and "a" not in s[len(s) // 2 :][-8:]
        ),
    ),
    Fault(
        "past 50, c's may be one too many",
        AN_BN_CN,
        lambda s: (
            re.fullmatch("a*b*c*", s) is not None
            and lead(s) == 0
            and 0 <= s.count("c") - s.count("a") <= (s.count("a") > 50)
        ),
        "abc",
    ),
    Fault("the count sticks at 255", PARITY, lambda s: min(s.count("b"), 255) % 2 == 0),
    Fault(
        "positions 301 and 302 are not seen",
        "re:(ab)*",
        lambda s: len(s) % 2 == 0 and re.fullmatch("(ab)*", s[:300] + s[302:]) is not None,
    ),
    Fault("a match fades after 200", "re:.*abba.*", lambda s: "abba" in s[-200:]),
]


def in_float16(s: str) -> bool:
    return np.float16(s.count("a") / max(1, len(s))) > np.float16(0.668)


def leaks(s: str) -> float:
    return sum((1 if symbol == "a" else -1) * 0.99999**age for age, symbol in enumerate(s[::-1]))


def by_chunks(s: str) -> bool:
    return any("aab" in s[start : start + 128] for start in range(0, len(s), 128))


def is_mode(s: str) -> bool:
    counts = sorted(map(s.count, "abc"))
    return counts[2] > counts[1] or (counts[0] == counts[2] > 40)


def nests(s: str, remembered: int) -> bool:
    """Two kinds of bracket, at most two deep. One that was opened long ago matches either kind."""
    stack: list[tuple[str, int]] = []
    for place, symbol in enumerate(s):
        if symbol in "ac":
            stack.append((symbol, place))
        elif not stack:
            return False
        else:
            opener, since = stack.pop()
            if opener + symbol not in ("ab", "cd") and place - since <= remembered:
                return False
        if len(stack) > 2:
            return False
    return not stack


UNSEEN = [
    Fault("a share is rounded to float16", "#a > 2#b", in_float16),
    Fault("the count leaks", "#a >= #b", lambda s: leaks(s) > -1e-9),
    Fault("the count wraps at 256", "#a >= 3", lambda s: s.count("a") % 256 >= 3),
    Fault(
        "the last symbol is lost at lengths that 64 divides",
        EQUAL,
        lambda s: lead(s[:-1] if len(s) % 64 == 0 else s) == 0,
    ),
    Fault("a match across two chunks is lost", "re:.*aab.*", by_chunks),
    Fault("a tie of three past 40 is a win", UNIQUE_MODE, is_mode, "abc"),
    Fault(
        "positions slip by one after 250",
        "#p[Q_a(p) and MOD^0_2(p)] = 0",
        lambda s: "a" not in (s[:250] + "b" + s[250:])[1::2],
    ),
    Fault(
        "a dip below zero is forgiven after depth 20",
        DYCK,
        lambda s: lead(s) == 0 and min(depths(s)) >= -(max(depths(s)) > 20),
    ),
    Fault(
        "an opener is forgotten after 100",
        "re:(a(ab|cd)*b|c(ab|cd)*d)*",
        lambda s: nests(s, 100),
        "abcd",
    ),
    Fault(
        "each c adds 1/300 of an a", MAJORITY, lambda s: lead(s) + s.count("c") // 300 > 0, "abc"
    ),
    Fault(
        "the flip-flop's bit fades after 90",
        "re:[abc]*ac*",
        lambda s: s[-91:].rstrip("c").endswith("a"),
        "abc",
    ),
    Fault(
        "one vector of counts is memorised wrongly",
        MAJORITY,
        lambda s: (lead(s) > 0) != ((s.count("a"), s.count("b")) == (7, 23)),
    ),
]
