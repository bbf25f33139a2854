"""How reading and writing grow from 20,000 rows to 200,000."""

import gc
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from common import seconds, show

from empathic import read_table
from empathic.tables.cells import texts
from empathic.tables.ratings import read_ratings
from empathic.tables.write import write_table

SIZES = (20_000, 200_000)


def survey(rows):
    random = np.random.default_rng(0)
    words = np.array(["sad", "family", "café", "home,", "really", "the", "and", "lost", '"why"'])
    essays = [f"{n} " + " ".join(row) for n, row in enumerate(random.choice(words, (rows, 40)))]
    people = [f"{n // 5:07}" for n in range(rows)]
    return pd.DataFrame({"person": people, "text": essays, "empathy": random.integers(1, 8, rows)})


def read(path):
    table = read_table(path)
    return texts(table, ("text",)), read_ratings(table, "empathy", None)


def peak_bytes(work):
    gc.collect()
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def measure(tables, paths, rounds):
    writes = [lambda t=t, p=p: write_table(t, p) for t, p in zip(tables, paths, strict=True)]
    reads = [lambda path=path: read(path) for path in paths]
    for small, large in (writes, reads):
        small()  # imports happen here
        # Ten small runs against one large, so that both meet as much of the machine's noise.
        times = [
            (
                seconds(lambda small=small: [small() and None for _ in range(10)]) / 10,
                seconds(large),
            )
            for _ in range(rounds)
        ]
        short, long = np.min(times, axis=0)
        yield f"{long:.1f} s ({long / short:.1f}x)"
        less, more = peak_bytes(small), peak_bytes(large)
        yield f"{more / 1e6:.0f} MB ({more / less:.1f}x)"


if __name__ == "__main__":
    tables, rows = list(map(survey, SIZES)), []
    with tempfile.TemporaryDirectory() as folder:
        for suffix, rounds in ((".csv", 3), (".jsonl", 3), (".parquet", 3), (".xlsx", 1)):
            paths = [Path(folder) / f"{size}{suffix}" for size in SIZES]
            rows.append([suffix, *measure(tables, paths, rounds)])
    header = ["Format", "Writing", "Memory", "Reading", "Memory"]
    show("200,000 rows, and the ratio to 20,000", header, rows)
