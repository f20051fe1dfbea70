"""The manual's tables, from the recorded results: `python -m benchmarks.summary`."""

import re
from statistics import median

from benchmarks.harness import format_ratio, recorded

# Each line's work and baseline in words; then its file, and patterns for those two columns in it.
PEERS = [
    ("Counting tokens in the cache", "NumPy, tuned for each input", "kernels", "In the", "NumPy"),
    ("Counting 256 MB of tokens", "only reading them", "kernels", "256 MB", "only reading"),
    ("Small batches, many counts, large vocabularies", "NumPy", "kernels", "Tensors", "NumPy"),
    ("Prefix counts (Dyck-1)", "`np.cumsum`", "kernels", "Order", "cumsum"),
    ("Lists of strings", "Python by hand", "kernels", "", "str.count|dict|fullmatch"),
    ("Large files, with start-up", "a script by hand", "kernels", "", "script"),
    ("T′ with f", "the same stages in NumPy", "theorem", "T′ with f", "NumPy"),
    ("Finding a witness", "MONA", "checker", "", "MONA"),
    ("Finding a witness", "Z3's strings, or Spacer", "checker", "", "strings|Spacer"),
    ("Running a compiled transformer", "Tracr, tuned", "tracr", "forward pass", "Tracr"),
    ("Probing a pretrained model", "`transformers.pipeline`", "probes", "probe", "pipeline"),
    ("Generating and checking NLSat", "Z3, a problem at a time", "nlsat", "", "Z3"),
]
COSTS = [
    ("A graft", "the model that it was made from", "graft", "", ""),
    ("The front end and a model", "the model alone", "probes", "front end", ""),
    ("`check_theorem` on a file, depths 0 to 8", "parsing its JSON", "theorem", "", "json"),
    ("`nli negate`", "parsing the file's JSON", "probes", "negate", ""),
    ("Sampling a balanced set", "labelling random strings", "sampling", "^(?!.*near)", ""),
    ("Sampling a rare class, with near misses", "the same", "sampling", "near", ""),
    ("`evaluate`, one string at a time", "`str.count`", "logic", "evaluate", ""),
    ("Starting `fologic eval`", "importing its parser library", "logic", "Start", ""),
]


def table(lines: list[tuple[str, str, str, str, str]]) -> str:
    rows = ["| Work | Beside | Cases | Worst | Median | Best |", "|---|---|--:|--:|--:|--:|"]
    for work, peer, name, works, baselines in lines:
        ratios = [
            result.ratio
            for result in recorded(name)
            if re.search(works, result.work) and re.search(baselines, result.baseline)
        ]
        figures = " | ".join(format_ratio(pick(ratios)) for pick in (min, median, max))
        rows.append(f"| {work} | {peer} | {len(ratios)} | {figures} |")
    return "\n".join(rows)


if __name__ == "__main__":
    print(table(PEERS), table(COSTS), sep="\n\n")
