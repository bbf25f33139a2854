"""Time the encoder and the models beside sentence-transformers, on an idle machine."""

import os
import tempfile

import numpy as np
from common import efp, seconds, show
from sentence_transformers import SentenceTransformer

from empathic import EssayModel, StoryModel, read_table
from empathic.encoders import encoder as encoder_module
from empathic.encoders.checkpoint import locate
from empathic.encoders.encoder import Encoder
from empathic.store.datasets import fetch
from empathic.stories.table import ROLES, read_pairs
from empathic.tables.layout import Layout

ENCODERS = ("sentence-transformers/all-MiniLM-L6-v2", "FacebookAI/roberta-base")


def peer(name, layers=None):
    """sentence-transformers with its defaults, cut to the layers that we run."""
    model = SentenceTransformer(str(locate(name).folder), device="cpu")
    stack = model[0].auto_model.encoder
    stack.layer = stack.layer[:layers]
    model.encode(["Warm up."])
    return model


def embedding(texts, rounds=2):
    rows = []
    for name in ENCODERS:
        ours = [Encoder.named(name, precision, cache=False) for precision in ("int8", "fp32")]
        runs = [peer(name).encode, *(encoder.embed for encoder in ours)]
        for run in runs:
            run(texts[:4])
        # In turns, so that a slow spell of the machine falls on all three.
        times = [[seconds(lambda run=run: run(texts)) for run in runs] for _ in range(rounds)]
        theirs, *mine = np.median(times, axis=0)
        rows.append([name, f"{len(texts) / theirs:.1f}", *(f"{theirs / t:.1f}x" for t in mine)])
    show(
        "Embedding", ["Encoder", "sentence-transformers, texts/s", "Ours, int8", "Ours, fp32"], rows
    )


def fitting(table, texts):
    rows = []
    for name in ENCODERS:
        with tempfile.TemporaryDirectory() as empty:
            os.environ["EMPATHIC_CACHE"] = empty
            encoder_module._loaded.cache_clear()
            model = StoryModel(encoder=name)
            cold, warm = (seconds(lambda model=model: model.fit(table)) for _ in range(2))
        other = peer(name, max(model._fitted.recipe.layers))
        theirs = seconds(lambda other=other: other.encode(texts))
        rows.append(
            [name, f"{theirs:.0f} s", f"{cold:.0f} s ({cold / theirs:.2f}x)", f"{warm:.1f} s"]
        )
    show(
        "Fitting",
        ["Encoder", "sentence-transformers, embedding only", "Cold fit", "Cached fit"],
        rows,
    )


def scoring(essays):
    models = [EssayModel.load(name, cache=False) for name in (None, "small")]
    times = []
    for model in models:
        model.predict(essays[:4])
        times.append(seconds(lambda model=model: model.predict_table(essays)))
    rows = [
        [name, f"{len(essays) / took:.0f} ({times[0] / took:.1f}x)"]
        for name, took in zip(("Default", "Small"), times, strict=True)
    ]
    show("Scoring essays", ["Built-in model", "Essays/s"], rows)


if __name__ == "__main__":
    train = efp("train")
    pairs = read_pairs(train, Layout(ROLES))
    distinct = list(dict.fromkeys([*pairs["reader_story"], *pairs["story"]]))
    # Whole batches of the sorted texts, so that the peer pads no more than for all of them.
    by_length = sorted(distinct, key=len)
    embedding([text for n, text in enumerate(by_length) if n // 32 % 8 == 3])
    fitting(train, distinct)
    scoring(read_table(fetch("news-reactions")[0])["essay"][:400])
