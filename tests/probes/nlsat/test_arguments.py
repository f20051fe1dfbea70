import pytest

from fologic.errors import FologicError
from fologic.probes import nlsat
from fologic.probes.nlsat import Recipe, Shape
from fologic.probes.nlsat.learning import probe, train

RECIPE, SHAPE = Recipe(variables=[5]), Shape("grl", 5)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: nlsat.parse_english(["There is fig."]), "a text in English"),
        (lambda: nlsat.answer_of("There is fig."), "a Theory"),
        (lambda: Recipe(variables=5), "a list of whole numbers"),
        (lambda: Recipe(variables="5,8"), "a list of whole numbers"),
        (lambda: Recipe(variables=[5], ratio="4"), "a number for ratio"),
        (lambda: Recipe(variables=[5], sampling=["hard"]), "the sampling is"),
        (lambda: Recipe(variables=[5], pairs="0.5"), "a share for pairs"),
        (lambda: Shape("grl", [5]), "an integer from 0 for variables"),
        (lambda: nlsat.generate({"variables": [5]}, 4), "a Recipe"),
        (lambda: nlsat.generate(RECIPE, 1e3), "an integer from 0 for rows"),
        (lambda: nlsat.generate(RECIPE, -1), "from 0 for rows"),
        (lambda: nlsat.generate(RECIPE, 4, seed=[]), "for seed"),
        (lambda: nlsat.write_data_set(RECIPE, 4, None), "the name of a file"),
        (lambda: nlsat.write_data_set(RECIPE, 4, "a.jsonl", split="8,1,1"), "shares for split"),
        (lambda: nlsat.check_file(["a.cnf"]), "the name of a file"),
        (lambda: nlsat.render_dimacs("a.cnf", "english"), "the fragment is"),
        (lambda: nlsat.critical_ratio(["grl", 5]), "a Shape"),
        (lambda: nlsat.critical_ratio(SHAPE, timeout=[]), "the time limit"),
        (lambda: nlsat.phase_curve(5), "a Shape"),
        (lambda: nlsat.phase_curve(SHAPE, ratios=4.2), "numbers for ratios"),
        (lambda: nlsat.phase_curve(SHAPE, samples=0), "from 1 for samples"),
        (lambda: probe("a.jsonl", "model"), "a list of files"),
        (lambda: probe([], "model"), "at least one file"),
        (lambda: probe(["a.jsonl"], None), "of a model"),
        (lambda: train([{"context": ""}], "model", "out"), "the name of a file"),
        (lambda: train("a.jsonl", "model", "out", epochs=3), "takes no epochs"),
        (lambda: train("a.jsonl", "model", "out", batch_size="8"), "for batch_size"),
    ],
)
def test_a_wrong_argument_says_what_was_expected(call, cause):
    with pytest.raises(FologicError, match=cause):
        call()
