"""Verifying a file of problems: parse the English, solve it, and compare with what is stated."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from fologic.data.arrow import is_arrow
from fologic.data.delimited import TOP_LINES
from fologic.data.files import PathLike, reading
from fologic.data.names import suffix
from fologic.deadline import TIMEOUT
from fologic.errors import FologicError
from fologic.probes.nlsat.arguments import expect, expect_seed
from fologic.probes.nlsat.dimacs import read_dimacs
from fologic.probes.nlsat.english import WORDINGS
from fologic.probes.nlsat.parser import SentenceError, Theory, parse_english
from fologic.probes.nlsat.problems import Problem, check_fragment
from fologic.probes.nlsat.records import StatedProblem, names_a_context, read_problems
from fologic.probes.nlsat.solver import Clause, ClauseSolver, chain_forward, closed_world_answer


class _Checked(NamedTuple):
    row: int
    answer: str
    stated: str | None  # the file's own answer
    faults: list[str]


def answer_of(theory: Theory, *, chaining: bool = False, solver: ClauseSolver | None = None) -> str:
    """`yes` or `no` for satisfiability; with a query, `true`, `false` or `unknown`.

    With `chaining`, a query follows only if the rules derive it forwards, as in ProofWriter.
    """
    expect(theory, tuple, "a Theory, as parse_english returns")
    atoms, clauses, query = theory
    if chaining and query:
        derived = chain_forward(clauses)
        return "true" if query in derived else "false" if -query in derived else "unknown"
    solver = solver or ClauseSolver()
    if query is None:
        return "no" if solver.solve(clauses, len(atoms)).model is None else "yes"
    follows = solver.entails(clauses, len(atoms), [query, -query])
    return "true" if next(follows) else "false" if next(follows) else "unknown"


def _answer_in(logic: str | None, theory: Theory, solver: ClauseSolver) -> str:
    if logic == "closed-world" and theory.query:
        return closed_world_answer(theory.clauses, len(theory.atoms), theory.query)
    return answer_of(theory, chaining=logic == "chaining", solver=solver)


def check_file(
    path: PathLike, *, logic: str | None = None, timeout: float = TIMEOUT
) -> dict[str, Any]:
    """Report on a DIMACS file, a text in English or a table of rows.

    `logic` is `classical`, `chaining` or `closed-world`; by default, a row's layout decides.
    """
    if logic not in (None, "classical", "chaining", "closed-world"):
        raise FologicError(f"the logic is classical, chaining or closed-world, not {logic!r}")
    solver = ClauseSolver(timeout=timeout)
    with _opened(path) as (kind, lines):
        if kind == "rows":
            problems = read_problems(path, lines)
            return _report(path, (_check_row(path, each, logic, solver) for each in problems))
        if kind == "dimacs":
            return _report(path, [_check_dimacs(path, *read_dimacs(lines or (), path), solver)])
        try:
            theory = parse_english("".join(lines or ()))
        except SentenceError as error:
            raise FologicError(f"{path}, line {error.line}: {error}") from None
    return _report(path, [_compared(1, _answer_in(logic, theory, solver), None)])


def _report(path: PathLike, verdicts: Iterable[_Checked]) -> dict[str, Any]:
    answers, unlabelled, faults = Counter[str](), 0, []
    for verdict in verdicts:
        answers[verdict.answer] += 1
        unlabelled += verdict.stated is None
        if verdict.faults:
            faults.append({"row": verdict.row, "cause": "; ".join(verdict.faults)})
    counts = {"rows": answers.total(), "answers": dict(answers), "unlabelled": unlabelled}
    return {"path": str(path), **counts, "wrong": len(faults), "faults": faults}


def _check_dimacs(
    path: PathLike, variables: int, clauses: list[Clause], solver: ClauseSolver
) -> _Checked:
    named = re.match(r"(u?uf)\d+-", Path(path).name.lower())  # SATLIB's names
    stated = named and {"uf": "yes", "uuf": "no"}[named[1]]
    return _compared(1, answer_of(Theory([""] * variables, clauses), solver=solver), stated)


def _check_row(
    path: PathLike, problem: StatedProblem, logic: str | None, solver: ClauseSolver
) -> _Checked:
    try:
        theory = parse_english(problem.context)
        answer = _answer_in(logic or problem.logic, theory, solver)
        return _compared(problem.row, answer, problem.answer, *_meta_faults(theory, problem.meta))
    except FologicError as error:
        error.args = (f"{path}, row {problem.row}: {error}",)
        raise


def _compared(row: int, answer: str, stated: str | None, *faults: str) -> _Checked:
    wrong = [f"the answer is {answer}, not {stated}"] if stated not in (None, answer) else []
    return _Checked(row, answer, stated, [*wrong, *faults])


def _meta_faults(theory: Theory, meta: dict[str, Any]) -> list[str]:
    """Where `meta` says something else than the English. It is read only if it names its atoms."""
    if "atoms" not in meta or "clauses" not in meta:
        return []
    try:
        numbers = {atom.lower(): number for number, atom in enumerate(meta["atoms"], 1)}
        stated = {frozenset(map(int, clause)) for clause in meta["clauses"]}
        query = int(meta.get("query") or 0)
        model = None if meta.get("model") is None else set(map(int, meta["model"]))
    except (AttributeError, TypeError, ValueError, OverflowError):
        raise FologicError("meta needs a list of atoms, and lists of literals") from None
    if missing := [atom for atom in theory.atoms if atom not in numbers]:
        return [f"meta.atoms lacks {missing[0]!r}"]
    theirs = {s * v: s * numbers[atom] for v, atom in enumerate(theory.atoms, 1) for s in (1, -1)}
    said = {frozenset([theirs[v] for v in clause]) for clause in theory.clauses}
    faults = []
    if said != stated:
        faults.append("the English does not say meta.clauses")
    if query and theory.query and query != theirs[theory.query]:
        faults.append("the English does not ask meta.query")
    if model is not None and any(-v in model for v in model):
        faults.append("meta.model makes a variable both true and false")
    if model is not None and any(map(model.isdisjoint, said)):
        faults.append("meta.model is not a model")
    return faults


def render_dimacs(path: PathLike, fragment: str, *, seed: int = 0) -> list[str]:
    """A DIMACS file's clauses in English, a sentence each."""
    check_fragment(fragment)
    expect_seed(seed)
    return _in_english(*_sayable_dimacs(path), fragment, seed)


def render_and_check(
    path: PathLike, fragment: str, *, seed: int, timeout: float
) -> tuple[list[str], dict[str, Any]]:
    """`render_dimacs` and `check_file` from one reading, which is all that a pipe allows."""
    variables, clauses = _sayable_dimacs(path)
    sentences = _in_english(variables, clauses, fragment, seed)
    checked = _check_dimacs(path, variables, clauses, ClauseSolver(timeout=timeout))
    return sentences, _report(path, [checked])


def _sayable_dimacs(path: PathLike) -> tuple[int, list[Clause]]:
    with _opened(path) as (kind, lines):
        if kind != "dimacs":
            raise FologicError(f"only DIMACS is rendered, and {path} is not a DIMACS file")
        variables, clauses = read_dimacs(lines or (), path)
    if not clauses or not all(clauses):
        raise FologicError(f"{path} has an empty clause or none, which English cannot say")
    return variables, clauses


def _in_english(variables: int, clauses: list[Clause], fragment: str, seed: int) -> list[str]:
    problem = Problem(variables, [], [clauses])
    return WORDINGS[fragment](problem, Random(seed)).sentences(problem)


@contextmanager
def _opened(path: PathLike) -> Iterator[tuple[str, Iterator[str] | None]]:
    """A file's format and, if it is text, its lines. A pipe cannot be opened a second time."""
    if is_arrow(path):
        yield "rows", None
        return
    with reading(path) as file:
        top = [*islice(file, TOP_LINES)]
        yield _format(path, "".join(top).lstrip()), chain(top, file)


def _format(path: PathLike, start: str) -> str:
    """`rows`, `dimacs` or `english`, by the file's name or else by how it starts."""
    if suffix(path) in (".jsonl", ".json", ".csv", ".tsv"):
        return "rows"
    if suffix(path) in (".cnf", ".dimacs") or re.match(r"c\b|p\s+cnf", start):
        return "dimacs"
    return "rows" if re.match(r"[{\[]|\w+\t", start) or names_a_context(start) else "english"
