from random import Random

import pytest

from fologic.errors import UndecidedError
from fologic.probes.nlsat.solver import ClauseSolver, chain_forward, solver_name
from tests.probes.nlsat import oracles


def test_truth_tables_and_z3_agree_with_brute_force():
    random, solver, answers = Random(0), ClauseSolver(), set()
    for _ in range(200):
        variables = random.randint(1, 7)
        literals = [*range(-variables, 0), *range(1, variables + 1)]
        widths = random.choices([0, 1, 2, 3], [1, 10, 40, 50], k=random.randint(0, 4 * variables))
        clauses = [tuple(random.choices(literals, k=width)) for width in widths]
        models = list(oracles.models(clauses, variables))
        answers.add(bool(models))
        for model, _ in (solver.solve(clauses, variables), solver.search(clauses, variables)):
            assert set(model) in models if models else model is None
    assert answers == {True, False}


def pigeonhole(holes):
    pigeons = [[p * holes + h + 1 for h in range(holes)] for p in range(holes + 1)]
    apart = [[-a[h], -b[h]] for a in pigeons for b in pigeons if a < b for h in range(holes)]
    return pigeons + apart, holes * (holes + 1)


def test_effort_is_counted():
    assert ClauseSolver().search([[1], [-1, 2]], 2)[1].conflicts == 0
    _, effort = ClauseSolver().search(*pigeonhole(5))
    assert effort.conflicts > 10 and effort.decisions > 10
    assert solver_name().startswith("Z3 ")


def test_running_out_of_time_is_not_no():
    with pytest.raises(UndecidedError, match="undecided"):
        ClauseSolver(timeout=0.02).solve(*pigeonhole(14))


def test_chaining_does_not_contrapose():
    assert chain_forward([[1], [-1, -1, 2], [-1, -2, -3], [-4, 3], [3, 5], [-6, -5, 7]]) == {
        1,
        2,
        -3,
        5,
    }
