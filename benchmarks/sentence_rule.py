"""Score the rule for complete sentences against a corpus's parses. The argument is an NLI file."""

import sys
from collections import Counter

from fologic.nli.records import read_rows
from fologic.probes.negation.statements import is_complete, obstacle

if __name__ == "__main__":
    rows = [row for row in read_rows(sys.argv[1]) if row.parse]
    obstacles = [obstacle(row.hypothesis, keep_fragments=True) for row in rows]
    print(f"{len(rows):,} rows; left out either way: {dict(Counter(filter(None, obstacles)))}")
    rows = [row for row, found in zip(rows, obstacles, strict=True) if not found]
    counts = Counter((is_complete(r.hypothesis), is_complete(r.hypothesis, r.parse)) for r in rows)
    both, rule_only, parse_only = counts[True, True], counts[True, False], counts[False, True]
    print(f"{len(rows):,} others, {(both + parse_only) / len(rows):.1%} sentences by their parse")
    print(f"agreement {1 - (rule_only + parse_only) / len(rows):.1%}")
    print(f"precision {both / (both + rule_only):.1%}, recall {both / (both + parse_only):.1%}")
