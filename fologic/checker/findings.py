"""What a search knows so far, which still stands when its time runs out."""

from dataclasses import dataclass

from fologic.checker.witnesses import Witness

OUT_OF_MEMORY = "undecided: the search has reached its limits of memory"


@dataclass
class Findings:
    """No string that is sought is shorter than `low`, and `best` is the shortest found so far."""

    low: int
    max_length: int | None
    shortest: bool = True  # whether to go on after the first
    best: Witness | None = None
    is_exhausted: bool = False  # there is none at any length

    @property
    def last(self) -> int | None:
        """The greatest length that is still of interest."""
        return self.best.length - 1 if self.best else self.max_length

    def last_within(self, horizon: int) -> int:
        return horizon if self.last is None else min(horizon, self.last)

    @property
    def is_done(self) -> bool:
        if self.is_exhausted or (self.best and not self.shortest):
            return True
        return self.last is not None and self.low > self.last

    def rule_out(self, longest: int | None) -> None:
        """Record that there is no string of up to this length, or with None of any length."""
        if self.best and (longest is None or longest >= self.best.length):
            raise AssertionError(f"a method has ruled out {self.best}")
        if longest is None:
            self.is_exhausted = True
        else:
            self.low = max(self.low, longest + 1)

    def offer(self, found: Witness) -> None:
        if found.length < self.low:
            raise AssertionError(f"a method has ruled out {found}")
        if self.last is None or found.length <= self.last:
            self.best = found
