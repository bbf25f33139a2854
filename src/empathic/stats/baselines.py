"""What can be predicted without reading a word."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from empathic._types import Floats, Ints
from empathic.stats.classes import Cuts, above_midpoint
from empathic.stats.rating_model import Rows
from empathic.stats.splits import renumber
from empathic.stats.variances import fit_rating_model


@dataclass(frozen=True)
class Ratings:
    y: Floats  # between 0 and 1
    person: Ints
    item: Ints
    cuts: Cuts = above_midpoint


def overall_mean(ratings: Ratings, train: Ints, test: Ints) -> Floats:
    return np.full(len(test), ratings.y[train].mean())


def person_mean(ratings: Ratings, train: Ints, test: Ints) -> Floats:
    return _group_mean(ratings.y, ratings.person, train, test)


def item_mean(ratings: Ratings, train: Ints, test: Ints) -> Floats:
    return _group_mean(ratings.y, ratings.item, train, test)


def no_text(ratings: Ratings, train: Ints, test: Ints) -> Floats:
    """The rating model with its person and item effects alone."""
    person, item = renumber(ratings.person, train), renumber(ratings.item, train)
    rows = Rows(np.ones((len(person), 1)), person, item)
    model = fit_rating_model(rows.take(train), ratings.y[train], blocks=())
    return model.predict(rows.take(test)).mean


def _group_mean(y: Floats, groups: Ints, train: Ints, test: Ints) -> Floats:
    means = pd.Series(y[train]).groupby(groups[train]).mean()
    return means.reindex(groups[test], fill_value=y[train].mean()).to_numpy()


BASELINES: dict[str, Callable[[Ratings, Ints, Ints], Floats]] = {
    baseline.__name__: baseline for baseline in (overall_mean, person_mean, item_mean, no_text)
}
