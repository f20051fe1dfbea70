"""What is fixed before T′ is built."""

from collections.abc import Sequence
from dataclasses import dataclass

from fologic.errors import FologicError, LimitError
from fologic.nli.prefixes import check_prefixes
from fologic.nli.tokens import SEPARATOR

OMEGA = "Ω"  # the symbol that f pads with

MAX_PADDED_WIDTH = 8192  # f makes w² tokens of a row


@dataclass(frozen=True)
class Construction:
    """The paper's N and w, and the two choices that it leaves open.

    With a `separator`, the run of prefixes is the one just after it. With None, as in the paper,
    it is the first run from position 2 on. T′ reads f(σ) if `padded`, and otherwise σ itself.
    """

    prefixes: Sequence[Sequence[str]]
    width: int
    separator: str | None = SEPARATOR
    padded: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "prefixes", tuple(map(tuple, self.prefixes)))
        check_prefixes(self.prefixes)
        if self.width < 1:
            raise FologicError(f"the width w is at least 1, not {self.width}")
        if self.padded and self.width > MAX_PADDED_WIDTH:
            raise LimitError(
                f"with f the width w is at most {MAX_PADDED_WIDTH:,}, not {self.width:,}; "
                "set a smaller width, or do without f"
            )
        if any(self.separator in prefix for prefix in self.prefixes):
            raise FologicError(f"a prefix holds the separator {self.separator}")
        self.check_symbols(self.symbols)

    @property
    def symbols(self) -> list[str]:
        """The symbols that T′ must know besides T's."""
        found = [symbol for prefix in self.prefixes for symbol in prefix]
        return list(dict.fromkeys(found if self.separator is None else [*found, self.separator]))

    @property
    def input_length(self) -> int:
        """The length of the longest string that T′ reads."""
        return self.width * (self.width + 1) if self.padded else self.width

    def check_symbols(self, symbols: Sequence[str]) -> None:
        if self.padded and OMEGA in symbols:
            raise FologicError(f"{OMEGA} is the symbol that f pads with, so it cannot be in use")
