"""Compile one language in Tracr, given a line of JSON, and then time it at each batch size sent.

This runs in Tracr's environment. Each program is the smallest that we found. Where a threshold on
one number decides the language, it is applied outside the model, as fologic's read-out is.
"""

import json
import sys
import time
from functools import cache

import jax
import numpy as np
from tracr.compiler import compiling
from tracr.rasp import rasp

EVERYWHERE = rasp.Select(rasp.tokens, rasp.tokens, rasp.Comparison.TRUE)


def share(marked, among=EVERYWHERE):
    return rasp.numerical(rasp.Aggregate(among, rasp.numerical(marked), default=0))


def plus(x, y, factor=1):
    return rasp.numerical(rasp.LinearSequenceMap(x, y, 1, factor))


def majority(length):
    return share(rasp.tokens == "a"), lambda output: output > 1 / 2 + 1 / (4 * length)


def three_equal(length):
    """Attention compares the counts, which is far smaller than a feed-forward block that does."""

    def number_of(symbol):
        return rasp.SelectorWidth(rasp.Select(rasp.tokens, rasp.tokens, lambda k, q: k == symbol))

    a, b, c = map(number_of, "abc")
    one = rasp.Map(lambda token: 1, rasp.tokens)
    equal = (share(one, rasp.Select(x, b, rasp.Comparison.EQ)) for x in (a, c))
    return plus(*equal), lambda output: output > 3 / 2


def alternating(length):
    """The score is 2 on (ab)*, and at least 1/length less on any other string."""

    def share_at(symbol, parity):
        def marked(token, index):
            return token == symbol and index % 2 == parity

        return share(rasp.Map(int, rasp.SequenceMap(marked, rasp.tokens, rasp.indices)))

    return plus(share_at("a", 0), share_at("b", 1), 3), lambda output: output > 2 - 1 / (2 * length)


def main():
    job = json.loads(input())
    strings, length = job["strings"], len(job["strings"][0])
    program, decide = globals()[job["language"]](length)
    start = time.process_time()
    model = compiling.compile_rasp_to_model(
        program, set(job["alphabet"]), length, mlp_exactness=4 * (length + 2) ** 2
    )
    seconds = time.process_time() - start
    # Attention divides by the root of the key size, which blurs it on long strings. Undo that.
    for name, weights in model.params.items():
        if name.endswith("query"):
            weights["w"] = weights["w"] * model.model_config.key_size**0.5
    params = jax.device_put(model.params)
    size = sum(leaf.size for leaf in jax.tree.leaves(params))
    print(json.dumps({"seconds": seconds, "parameters": size}), flush=True)

    encoded = np.array([model.input_encoder.encode([compiling.COMPILER_BOS, *s]) for s in strings])
    forward = jax.jit(lambda params, tokens: model.forward(params, tokens).unembedded_output[:, 1])
    compiled_for = cache(lambda rows: forward.lower(params, encoded[:rows]).compile())
    for line in sys.stdin:
        batches = jax.device_put(np.split(encoded, len(encoded) // int(line)))
        compiled = compiled_for(int(line))
        start = time.process_time()
        outputs = np.concatenate([np.asarray(compiled(params, batch)) for batch in batches])
        seconds = time.process_time() - start
        print(json.dumps({"seconds": seconds, "verdicts": decide(outputs).tolist()}), flush=True)


if __name__ == "__main__":
    main()
