"""Sentences with known answers."""

import json
from pathlib import Path


def load(name):
    text = (Path(__file__).parent / "cases" / f"{name}.jsonl").read_text(encoding="utf-8")
    return [json.loads(line) for line in text.splitlines()]


EXAMPLES, RANDOM, DECISIONS, REFUSALS = map(load, ["examples", "random", "decisions", "refusals"])
ORDER, ORDER_DECISIONS = map(load, ["order", "order_decisions"])
