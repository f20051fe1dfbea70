"""`fologic eval --score`."""

from pathlib import Path

from fologic.cli.hints import note_spaces
from fologic.cli.output import quoted, say, say_json
from fologic.logic.alphabet import named_symbols
from fologic.logic.syntax import Formula
from fologic.sampling import score

_LONGEST_SHOWN = 80  # characters


def report_score(sentence: Formula, path: Path, words: bool, as_json: bool) -> None:
    result = score(sentence, path, words=words)
    if result.has_spaces:
        note_spaces(named_symbols(sentence))
    accepts, rejects = result.wrongly(True), result.wrongly(False)
    if as_json:
        lengths = result.by_length().items()
        say_json(
            {
                "rows": result.rows,
                "accuracy": result.accuracy,
                "wrongly_accepted": accepts,
                "wrongly_rejected": rejects,
                "lengths": [{"length": n, "rows": k, "correct": c} for n, (k, c) in lengths],
                "mistakes": [
                    {"row": row, "string": string, "label": int(label)}
                    for row, (string, label, _) in result.mistakes
                ],
            }
        )
        return
    correct = result.rows - accepts - rejects
    say(f"accuracy {result.accuracy:.4f}: {correct:,} of {result.rows:,} rows")
    if result.mistakes:
        say(f"{accepts:,} wrongly accepted and {rejects:,} wrongly rejected. The shortest:")
    for row, (string, label, _) in result.mistakes:
        text = string if isinstance(string, str) else " ".join(string)
        shown = quoted(text[:_LONGEST_SHOWN])
        say(f"  row {row}: {shown}{'...' * (len(text) > _LONGEST_SHOWN)} is labelled {label:d}")
