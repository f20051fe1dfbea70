"""The notation for order, its builders, and the gallery's languages."""

import re
from pathlib import Path

import pytest

import fologic
from fologic import LAST, FologicError, back, before, count, exists, forall, parse, symbol_at, up_to
from fologic.export import to_latex
from tests.generators import all_strings

GALLERY = Path(__file__).parents[2] / "examples"


def nests(string, opening="a", closing="b", deepest=99):
    depths = [string[:n].count(opening) - string[:n].count(closing) for n in range(len(string) + 1)]
    return min(depths) == depths[-1] == 0 and max(depths) <= deepest


@pytest.mark.parametrize(
    ("name", "alphabet", "oracle"),
    [
        ("dyck.foc", "ab", nests),
        ("dyck.cr", "()", lambda s: s and nests(s, "(", ")")),
        ("bounded_dyck.foc", "ab", lambda s: nests(s, deepest=3)),
        ("shuffle_dyck.foc", "()[]", lambda s: nests(s, "(", ")") and nests(s, "[", "]")),
        ("anbn.foc", "abc", lambda s: s == "a" * (len(s) // 2) + "b" * (len(s) // 2)),
        ("anbncn.foc", "abc", lambda s: s == "".join(x * (len(s) // 3) for x in "abc")),
        ("contains_ab.foc", "abc", lambda s: "ab" in s),
        ("blocks.foc", "abc", lambda s: re.fullmatch("a+b+a+b+", s)),
    ],
)
def test_the_gallery(name, alphabet, oracle):
    sentence, strings = fologic.load(GALLERY / name), all_strings(alphabet, 14 - 2 * len(alphabet))
    assert [s for s in strings if fologic.evaluate(sentence, s)] == list(filter(oracle, strings))


@pytest.mark.parametrize(
    ("built", "text"),
    [
        (forall("p", count("a", within=up_to("p")) > 0), "forall p. #q ≤ p [Q_a(q)] > 0"),
        (exists("q", count("a", within=before("q")) > 0), "exists q. #r<q[Q_a(r)] > 0"),
        (exists("p", count({"a": 2}, within=up_to()) > 0), "∃p. #q<=p[true : {a: 2}] > 0"),
        (
            exists("p", count(symbol_at("a", "q"), "q", within=back(2)) > 0),
            "∃p. #q=p-2[Q_a(q)] > 0",
        ),
        (exists("p", symbol_at("a", offset=1)), "exists p. Q_a(p - 1)"),
        (exists("p", symbol_at("b"), within=LAST), "exists p=last. Q_b(p)"),
        (exists("p", forall("q", "Q_a(q)", within=before())), "∃p ∀q<p [Q_a(q)]"),
        (exists("last", exists("q", "Q_a(q)", within=up_to("last"))), "∃last. ∃q<=last. Q_a(q)"),
        (exists("last", count("a").equals(fologic.Variable("last"))), "exists last. #a = last"),
    ],
)
def test_builders_give_what_the_text_does(built, text):
    assert built is parse(text) is parse(str(built))


def test_latex():
    assert to_latex("∃p=last. Q_a(p-1) ∧ #q<=p[Q_b(q)] > 0") == (
        r"\exists p{=}\textit{last}[Q_{a}(p-1) \land \#q{\leq}p[Q_{b}(q)] > 0]"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("exists p. Q_a(p+1)", "only looks back"),
        ("exists p. #q=p+1[Q_a(q)] > 0", "only looks back"),
        ("exists p. exists q>p. Q_a(q)", "only looks back"),
        ("exists p. #q>=p[Q_a(q)] > 0", "only looks back"),
        ("exists p. Q_a(p-0)", "whole number from 1"),
        ("exists p. Q_a(p-1.5)", "whole number from 1"),
        ("exists p. exists q=p. Q_a(q)", "whole number from 1"),
        ("exists p. Q_a(p-1001)", "at most 1,000"),
        ("exists p, k. Q_a(p-k)", "an offset is a number"),
        ("exists p. exists q<p. Q_a(p)", "of its own position, q, and of no other"),
        ("exists p, q. #r<=p[true] < 1 + #r<q[true]", "would compare the positions"),
        ("#q<=p[Q_a(q)] > 0", "p is not bound"),
        ("#p<=p[Q_a(p)] > 0", "p is not bound"),
        ("exists x. x > 0 and #q<=x[true] > 0", "as a position and as a count"),
        ("exists p. #q=p-1[true : {a: 2}] > 0", "takes no weights"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(FologicError, match=f"{cause}.*line 1, column"):
        parse(text)
