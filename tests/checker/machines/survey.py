"""How many random questions with order are decided, and whether brute force agrees.

Each seed asks if a sentence is satisfiable, if it is valid, and if it implies another.
"""

import random
import sys
from collections import Counter

from fologic import UndecidedError, witness
from tests.generators import all_strings, random_ordered

SECONDS, LONGEST = 5, 5


def survey(seeds):
    strings, answers = all_strings("abc", LONGEST), Counter()
    for seed in seeds:
        rng, causal = random.Random(seed), seed % 2 == 0
        one, other = (random_ordered(rng, causal=causal) for _ in range(2))
        for sentence in (one, ~one, one & ~other):
            try:
                found = witness(sentence, "abc", timeout=SECONDS)
            except UndecidedError:
                answers["undecided", "causal" if causal else "may look ahead"] += 1
                continue
            least = next((len(string) for string in strings if sentence.decide(string)), None)
            assert least == (found.length if found and found.length <= LONGEST else None), seed
            answers["a shortest string" if found else "a proof"] += 1
    return answers


if __name__ == "__main__":
    print(survey(range(int(sys.argv[1]))))
