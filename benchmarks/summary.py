"""The manual's table, from the recorded results: `python -m benchmarks.summary`."""

import re
from collections.abc import Iterator
from statistics import median

from benchmarks.harness import format_ratio, recorded

# Each line's work and baseline in words; then its file, and patterns for those two columns in it.
LINES = [
    ("Counting tokens in the cache", "NumPy, tuned for each input", "kernels", "In the", "NumPy"),
    ("Counting 256 MB of tokens", "only reading them", "kernels", "256 MB", "only reading"),
    ("Small batches, many counts, large vocabularies", "NumPy", "kernels", "Tensors", "NumPy"),
    ("Prefix counts (Dyck-1)", "`np.cumsum`", "kernels", "Order", "cumsum"),
    ("Lists of strings, and files", "Python by hand", "kernels", "", "str.count|dict|fullmatch"),
    ("T′ with f", "the same stages in NumPy", "theorem", "T′ with f", "NumPy"),
    ("Finding a witness", "MONA", "checker", "", "MONA"),
    ("Finding a witness", "Z3's strings, or Spacer", "checker", "", "strings|Spacer"),
    ("Running a compiled transformer", "Tracr, tuned", "tracr", "forward pass", "Tracr"),
    ("Probing a pretrained model", "`transformers.pipeline`", "probes", "probe", "pipeline"),
    ("Generating and checking NLSat", "Z3, a problem at a time", "nlsat", "", "Z3"),
]


def summary() -> Iterator[str]:
    yield "| Work | Beside | Cases | Worst | Median | Best |"
    yield "|---|---|--:|--:|--:|--:|"
    for work, peer, name, works, baselines in LINES:
        ratios = [
            result.ratio
            for result in recorded(name)
            if re.search(works, result.work) and re.search(baselines, result.baseline)
        ]
        figures = " | ".join(format_ratio(pick(ratios)) for pick in (min, median, max))
        yield f"| {work} | {peer} | {len(ratios)} | {figures} |"


if __name__ == "__main__":
    print(*summary(), sep="\n")
