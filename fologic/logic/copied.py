"""Formulas as people copy them, from LaTeX or from a PDF, respelled in the notation."""

import json
import re
import unicodedata
from contextlib import suppress

from fologic.errors import FologicError
from fologic.logic.diagnosis import QUOTED, locate
from fologic.logic.escapes import COMMANDS, LITERAL

_PAIRS = r"""
    \neg ¬  \wedge ∧  \vee ∨  \to →  \implies →  \Rightarrow →  \longrightarrow →  \Longrightarrow →
    \iff ↔  \Leftrightarrow ↔  \longleftrightarrow ↔  \Longleftrightarrow ↔  \nexists ¬∃
    \ne ≠  \le ≤  \ge ≥  \leqslant ≤  \geqslant ≥  \lt <  \gt >  \cdot *  \times *  \ast *  \div /
    \bigwedge ⋀  \bigvee ⋁  \dots …  \cdots …  \prime '  \coloneqq :=  \colon :  \sharp #
    \lbrack [  \rbrack ]  \lvert |  \rvert |  \vert |  \# #  \_ _  \{ {  \} }  \lbrace {  \rbrace }
""".split()  # noqa: SIM905
_COMMANDS = {command: sign for sign, command in COMMANDS.items()}
_COMMANDS |= dict(zip(_PAIRS[::2], _PAIRS[1::2], strict=True))
_CHARACTERS = {spelling: character for character, spelling in LITERAL.items()}
_ESCAPE = "|".join(map(re.escape, _CHARACTERS))

_LATEX = re.compile(
    rf"""(?P<typed>\\texttt\{{"[^{{}}]*\}}) | (?P<quoted>{QUOTED}) | (?P<open>\{{) | (?P<close>\}})
    | (?P<fraction>\\[dt]?frac\s*(?:(?P<top>\w)\s*(?P<bottom>\w))?)
    | (?P<silent>\\(?:text(?:it|rm|sf|bf|tt|normal)?|math(?:rm|sf|it|bf|tt|cal|op)|operatorname|mbox
        |left|right|[bB]igg?[lr]?|(?:no)?limits|displaystyle|textstyle)(?![a-zA-Z])\s*)
    | (?P<space>%.* | \\(?:begin|end|tag|label)\*?\{{[^{{}}]*\}}
        | \\q?quad\s*(?:\(\d+\w?\))? | \\nonumber | \\[][()\\,;:!\s] | [$&~])
    | (?P<command>\\[a-zA-Z]+|\\.)""",
    re.VERBOSE,
)
_TYPED_PIECE = re.compile(rf"\\texttt\{{([^{{}}]*)\}}|({_ESCAPE})")

_LOOKALIKES = str.maketrans(
    "⩽⩾≦≧⇒⟹⟶⇔⟺⟷–∗⋅∙♯“”’‘˄˅⋯⟂",
    "≤≥≤≥→→→↔↔↔-***#\"\"''∧∨…⊥",
    "\u200b\u200c\u200d\u2060\u2061\u2062\u2063\ufeff\xad",
) | {ord("≔"): ":="}
# What is left of scripts once a PDF has flattened them.
_FLATTENED = [
    (r"\bQ ?([^\W_])\s*\(", r"Q_\1("),
    (r"\bMOD\s*(?:(\d+|[a-z])\s+(\d+|[a-z])|([^\W_])([^\W_]))\s*\(", r"MOD^\1\3_\2\4("),
    (r"∃\s*=\s*(\w+?)\s*([^\W\d]['′]*)\s*(?=[.\[(])", r"∃^{=\1}\2"),
    (r"([⋀⋁])\s*(\w+)\s+(\w)\s*=\s*(\w+)", r"\1_{\3=\4}^{\2}"),
]
_REPAIRS = [
    (r"\^\s*(?:\{\s*('+)\s*\}|('))", r"\1\2"),
    (r"#_\{([^\W\d]\w*\s*[<≤=][^{}]*)\}|#_([^\W\d]\w*)(?=\s*\[)", r"#\1\2"),
    (r"([∃∀]\s*[\w', ]+):(?!=)", r"\1."),
    (r"(^|;)(\s*)(?!let\b)(?=[^\W\d][\w'{}]*\s*(\([^()]*\))?\s*:=)", r"\1\2let "),
]


def respelled(text: str, source: str | None) -> str:
    """Line breaks are kept, so that an error in the result names the right line."""
    original = text
    if "\\" in re.sub(QUOTED, "", text) or "$" in text or r"\texttt" in text:
        text = _from_latex(text, source)
    pieces = re.split(f"({QUOTED}|//.*)", re.sub("“([^“”\n]*)”", r'"\1"', text))
    for index in range(0, len(pieces), 2):
        piece = _from_unicode(pieces[index])
        for pattern, repair in _REPAIRS + _FLATTENED * (":=" not in text):
            piece = re.sub(pattern, repair, piece)
        pieces[index] = piece
    text = "".join(pieces)
    # A displayed formula is often the end of a sentence of prose.
    return text if text == original else re.sub(r"[.,](\s*)$", r"\1", text)


def _from_unicode(text: str) -> str:
    text = re.sub("\u0338\\s*=", "≠", unicodedata.normalize("NFC", text)).translate(_LOOKALIKES)
    marks = {"<super>": "^", "<sub>": "_"}
    done, script = [], ""
    for character in text:
        mark = marks.get(unicodedata.decomposition(character).partition(" ")[0], "")
        done += ["}" * bool(script), f"{mark}{{" * bool(mark)] if mark != script else []
        done.append(character if character == "…" else unicodedata.normalize("NFKC", character))
        script = mark
    return re.sub(r"(?<=[^\W_])_\{(\w+)\}", r"_\1 ", "".join(done) + "}" * bool(script))


def _from_latex(text: str, source: str | None) -> str:
    groups: list[list[str]] = [[]]  # what has been written inside each brace that is open
    fractions: list[tuple[int, list[str]]] = []  # the depth of each, and its arguments so far
    place = 0
    while match := _LATEX.search(text, place):
        groups[-1].append(text[place : match.start()])
        place, written = match.end(), ""
        match match.lastgroup:
            case "typed":
                written, place = _typed(text, match.start())
            case "quoted":
                written = match[0]
            case "open":
                groups.append([])
            case "close" if len(groups) == 1:
                raise FologicError(locate("this brace closes nothing", text, match.start(), source))
            case "close" if fractions and fractions[-1][0] == len(groups) - 1:
                fractions[-1][1].append("".join(groups.pop()))
                if len(fractions[-1][1]) == 2:
                    written = "(({})/({}))".format(*fractions.pop()[1])
            case "close":
                inner = "".join(groups.pop())
                written = _group(inner, "".join(groups[-1][-8:]).rstrip())
            case "fraction" if match["top"]:
                written = f"({match['top']}/{match['bottom']})"
            case "fraction":
                fractions.append((len(groups), []))
            case "space":
                written = "\n" if "\n" in match[0] else " "
            case "command":
                written = _command(match[0], text, match.start(), source)
        groups[-1].append(written)
    if len(groups) > 1 or fractions:
        raise FologicError(locate("a brace is missing", text, len(text.rstrip()), source))
    return "".join(groups[0]) + text[place:]


def _group(inner: str, before: str) -> str:
    """Braces stay only around a script."""
    if before.endswith("Q_"):
        inner = inner.strip()
        return inner if inner[:1] in '{"' else json.dumps(inner, ensure_ascii=False)
    return f"{{{inner.strip()}}}" if before.endswith(("_", "^")) else inner


def _command(command: str, text: str, place: int, source: str | None) -> str:
    if command in _COMMANDS:
        return _COMMANDS[command]
    name = command[1:].removeprefix("var").replace("ambda", "amda")
    with suppress(KeyError):
        return unicodedata.lookup(f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {name}")
    raise FologicError(
        locate(f"the LaTeX command {command} has no meaning here", text, place, source)
    )


def _typed(text: str, place: int) -> tuple[str, int]:
    """The quoted symbol that `escapes.literal` wrote at a place, and where it ends."""
    symbol = ""
    while not re.fullmatch(QUOTED, symbol) and (piece := _TYPED_PIECE.match(text, place)):
        symbol += _CHARACTERS[piece[2]] if piece[2] else piece[1]
        place = piece.end()
    return symbol, place
