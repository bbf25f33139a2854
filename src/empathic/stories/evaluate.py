"""Evaluate a story model on ratings that it has not seen."""

import numpy as np
import pandas as pd

from empathic._errors import count, require_type, warn
from empathic._version import __version__
from empathic.encoders.recipe import Recipe
from empathic.reports.evaluation import Evaluation, Outcome
from empathic.reports.score_sections import Wording
from empathic.stats.baselines import BASELINES, Ratings
from empathic.stats.bootstrap import INTERVAL_METHOD
from empathic.stats.evaluation import cross_predict
from empathic.stats.scoring import score
from empathic.stats.splits import Fold, HeldOut, choose_split, describe_folds, make_folds
from empathic.stories.fitted import training_pairs
from empathic.stories.model import StoryModel
from empathic.stories.personal import Pairs, personal_method
from empathic.stories.table import read_rated, read_training
from empathic.tables.read import TableLike, as_table
from empathic.tables.scale import Scale

_PAPERS_METRICS = ("spearman", "pearson", "accuracy", "f1", "precision", "recall", "mse")
_METRICS = (*_PAPERS_METRICS, "pair_accuracy", "coverage")
_SPLITS: dict[str, tuple[HeldOut, str]] = {
    "person": ("person", "with readers held out"),
    "story": ("item", "with stories held out"),
    "both": ("both", "with readers and stories both held out"),
    "random": ("random", "on random folds"),
}


def evaluate_stories(
    table: TableLike,
    model: StoryModel | None = None,
    *,
    test: TableLike | None = None,
    split: str | None = None,
    folds: int = 5,
    repeats: int = 1,
    seed: int = 0,
) -> Evaluation:
    """Cross-validate on `table`, or train on it and test on `test`.

    Args:
        model: Gives the settings only. It is fitted afresh in each fold, and is not changed.
        split: What no fold shares with its training rows: "person" (the default), "story", "both",
            or nothing in particular with "random".
        repeats: How often the folds are drawn. The metrics are averaged over the draws.
    """
    model = StoryModel() if model is None else model
    require_type("model", model, StoryModel)
    split = choose_split(split, _SPLITS, has_test=test is not None, repeats=repeats)
    rated, scale = read_training(
        as_table(table), model._layout(), Scale.parse_optional(model.scale)
    )
    trained = len(rated)
    if test is not None:
        read_on = scale if model.scale else scale.assumed()
        tested, _ = read_rated(as_table(test), model._layout(), read_on, strict=False)
        rated = pd.concat([rated, tested], ignore_index=True)
    encoder = model._new_encoder()
    pairs, _, _ = training_pairs(rated, encoder)
    ratings = Ratings(rated["y"].to_numpy(), pairs.person, pairs.item)

    if test is None:
        held_out, protocol = _SPLITS[split]
        chosen = make_folds(held_out, pairs.person, pairs.item, folds, repeats, seed)
        protocol += f" ({describe_folds(chosen)})"
    else:
        protocol = f"on a separate table of {count(len(rated) - trained, 'rating')}"
        chosen = [Fold(np.arange(trained), np.arange(trained, len(rated)))]
        _warn_of_shared_rows(pairs, chosen[0])
    predictions = cross_predict(
        ratings,
        chosen,
        personal_method(pairs, ratings.y),
        baselines=list(BASELINES),
        reveal_history=split in ("person", "both"),
        seed=seed,
    )
    counts = {
        "ratings": len(rated),
        "readers": int(pairs.person.max() + 1),
        "stories": int(pairs.item.max() + 1),
    }
    methods = _methods(
        counts, scale, protocol, encoder.recipe, predictions.with_history is not None
    )
    return Evaluation(
        {"": Outcome(score(predictions, _METRICS, seed), predictions.model, scale)},
        Wording("Evaluation of the story model", "reader", "story", protocol, methods),
        {
            "split": split,
            "folds": len(chosen) // repeats,
            "repeats": repeats,
            "seed": seed,
            **counts,
        },
    )


def _warn_of_shared_rows(pairs: Pairs, fold: Fold) -> None:
    meetings = pairs.person * (pairs.item.max() + 1) + pairs.item
    if shared := int(np.isin(meetings[fold.test], meetings[fold.train]).sum()):
        warn(
            f"For {count(shared, 'test rating')}, the training table has the same reader's rating "
            "of the same story, so the figures are too good. Remove those rows from one table."
        )


def _methods(
    counts: dict[str, int], scale: Scale, protocol: str, recipe: Recipe, revealed: bool
) -> str:
    curve = (
        "To measure accuracy against known ratings, held-out readers with enough ratings revealed "
        "some of them as history, and the same remaining ones were predicted each time. "
    )
    return (
        f"We analysed {count(counts['ratings'], 'empathy rating')} ({scale}) by "
        f"{count(counts['readers'], 'reader')} of {count(counts['stories'], 'story', 'stories')} "
        f"with empathic {__version__}. Following Chen et al. (2025), each rating was predicted "
        "from the reader's own story and the story they read. Texts were embedded with "
        f"{recipe.title} ({recipe.describe()}). A Bayesian linear mixed model combined random "
        "effects for readers and stories with principal components of both texts, their "
        "interactions, and measures of length and style; its variances were set by marginal "
        f"likelihood. The model was tested {protocol}, with the components, variances and weights "
        "all learned from the training rows. Accuracy, F1, precision and recall count a rating "
        "above the scale's midpoint as high. Pairs in order is the share of a reader's unequal "
        "pairs of ratings within a fold that the model ordered correctly, with ties counting half. "
        f"{curve if revealed else ''}{INTERVAL_METHOD.format(people='readers')}"
    )
