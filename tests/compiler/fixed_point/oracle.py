"""The arithmetic of docs/extraction.md, position by position, in Python's integers."""

import random

import torch

from fologic.compiler.fixed_point import FixedPointEncoder, Shape


def random_model(seed, alphabet="ab", *, outputs=1, kept=1.0, device="cpu", **sizes):
    """Untrained weights. A share `kept` of the attention's channels reach the stream."""
    rng, shape = random.Random(seed), Shape(**sizes)
    generator = torch.Generator().manual_seed(seed)
    weights = {}
    for name, size in shape.tensors(len(alphabet), outputs).items():
        most = rng.choice([1, shape.one // 2 + 1, shape.top]) if "_" in name else shape.top
        weights[name] = torch.randint(-most, most + 1, size, generator=generator)
        if name.startswith("mix") and name.endswith("weight"):
            weights[name][:, rng.sample(range(shape.width), round(shape.width * (1 - kept)))] = 0
    model = FixedPointEncoder(shape, alphabet, classifier=outputs > 1)
    model.load_state_dict(weights)
    return model.to(device)


def logits(model, string, times=None):
    """`times[i]` says for how many positions of its class position i + 1 stands."""
    shape, w = model.shape, {name: tensor.tolist() for name, tensor in model.state_dict().items()}
    one, top, size = 2 ** (shape.bits - 2), 2 ** (shape.bits - 1) - 1, shape.width // shape.heads

    def dot(left, right):
        return sum(a * b for a, b in zip(left, right, strict=True))

    def plus(left, right):
        return [a + b for a, b in zip(left, right, strict=True)]

    def affine(name, x, unit):
        return plus(
            [dot(row, x) for row in w[f"{name}_weight"]], [unit * b for b in w[f"{name}_bias"]]
        )

    def rounded(z, low, high):
        return max(low, min(high, (2 * z + one * one) // (2 * one * one)))

    def read(name, x, low=-top):
        return [rounded(z, low, top) for z in affine(name, x, one * one)]

    xs, copies = [[one * value for value in w["cls"][0]]], [1]
    for i, symbol in enumerate(string):
        if symbol in model.alphabet:
            pair = plus(
                w["symbols"][model.alphabet.index(symbol)], w["positions"][i % shape.period]
            )
            xs.append([one * value for value in pair])
            copies.append(times[i] if times else 1)
    for n in range(shape.layers):
        keys, values = ([read(f"{name}{n}", x) for x in xs] for name in ("key", "value"))
        for i, x in enumerate(xs if n < shape.layers - 1 else xs[:1]):
            query, means = read(f"query{n}", x), []
            for first in range(0, shape.width, size):
                head = slice(first, first + size)
                scores = [rounded(dot(query[head], key[head]), -3, 3) for key in keys]
                powers = [c * 2 ** (s + 3) for s, c in zip(scores, copies, strict=True)]
                for j in range(first, first + size):
                    means.append(dot(powers, [value[j] for value in values]) // sum(powers))
            x = plus(x, affine(f"mix{n}", means, one))
            xs[i] = plus(x, affine(f"down{n}", read(f"up{n}", x, 0), one))
    return affine("readout", xs[0], one * one)


def label(model, string, times=None):
    found = logits(model, string, times)
    return int(found[0] > 0) if len(found) == 1 else found.index(max(found))
