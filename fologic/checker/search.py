"""Finding an accepted string, and then a shortest one."""

from collections.abc import Iterable, Iterator

from fologic.checker.encoding import encode, tally_names
from fologic.checker.found import Witness, checked_witness
from fologic.checker.solver import Deadline, Solver
from fologic.checker.space import Space, symbols_for
from fologic.normal import to_circuit
from fologic.syntax import Formula


def ever_shorter(
    sentence: Formula,
    alphabet: Iterable[str] | None,
    deadline: Deadline,
    min_length: int = 0,
    max_length: int | None = None,
) -> Iterator[Witness]:
    """Accepted strings, each shorter than the one before. The last is a shortest."""
    space = Space(to_circuit(sentence), symbols_for(sentence, alphabet), max_length)
    solver = Solver("\n".join(encode(space)), deadline)
    low, high = min_length, None
    condition = f"(>= n {low})"
    while high is None or low < high:
        middle = None if high is None else (low + high - 1) // 2
        if solver.satisfiable(f"(>= n {low})" if middle is None else f"(<= {low} n {middle})"):
            [high] = solver.values(["n"])
            yield checked_witness(space, high, [solver.values(row) for row in tally_names(space)])
        elif middle is None:
            return
        else:
            low = middle + 1
