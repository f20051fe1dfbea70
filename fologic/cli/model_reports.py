"""What the commands on pretrained models print alike."""

from typing import TYPE_CHECKING, Any

from fologic.cli.output import say, say_json, say_table

if TYPE_CHECKING:
    from fologic.probes.grid import Grid


def say_asking(prompt: dict[str, Any] | None, one_answer: dict[str, Any] | None) -> None:
    from fologic.probes.predictions import one_answer_remark

    if prompt:
        say("The model was asked:\n" + "\n".join(f"  {t}" for t in prompt["text"].splitlines()))
        answers = (f'"{word}" for {label}' for label, word in prompt["answers"].items())
        say(f"Its answers were scored as {', '.join(answers)}.")
    if one_answer:
        advice = " Try another --template, --answers or --examples." if prompt else ""
        say(f"Warning: the model {one_answer_remark(one_answer)}.{advice}")


def grid(result: "Grid", as_json: bool) -> None:
    files = [*map(str, result.files)]
    if as_json:
        return say_json({"files": files, "reused": result.reused, "results": result.records})
    for table in result.tables:
        if table.measure == result.tables[0].measure:
            say(f"{table.measure}: {table.series}")
            say_table(table.header, table.rows)
            say()
    for remark in dict.fromkeys(
        "Warning: {model}, with training {training} and seed {seed}, {remark}.".format_map(record)
        for record in result.records
        if record["remark"]
    ):
        say(remark)
    if result.reused:
        say(f"finished runs that were reused: {result.reused:,}")
    say(f"wrote {', '.join(files)}")
