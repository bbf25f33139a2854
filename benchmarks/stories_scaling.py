"""How fitting grows with the data, on random vectors in place of embeddings."""

import tracemalloc

import numpy as np
from common import seconds, show

from empathic.encoders.embedded import Embedded
from empathic.stories.personal import Pairs, Personal


def simulate(ratings):
    random = np.random.default_rng(0)
    person, item = np.arange(ratings) // 3, random.permutation(ratings) // 15

    def texts(index):
        size = index.max() + 1
        vectors = random.standard_normal((size, 768), dtype=np.float32)
        return Embedded([""] * size, vectors, random.normal(size=(size, 10)), index)

    y = random.normal(0, 0.2, ratings)[person] + random.normal(0, 0.07, ratings)[item]
    return Pairs(texts(person), texts(item), person, item), y + random.normal(0.5, 0.2, ratings)


def measure(ratings):
    pairs, y = simulate(ratings)
    tracemalloc.start()
    took = seconds(lambda: Personal.fit(pairs, y))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return took, peak


if __name__ == "__main__":
    results = {ratings: measure(ratings) for ratings in (30_000, 300_000)}
    rows = [
        [
            f"{n:,}",
            f"{n // 3:,}",
            f"{n // 15:,}",
            f"{t:.0f} s ({t / results[30_000][0]:.1f}x)",
            f"{peak / 1e9:.1f} GB",
        ]
        for n, (t, peak) in results.items()
    ]
    show("Scaling", ["Ratings", "Readers", "Stories", "Time", "Memory beyond the vectors"], rows)
