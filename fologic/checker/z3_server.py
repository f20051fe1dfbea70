"""The child process that holds Z3. `remote.py` runs this file, which imports nothing of fologic.

A request names an object of one of the `KINDS`, and a method. Arguments and results are plain data.
"""

import os
import pickle
import re
import signal
import sys
import threading
import time
from functools import cache
from typing import Any

import z3

_MEGABYTES = 4096
_POLL_SECONDS = 0.2


@cache
def _shared_context() -> Any:
    """A new context costs more than an easy question."""
    return z3.Context()


class Script:
    """SMT-LIB declarations and assertions, and Z3's incremental core."""

    def __init__(self, repeatable: bool) -> None:
        self._solver = z3.SimpleSolver(ctx=z3.Context() if repeatable else _shared_context())
        self._effort: int | None = None

    def check(
        self, additions: list[str], condition: str, effort: int
    ) -> tuple[bool | None, dict[str, str], str]:
        """The answer; the model's integers, if there is one; and why, if there is no answer."""
        solver = self._solver
        if effort != self._effort:
            self._effort = effort
            solver.set(rlimit=effort, max_memory=_MEGABYTES, ctrl_c=False)
        for text in additions:
            solver.from_string(text)
        solver.push()
        solver.from_string(f"(assert {condition})")
        answer = {z3.Z3_L_TRUE: True, z3.Z3_L_FALSE: False}.get(solver.check().r)
        integers = _integers(solver.model()) if answer else {}
        reason = solver.reason_unknown() if answer is None else ""
        solver.pop()
        return answer, integers, reason


def _integers(model: Any) -> dict[str, str]:
    """Printing the model would also print every function that its context has ever defined."""
    context, values = model.ctx.ref(), {}
    for index in range(z3.Z3_model_get_num_consts(context, model.model)):
        constant = z3.Z3_model_get_const_decl(context, model.model, index)
        name = z3.Z3_get_symbol_string(context, z3.Z3_get_decl_name(context, constant))
        value = z3.Z3_model_get_const_interp(context, model.model, constant)
        if z3.Z3_is_numeral_ast(context, value):
            values[name] = z3.Z3_get_numeral_string(context, value)
    return values


class Dimacs:
    """Z3's SAT core. Its search depends on what the same object has solved before."""

    def __init__(self) -> None:
        self._context = z3.Context()

    def solve(self, text: str) -> tuple[list[int] | None, int, int]:
        """The true variables of a model, or None if there is none; conflicts; and decisions."""
        solver = z3.SolverFor("QF_FD", ctx=self._context)
        solver.set(ctrl_c=False)
        solver.from_string(text)
        if (verdict := solver.check()) == z3.unknown:
            raise z3.Z3Exception(solver.reason_unknown())
        counts, true = dict(iter(solver.statistics())), None
        if verdict == z3.sat:
            true = [*map(int, re.findall(r"k!(\d+) \(\) Bool\s+true", solver.model().sexpr()))]
        return true, counts.get("sat conflicts", 0), counts.get("sat decisions", 0)

    def version(self) -> str:
        return z3.get_version_string()


class Horn:
    """Spacer, Z3's engine for Horn clauses."""

    def solve(self, script: str, seconds: float, attempt: int) -> str | None:
        """Definitions of the unknown relations that satisfy the clauses, if it finds some."""
        solver = z3.SolverFor("HORN", ctx=z3.Context())
        solver.set(timeout=int(1000 * seconds), max_memory=_MEGABYTES, ctrl_c=False)
        solver.set("spacer.global", attempt % 3 != 2)  # most proofs about counters need it
        solver.set("spacer.random_seed", attempt)
        for rewriting in ("slice", "inline_linear", "inline_eager"):
            solver.set(f"xform.{rewriting}", False)  # these leave quantifiers in the answer
        solver.from_string(script)
        return solver.model().sexpr() if solver.check() == z3.sat else None


KINDS = {"Script": Script, "Dimacs": Dimacs, "Horn": Horn}


def _end_with(parent: int) -> None:
    """A parent that is killed cannot say so. Z3 releases the interpreter, so this still runs."""
    while os.getppid() == parent:
        time.sleep(_POLL_SECONDS)
    os._exit(1)


def serve(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # what Ctrl-C means is the parent's to say
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what Z3 prints is no reply
    objects: dict[int, Any] = {}
    result, failure = None, None  # the first reply says that the process is ready
    dropped: list[int] = []
    while True:
        pickle.dump((result, failure), replies)
        replies.flush()
        for old in dropped:  # only now, since freeing a solver takes as long as an easy question
            objects.pop(old, None)
        dropped, key, (kind, *settings), method, arguments = pickle.load(sys.stdin.buffer)
        try:
            if key not in objects:
                objects[key] = KINDS[kind](*settings)
            result, failure = getattr(objects[key], method)(*arguments), None
        except (z3.Z3Exception, MemoryError) as error:
            result, failure = None, os.fsdecode(getattr(error, "value", "")) or "out of memory"


if __name__ == "__main__":
    serve(int(sys.argv[1]))
