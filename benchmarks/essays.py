"""The essay models on the news reactions. With an empty cache it takes about fifteen minutes."""

import sys
import warnings

import numpy as np
import pandas as pd
from common import cell, show

from empathic import EmpathicWarning, EssayModel, evaluate_essays, read_table
from empathic.encoders.encoder import DEFAULT_ENCODER
from empathic.essays.explain import sentences_of
from empathic.stats.difference import corrected_difference, mean_difference
from empathic.stats.splits import make_folds
from empathic.store.datasets import fetch
from empathic.tables.cells import clean_text

TABLE = read_table(fetch("news-reactions")[0])
TARGETS = ("empathy", "distress")
SMALL = "intfloat/e5-small-v2"


def both(result, name, interval=True):
    return " / ".join(
        cell(result["targets"][t]["metrics"], name, interval=interval) for t in TARGETS
    )


def protocols():
    options = {
        "Writers held out": {},
        "Writers held out, 5 draws of the folds": {"repeats": 5},
        "Articles held out": {"split": "stimulus"},
        "Random folds": {"split": "random"},
        "Random folds, with the writer's other ratings": {
            "split": "random",
            "writer_ratings": True,
        },
    }
    results = {label: evaluate_essays(TABLE, **o).to_dict() for label, o in options.items()}
    rows = [
        [k, both(r, "pearson"), both(r, "accuracy", False), both(r, "coverage", False)]
        for k, r in results.items()
    ]
    show("Protocols (empathy / distress)", ["10 folds", "Pearson", "Accuracy", "Coverage"], rows)


def encoders():
    rows = []
    for name, precision in (
        *((name, precision) for name in (DEFAULT_ENCODER, SMALL) for precision in ("int8", "fp32")),
        ("distilbert/distilroberta-base", "int8"),
        ("google-bert/bert-base-uncased", "int8"),
        ("sentence-transformers/all-MiniLM-L6-v2", "int8"),
    ):
        model = EssayModel(encoder=name, precision=precision)
        layers = model._new_encoder().recipe.layers
        result = evaluate_essays(TABLE, model).to_dict()
        rows.append(
            [name, f"{layers[0]} to {layers[-1]}", precision, both(result, "pearson", False)]
        )
    show("Encoders, writers held out", ["Encoder", "Layers", "Precision", "Pearson"], rows)


def held_out_uses():
    """Notes, scores for a person, explanations and comparisons, all on writers held out."""
    person = TABLE["response_id"].factorize()[0]
    texts, people = [], []
    for fold in make_folds("person", person, person, 10):
        model = EssayModel(validate=False).fit(TABLE.iloc[fold.train])
        texts.append(model.predict_table(TABLE.iloc[fold.test]))
        people.append(model.predict_people(TABLE.iloc[fold.test]))
    scored, people = pd.concat(texts), pd.concat(people).set_index("person")
    scored = scored.astype(dict.fromkeys(TARGETS, float))
    means = scored.groupby("response_id")["empathy"].mean()[people.index]
    inside = means.between(people["predicted_empathy_low"], people["predicted_empathy_high"])
    top, any_one = deletions(model, TABLE.iloc[fold.test[:100]])
    rows = [
        ["Essays with a note", f"{np.mean(scored['note'] != ''):.1%}"],
        ["A person's mean empathy: Pearson", f"{means.corr(people['predicted_empathy']):.2f}"],
        ["A person's mean empathy: 90% interval coverage", f"{inside.mean():.1%}"],
        ["Change in empathy on deleting the top sentence (100 essays)", f"{top:.2f}"],
        ["... and on deleting a random one", f"{any_one:.2f}"],
    ]
    show("Other uses, writers held out", ["", "Result"], rows)
    comparisons(scored)


def deletions(model, table):
    scored, random = model.predict_table(table, explain=True), np.random.default_rng(0)
    texts = list(map(clean_text, table["essay"]))
    lowered = scored["empathy_lowered_by"].fillna(0) > scored["empathy_raised_by"].fillna(0)
    tops = scored["empathy_lowered_most"].where(lowered, scored["empathy_raised_most"])
    for deleted in (tops, [random.choice(sentences_of(text)) for text in texts]):
        shortened = [text.replace(part, "", 1) for text, part in zip(texts, deleted, strict=True)]
        yield np.nanmean(np.abs(model.predict(shortened)[:, 0] - scored["predicted_empathy"]))


def comparisons(scored, resamples=2000, size=600):
    """The essays are a population in two conditions: articles that moved people less or more."""
    by_article = scored.groupby("article_id")["empathy"].transform("mean")
    in_b = (by_article > by_article.median()).to_numpy()
    y, predicted = scored["empathy"].to_numpy(), scored["predicted_empathy"].to_numpy()
    truth, random, rows = y[in_b].mean() - y[~in_b].mean(), np.random.default_rng(0), []
    by_writer = np.array(list(scored.groupby("response_id").indices.values()))
    for each, rated_rows in ((1, 40), (1, 120), (5, 120)):
        person, found = np.arange(size) // each, []
        for _ in range(resamples):
            drawn = (
                random.integers(len(y), size=size)
                if each == 1
                else random.choice(by_writer, size // each).ravel()
            )
            rated = random.permutation(size) < rated_rows
            f, b, ratings = predicted[drawn], in_b[drawn], np.where(rated, y[drawn], np.nan)
            estimates = (
                corrected_difference(f, ratings, b, person),
                mean_difference(ratings[rated], b[rated], person[rated]),
                mean_difference(f, b, person),
            )
            found.append([(d.low <= truth <= d.high, d.high - d.low, d.value) for d in estimates])
        corrected, alone, plain = np.mean(found, axis=0)
        rows.append(
            [
                str(each),
                str(rated_rows),
                f"{corrected[0]:.1%}",
                f"{corrected[1] / alone[1]:.2f}",
                f"{plain[2] / truth:.2f}",
            ]
        )
    header = [
        "Texts a writer",
        "Self-rated",
        "Corrected: coverage",
        "Width against ratings alone",
        "Uncorrected: share of the true difference",
    ]
    show(f"Comparisons of {size} texts, {resamples:,} resamples", header, rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore", EmpathicWarning)
    for part in (protocols, held_out_uses, encoders):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
