"""f and T′ on one string, in plain Python, as an oracle."""

import re

from fologic import reference


def f(string, width, omega="Ω"):
    """Equation 2, letter for letter."""
    rows = range(1, len(string) + 2)
    return "".join(omega * (k - 1) + string[k - 1 :] + omega * (width - len(string)) for k in rows)


def cancel(string, prefixes, separator):
    """The string without its run, and the number of prefixes in the run."""
    prefix = "|".join(prefixes)
    lead = f".+?(?={prefix})" if separator is None else f".*?{separator}"
    match = re.match(f"({lead})((?:{prefix})*)(.*)", string)
    return (match[1] + match[3], len(re.findall(prefix, match[2]))) if match else (string, 0)


def negation_aware(classifier, string, prefixes, separator):
    plain, negations = cancel(string, prefixes, separator)
    verdicts = [reference.evaluate(sentence, plain) for sentence in classifier]
    return verdicts[::-1] if negations % 2 else verdicts
