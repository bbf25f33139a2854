"""The story model's accuracy on EFP. It takes about ten minutes."""

import numpy as np
import pandas as pd
from common import cell, efp, show

from empathic import StoryModel, evaluate_stories
from empathic.reports.format import estimate_text, metric_title
from empathic.stats.baselines import Ratings
from empathic.stats.evaluation import NO_ROWS, cross_predict
from empathic.stats.scoring import Scorer
from empathic.stats.splits import Fold, make_folds
from empathic.stories.fitted import training_pairs
from empathic.stories.personal import personal_method
from empathic.stories.table import read_training

MODEL = StoryModel(scale="0-100")


def papers_split():
    result = evaluate_stories(efp("train"), MODEL, test=efp("test")).to_dict()
    names = ("spearman", "mse", "accuracy", "coverage")
    methods = {
        "This model": result["metrics"],
        "... for seen readers": result["by_reader"]["seen"]["metrics"],
        "... for new readers": result["by_reader"]["new"]["metrics"],
        "The same without text": result["baselines"]["no_text"],
        "The reader's mean": result["baselines"]["reader_mean"],
    }
    rows = [[label, *(cell(m, name) for name in names)] for label, m in methods.items()]
    show("The paper's split", ["", *map(metric_title, names)], rows)


def repeated_folds():
    rows, results = [], {}
    for split, repeats in (("person", 10), ("story", 10), ("both", 5)):
        result = results[split] = evaluate_stories(
            efp(), MODEL, split=split, repeats=repeats
        ).to_dict()
        rows.append([split])
        for name in ("spearman", "pair_accuracy"):
            rows[-1] += [
                cell(result["metrics"], name),
                cell(result["text_gain"], name, signed=True),
            ]
        rows[-1].append(cell(result["metrics"], "coverage"))
    header = [
        "--split",
        "Spearman",
        "Gain from text",
        "Pairs in order",
        "Gain from text",
        "Coverage",
    ]
    show("Repeated folds", header, rows)
    rows = [
        [known, cell(group["metrics"], "spearman"), cell(group["metrics"], "mse")]
        for known, group in results["person"]["by_reader_ratings"].items()
    ]
    show("By the reader's known ratings", ["Known ratings", "Spearman", "MSE"], rows)


def by_ratings_of_a_story(enough=20, repeats=4):
    """Keep at most k training ratings of the often-rated stories, and test on those stories."""
    rated, _ = read_training(efp(), MODEL._layout(), None)
    pairs, _, _ = training_pairs(rated, MODEL._new_encoder())
    ratings = Ratings(rated["y"].to_numpy(), pairs.person, pairs.item)
    method, random, rows = personal_method(pairs, ratings.y), np.random.default_rng(0), []
    folds = make_folds("person", pairs.person, pairs.item, repeats=repeats)
    often = np.bincount(pairs.item)[pairs.item] >= enough * 3 // 4
    for most in (0, 1, 2, 5, 10, enough):
        capped, expected = [], []
        for fold in folds:
            train = random.permutation(fold.train)
            earlier = pd.Series(train).groupby(pairs.item[train]).cumcount().to_numpy()
            keep = ~often[train] | (earlier < most)
            capped.append(Fold(train[keep], fold.test[often[fold.test]], fold.repeat))

        def watched(train, expected=expected):
            predict = method(train)

            def record(test, _):
                forecast = predict(test, NO_ROWS)
                same = np.nonzero(np.triu(pairs.person[test, None] == pairs.person[test], 1))
                expected.extend(forecast.chance_in_order(*same))
                return forecast

            return record

        table = cross_predict(ratings, capped, watched).model
        found = Scorer(table).metrics(table, ["pair_accuracy"])["pair_accuracy"]
        known = f"{table['item_ratings'].mean():.0f}"
        rows.append([known, estimate_text("pair_accuracy", found), f"{np.mean(expected):.1%}"])
    title = f"By a story's known ratings ({len(set(pairs.item[often]))} stories)"
    show(title, ["Ratings a story", "Pairs in order", "Expected by the model"], rows)


if __name__ == "__main__":
    by_ratings_of_a_story()
    repeated_folds()
    papers_split()
