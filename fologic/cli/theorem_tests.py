"""The property tests of `fologic theorem`."""

from typing import Any

from fologic import proofs
from fologic.cli.output import say, say_json
from fologic.cli.theorem_data import say_mismatch
from fologic.compiler.runtime import ranks
from fologic.proofs.properties.report import PropertyReport

_MOST_SYMBOLS_SHOWN = 12


def run_test(mode: str, *, as_json: bool, **options: Any) -> bool:
    """Print the report, and say whether this process should succeed."""
    report: PropertyReport = getattr(proofs, f"check_{mode}")(**options)
    if ranks.rank():
        return True  # or torchrun would end rank 0 before it had printed the failure
    if as_json:
        say_json(report.as_json() | {"mode": mode})
    else:
        _show(report, mode)
    return report.holds


def _show(report: PropertyReport, mode: str) -> None:
    if mode == "random":
        say(f"Trials:   {report.cases:,}")
    elif report.alphabet:
        more = len(report.alphabet) - _MOST_SYMBOLS_SHOWN
        symbols = " ".join(report.alphabet[:_MOST_SYMBOLS_SHOWN])
        say(f"Alphabet: {symbols}" + f" and {more:,} more" * (more > 0))
    say(f"Strings:  {report.strings:,}, of which {report.negated:,} have a run of prefixes")
    say(f"Labels:   {', '.join(f'{n:,} {label}' for label, n in report.labels.items())}")
    where = report.device + f" and {report.ranks - 1} more" * (report.ranks > 1)
    say(f"T′:       {', '.join(report.engines)} on {where}" + f", w = {report.w}" * bool(report.w))
    if report.resumed:
        say(f"Resumed:  the checkpoint had passed {report.resumed:,}")
    if (example := report.counterexample) is None:
        scope = f" of at most {report.w} tokens" if mode == "exhaustive" else " tested"
        say(f"\nTheorem 1 holds on every string{scope}.")
        return
    say("\nTheorem 1 does not hold:")
    if example.error:
        say(f"  {example.error}")
    else:
        say_mismatch(example.tokens, example.expected, example.found)
    say(f"To repeat it:\n  {report.command}")
