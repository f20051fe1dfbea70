"""Signs and text as LaTeX."""

import re

_PAIRS = r"""
    α \alpha  β \beta  γ \gamma  δ \delta  ε \varepsilon  ζ \zeta  η \eta  θ \theta  ι \iota
    κ \kappa  λ \lambda  μ \mu  ν \nu  ξ \xi  π \pi  ρ \rho  σ \sigma  ς \varsigma  τ \tau
    υ \upsilon  φ \varphi  χ \chi  ψ \psi  ω \omega  Γ \Gamma  Δ \Delta  Θ \Theta  Λ \Lambda
    Ξ \Xi  Π \Pi  Σ \Sigma  Υ \Upsilon  Φ \Phi  Ψ \Psi  Ω \Omega
    ⊤ \top  ⊥ \bot  ¬ \lnot  ∧ \land  ∨ \lor  → \rightarrow  ↔ \leftrightarrow  ∃ \exists  ∀ \forall
    ≠ \neq  ≤ \leq  ≥ \geq  ∈ \in  √ \surd  … \ldots  ½ \frac{1}{2}
    * ^*  ′ '  ₂ _2  ₃ _3  ᵢ _i  ⁰ ^0  ¹ ^1  ² ^2  ³ ^3  ⁴ ^4  ⁵ ^5  ⁿ ^n  ᵖ ^p  ⁻ ^-
""".split()  # noqa: SIM905

# The characters that LaTeX would not print as they are. MathJax reads no commands inside text, so
# all are written for mathematics mode.
_RESERVED = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "<>|"},
    "\\": r"{\backslash}",
    "~": r"{\sim}",
    "^": r"\hat{\ }",
    "`": r"\grave{\ }",
}
SIGNS = dict(zip(_PAIRS[::2], _PAIRS[1::2], strict=True)) | _RESERVED
COMMANDS = {sign: command for sign, command in SIGNS.items() if re.fullmatch(r"\\\w\w+", command)}

LITERAL = {sign: f"{{{command}}}" for sign, command in COMMANDS.items()} | _RESERVED | {" ": r"\ "}
_LITERAL_OR_PLAIN = re.compile("([{0}])|([^{0}]+)".format(re.escape("".join(LITERAL))))
_IN_TEXT = {"“": "``", "”": "''", "/": r"\slash{}"}  # a line may break after that slash
# Beside a word, as in sat_exactly, an underscore is part of a name.
_INDEX_OR_CHARACTER = re.compile(r"(?<![a-z]{2})([_^])(?![a-z]{2})(\{[^}]*\}|[^\W_])|.")


def literal(font: str, text: str) -> str:
    """A user's text, for mathematics mode, where each character stands for itself."""
    return _LITERAL_OR_PLAIN.sub(lambda m: LITERAL[m[1]] if m[1] else rf"\{font}{{{m[2]}}}", text)


def prose(text: str) -> str:
    """For text mode in pdfLaTeX, with subscripts and signs set as mathematics."""

    def replace(match: re.Match[str]) -> str:
        if match[1]:
            index = "".join(SIGNS.get(c, c) for c in match[2].strip("{}"))
            return rf"\({match[1]}{{{index}}}\)"
        return rf"\({SIGNS[match[0]]}\)" if match[0] in SIGNS else _IN_TEXT.get(match[0], match[0])

    return _INDEX_OR_CHARACTER.sub(replace, text)
