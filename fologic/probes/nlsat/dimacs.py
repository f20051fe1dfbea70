"""DIMACS CNF files, as SATLIB writes them too."""

import re
from collections.abc import Iterable

from fologic.data.files import PathLike
from fologic.errors import FologicError
from fologic.probes.nlsat.solver import Clause

_HEADER = re.compile(r"p\s+cnf\s+([0-9]{1,18})\s+([0-9]{1,18})", re.IGNORECASE)
_LITERAL = re.compile(r"[-+]?[0-9]{1,18}")


def read_dimacs(lines: Iterable[str], path: PathLike) -> tuple[int, list[Clause]]:
    """The number of variables that occur, and the clauses, renumbered without the others."""
    header, variables = None, 0
    clauses: list[list[int]] = [[]]
    for number, line in enumerate(map(str.strip, lines), 1):
        place = f"{path}, line {number}"
        if line.startswith("%"):  # SATLIB's end mark; the 0 after it is not an empty clause
            break
        if not line or line[0] in "cC":
            continue
        if header is None:
            if not (header := _HEADER.fullmatch(line)):
                raise FologicError(f"{place}: expected p cnf VARIABLES CLAUSES: {line[:60]!r}")
            variables = int(header[1])
            continue
        for word in line.split():
            if not _LITERAL.fullmatch(word) or abs(literal := int(word)) > variables:
                wanted = f"a literal from -{variables} to {variables}"
                raise FologicError(f"{place}: expected {wanted}: {word[:60]!r}")
            if literal:
                clauses[-1].append(literal)
            else:
                clauses.append([])
    if header is None:
        raise FologicError(f"{path} has no line p cnf VARIABLES CLAUSES")
    if not clauses[-1]:  # the last clause may lack its 0
        clauses.pop()
    if len(clauses) != int(header[2]):
        raise FologicError(f"{path} has {len(clauses):,} clauses, and its header says {header[2]}")
    used = sorted({abs(literal) for clause in clauses for literal in clause})
    numbers = {sign * old: sign * new for new, old in enumerate(used, 1) for sign in (1, -1)}
    return len(used), [tuple(map(numbers.__getitem__, clause)) for clause in clauses]
