"""`fologic nli` beside transformers.pipeline and the JSON parser, on generated rows and models."""

import json
import random
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import transformers

from benchmarks.harness import Result, best_times, main
from fologic import cli
from fologic.logic.classifier import LABELS
from fologic.nli.prefixes import DEFAULT_PREFIXES
from fologic.probes.loading import load_model
from fologic.probes.negation import NegationProof
from fologic.probes.negation.challenge import negate as negated_rows
from fologic.probes.negation.pairs import pairs_of
from fologic.probes.negation.pool import Pool, Source
from tests.tiny_models import save_roberta

# As in SNLI, most hypotheses open with an article, and a little over half have "is" or "are".
SUBJECTS = [
    *["A man", "The woman", "A young girl", "Two dogs", "The boy"] * 3,
    "Men",
    "Nora",
    "Kids",
]
VERBS = [*["is walking", "is sitting", "are playing"] * 2, "waits", "jumps", "stood", "running"]
PLACES = ["in the park", "with a red ball", "near an old bridge", "on a busy street", "at night"]
BATCH_SIZES = (4, 16, 64)


def write_rows(path: Path, count: int, *, parses: bool = False) -> Path:
    """Rows in Hugging Face's layout, or with `parses` in SNLI's own."""
    chance = random.Random(0)

    def sentence(most: int) -> dict[str, str]:
        places = chance.choices(PLACES, k=chance.randint(0, most))
        text = " ".join([chance.choice(SUBJECTS), chance.choice(VERBS), *places])
        tree = " ".join(f"(NP (NN {word}))" for word in text.split())
        binary = " ".join(f"( {word} )" for word in text.split())
        return {"": f"{text}.", "_parse": f"(ROOT (S {tree}))", "_binary_parse": binary}

    lines = []
    for n in range(min(count, 30_000)):
        premise, hypothesis, label = sentence(6), sentence(2), LABELS[n % 3]
        premise[""] = f"Photo {n}: {premise['']}"
        row = {"premise": premise[""], "hypothesis": hypothesis[""], "label": n % 3}
        if parses:
            row = {"annotator_labels": [label], "captionID": f"{n}.jpg#0", "pairID": f"{n}.jpg#0r1"}
            row |= {f"sentence1{key}": text for key, text in premise.items()}
            row |= {f"sentence2{key}": text for key, text in hypothesis.items()}
            row["gold_label"] = label
        lines.append(json.dumps(row) + "\n")
    with path.open("w") as file:
        file.writelines(lines[n % len(lines)] for n in range(count))
    return path


def command(*arguments: object) -> dict:
    with redirect_stdout(StringIO()) as printed, redirect_stderr(StringIO()):
        cli.main(["nli", *map(str, arguments), "--json"], standalone_mode=False)
    return json.loads(printed.getvalue())


def once(job: Callable[[], object]) -> tuple[float, object]:
    answers = []
    [seconds] = best_times(lambda: answers.append(job()), seconds=0, rounds=1)
    return seconds, answers[0]


def negate(folder: Path) -> Iterator[Result]:
    for rows, parses in ((20_000, True), (550_000, True), (550_000, False)):
        data = write_rows(folder / "rows.jsonl", rows, parses=parses)

        def parse(data: Path = data) -> None:
            with data.open() as file:
                for line in file:
                    json.loads(line)

        def ours(data: Path = data, rows: int = rows) -> None:
            assert (
                command("negate", data, "--depth", 2, "-o", folder / "out.jsonl")["rows"] > rows / 2
            )

        layout = "SNLI's layout" if parses else "three columns and no parses"
        times = best_times(ours, parse, seconds=0, rounds=2)
        work = f"`nli negate`, {rows:,} rows, {layout}"
        yield Result(work, "`json.loads` on each line", *times, target=1 / 3)


def probe(folder: Path, width: int, rows: int, depth: int) -> Iterator[Result]:
    """Both sides load the model, and predict each row at each depth."""
    data = write_rows(folder / "rows.jsonl", 300)
    sizes = {"hidden_size": width, "intermediate_size": 4 * width, "num_attention_heads": 12}
    texts = [data.read_text(), *[f"It is {DEFAULT_PREFIXES[0]}"] * 9]
    name = save_roberta(
        folder / "model", texts, num_hidden_layers=6, initializer_range=0.05, **sizes
    )
    pool = Pool.read(Source(data))
    [drawn] = pool.draw(rows)
    sets = [negated_rows(drawn, pool.capitals, m, DEFAULT_PREFIXES[:1]) for m in range(depth + 1)]
    pairs = [pair for negated in sets for pair in pairs_of(negated)]

    def pipeline(**options: int) -> list[int]:
        classify = transformers.pipeline("text-classification", str(name), device="cpu")
        answers = classify([{"text": p, "text_pair": h} for p, h in pairs], **options)
        return [LABELS.index(answer["label"].lower()) for answer in answers]

    model = load_model(name, LABELS, device="cpu")
    model_seconds, predicted = once(partial(model.predict, pairs))
    options = ["--model", name, "--rows", rows, "--depth", depth, "--device", "cpu"]
    seconds, report = once(partial(command, "probe", data, *options))
    guesses = iter(predicted)
    accuracies = [sum(next(guesses) == row.label for row in negated) / rows for negated in sets]
    assert [entry["base_accuracy"] for entry in report["depths"]] == accuracies

    work = f"`nli probe`, {rows} rows at depths 0 to {depth}, 6 layers of width {width}"
    timed = {size: once(partial(pipeline, batch_size=size)) for size in BATCH_SIZES}
    timed[1] = once(pipeline)
    assert all(labels == predicted for _, labels in timed.values())
    best = min(timed, key=lambda size: timed[size][0])
    yield Result(work, "`pipeline` at its defaults", seconds, timed[1][0], target=2)
    yield Result(work, f"`pipeline` at its best batch size, {best}", seconds, timed[best][0], 1)

    # Timed apart from the model, in whose noise it would vanish. Shorter texts are not credited.
    front_end = NegationProof(lambda asked: ["neutral"] * len(asked))
    [added] = best_times(partial(front_end.predict, pairs))
    work = f"The front end and the model, {len(pairs)} pairs, width {width}"
    yield Result(work, "the model alone", model_seconds + added, model_seconds, target=1 / 1.02)


def run() -> Iterator[Result]:
    with TemporaryDirectory() as folder:
        yield from negate(Path(folder))
        yield from probe(Path(folder), width=768, rows=30, depth=2)
        yield from probe(Path(folder), width=384, rows=45, depth=8)


if __name__ == "__main__":
    main(run)
