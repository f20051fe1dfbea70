"""Damaged text, in each notation, gives a sentence or a FologicError.

`python -m tests.logic.test_fuzz SEED TEXTS` tries a larger sample.
"""

import random
import sys
from collections import Counter

import pytest

from fologic import FologicError, evaluate, parse
from fologic.export import to_latex
from tests.generators import random_ordered, random_pattern, random_sentence
from tests.known import EXAMPLES

SIGNS = [*'()[]{}.,;:#"\\^_=<>-+*/ 019xpa\n']

PLAIN = [
    *(case["formula"] for case in EXAMPLES),
    'let f(x) := if(x > 1, #{"a": 2}, x); f(2) > 0',
]
INDEXED = [
    "let w := 2; let f(b, x) := ⋁_{y=0}^{w} yb + 1 = x; f(3, #a)",
    "let E(i) := ∃m_1, …, m_i. ⋀_{j=1}^{i} m_j > #p[MOD^j_i(p)]; or_{i=1}^2 E(i)",
]
COPIED = [
    r"$\exists x \left[ \exists^{=x} p.\, Q_{\text{a}}(p) \wedge x \ge \frac{1}{2} \right]$",
    r"k := 2; \exists z_1 \dots \exists z_k [\bigwedge_{i=1}^k \exists^{=z_i} p. MOD^i_k(p)]",
    r'\begin{equation} \#\texttt{"a}\_\texttt{"} > \tfrac12 \#_{q}[\top] \tag{3}\end{equation}',
    "∃𝑥.(∃=𝑥𝑝.𝑄𝑎(𝑝) ∧ ∃⁼²p. (Qₐ(p) ∧ MOD⁰₂(p)))",
]
PROGRAMS = [
    'x = # !"a" >= 2 || "a" && !true // so',
    '#import pred\nx = #[pred] "a" == 1\ny = #(x && pos_even) != 0',
    'x = min(#"a", -#"b") if "b" else 1\nx = 3 * x - 1 < max(#"a", 2)\n',
]

# For each notation: a text in it, the pieces to put into that, and the name of its file.
NOTATIONS = {
    "plain": (
        lambda rng: rng.choice(PLAIN),
        [*"∃∀¬", "let ", ":=", "if(", "Q_", "MOD", "{a: 1}", "f(", 're"a*"'],
        None,
    ),
    "order": (
        lambda rng: str(random_ordered(rng, 1)),
        [*"qr≤∃∀", "<=p", "=last", "-1", "-1000", "#q<p[", "∃x. x > "],
        None,
    ),
    "indexed": (
        lambda rng: rng.choice(INDEXED),
        [*"ijw…⋀⋁", "_{i=1}^{2}", "_i", "f(", "E(", "let ", ":="],
        None,
    ),
    "latex": (
        lambda rng: rng.choice(COPIED) if rng.random() < 0.7 else to_latex(random_sentence(rng, 2)),
        [*"$%&~“”²ₐ𝑎\u0338", r"\frac", r"\texttt{", r"\text{", r"\{", r"\#", r"\alpha", r"\\"],
        None,
    ),
    "c-rasp": (
        lambda rng: rng.choice(PROGRAMS),
        ["!", "&&", "==", " if ", " else ", "min(", "#import ", "#cstar", "[pred4]", '"b"', "²"],
        "damaged.cr",
    ),
    "pattern": (
        lambda rng: "re:" + random_pattern(rng, 2, fancy=True),
        [*"?|$b", "(?", "(?i", "(?x)", "(?P<n>", "(?#", "(?<!", "{2,", "[^", r"\N{", r"\x", r"\W"],
        None,
    ),
}


def outcomes(notation, seed, texts):
    rng, found = random.Random(seed), Counter()
    sound, pieces, source = NOTATIONS[notation]
    for _ in range(texts):
        text = sound(rng)
        for _ in range(rng.choice([1, 1, 2, 3])):
            cut = rng.randrange(len(text) + 1)
            piece = rng.choice(rng.choice([SIGNS, pieces, [""], text.split(" ")]))
            text = text[:cut] + piece + text[cut + rng.randint(0, 3) :]
        try:
            sentence = parse(text, source=source)
            found[evaluate(sentence, rng.choice(["a", "abca"]))] += 1
        except FologicError:
            found["refused"] += 1
        except Exception as error:
            raise AssertionError(text) from error
        else:
            assert parse(str(sentence)) is sentence, text
    return found


@pytest.mark.parametrize("notation", NOTATIONS)
def test_damaged_text_gives_a_sentence_or_an_error(notation):
    texts = 4000 if notation == "plain" else 800
    assert set(outcomes(notation, 0, texts)) == {True, False, "refused"}


if __name__ == "__main__":
    for notation in NOTATIONS:
        print(notation, dict(outcomes(notation, *map(int, sys.argv[1:]))))
