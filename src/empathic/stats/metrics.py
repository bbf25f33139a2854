"""Metrics of predicted ratings, both between 0 and 1.

Each takes a matrix of row weights and gives one value for each of its rows, so that a thousand
resamples cost a few matrix products. An undefined value is NaN.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from empathic._types import Floats, Ints


@dataclass(frozen=True)
class Predicted:
    truth: Floats
    mean: Floats
    person: Ints
    fold: Ints
    low: Floats | None = None
    high: Floats | None = None
    truth_cut: Floats | float = 0.5  # above these, a rating and a prediction count as high
    mean_cut: Floats | float = 0.5

    @cached_property
    def varies(self) -> bool:
        """False for a constant in each fold, whose correlation would only reflect the split."""
        by_fold = pd.Series(self.mean).groupby(self.fold)
        return bool((by_fold.max() - by_fold.min()).max() > 1e-12)

    @cached_property
    def pair_counts(self) -> tuple[Floats, Floats]:
        """For each row, its pairs in the right order and all its pairs.

        A pair is two unequal ratings by one person, predicted by one model. A tied prediction
        counts half, as a coin would.
        """
        order = np.lexsort((self.person, self.fold))
        person, fold = self.person[order], self.fold[order]
        truth, mean = self.truth[order], np.round(self.mean[order], 12)
        right, total = np.zeros(len(order)), np.zeros(len(order))
        first = np.arange(len(order))
        for gap in range(1, len(order)):
            first = first[first + gap < len(order)]
            first = first[
                (person[first] == person[first + gap]) & (fold[first] == fold[first + gap])
            ]
            if not len(first):
                break
            actual = np.sign(truth[first] - truth[first + gap])
            total[order[first]] += np.abs(actual)
            agreement = actual * np.sign(mean[first] - mean[first + gap])
            right[order[first]] += (np.abs(actual) + agreement) / 2
        return right, total


Metric = Callable[[Predicted, Floats], Floats]


def pearson(rows: Predicted, weights: Floats) -> Floats:
    if not rows.varies:
        return np.full(len(weights), np.nan)
    x, y = rows.truth - rows.truth.mean(), rows.mean - rows.mean.mean()
    mx, my, xx, yy, xy = (_average(v, weights) for v in (x, y, x * x, y * y, x * y))
    return _ratio(xy - mx * my, np.sqrt(np.maximum((xx - mx**2) * (yy - my**2), 0)))


def spearman(rows: Predicted, weights: Floats) -> Floats:
    if not rows.varies:
        return np.full(len(weights), np.nan)
    x, y = _centred_ranks(rows.truth, weights), _centred_ranks(rows.mean, weights)
    xx, yy, xy = (np.einsum("ij,ij,ij->i", weights, a, b) for a, b in ((x, x), (y, y), (x, y)))
    return _ratio(xy, np.sqrt(xx * yy))


def mse(rows: Predicted, weights: Floats) -> Floats:
    return _average((rows.truth - rows.mean) ** 2, weights)


def mae(rows: Predicted, weights: Floats) -> Floats:
    return _average(np.abs(rows.mean - rows.truth), weights)


def bias(rows: Predicted, weights: Floats) -> Floats:
    return _average(rows.mean - rows.truth, weights)


def auc(rows: Predicted, weights: Floats) -> Floats:
    if not rows.varies:
        return np.full(len(weights), np.nan)
    actual, _ = _classes(rows)
    rank_sum = (weights * _centred_ranks(rows.mean, weights)) @ actual
    return 0.5 + _ratio(rank_sum, (weights @ actual) * (weights @ (1 - actual)))


def accuracy(rows: Predicted, weights: Floats) -> Floats:
    actual, predicted = _classes(rows)
    return _average(actual * predicted + (1 - actual) * (1 - predicted), weights)


def precision(rows: Predicted, weights: Floats) -> Floats:
    actual, predicted = _classes(rows)
    return _ratio(weights @ (actual * predicted), weights @ predicted)


def recall(rows: Predicted, weights: Floats) -> Floats:
    actual, predicted = _classes(rows)
    return _ratio(weights @ (actual * predicted), weights @ actual)


def f1(rows: Predicted, weights: Floats) -> Floats:
    actual, predicted = _classes(rows)
    return _ratio(2 * (weights @ (actual * predicted)), weights @ (actual + predicted))


def pair_accuracy(rows: Predicted, weights: Floats) -> Floats:
    right, total = rows.pair_counts
    return _ratio(weights @ right, weights @ total)


def coverage(rows: Predicted, weights: Floats) -> Floats:
    if rows.low is None or rows.high is None:
        return np.full(len(weights), np.nan)
    return _average(((rows.low <= rows.truth) & (rows.truth <= rows.high)).astype(float), weights)


METRICS: dict[str, Metric] = {
    metric.__name__: metric
    for metric in (
        *(spearman, pearson, mse, mae, bias, coverage),
        *(accuracy, f1, precision, recall, auc, pair_accuracy),
    )
}
LOWER_IS_BETTER = {"mse"}


def _classes(rows: Predicted) -> tuple[Floats, Floats]:
    return (rows.truth > rows.truth_cut).astype(float), (rows.mean > rows.mean_cut).astype(float)


def _average(values: Floats, weights: Floats) -> Floats:
    return _ratio(weights @ values, weights.sum(axis=1))


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom > 1e-12))


def _centred_ranks(values: Floats, weights: Floats) -> Floats:
    """The mid-rank that each value would have if it were repeated as often as its weight."""
    _, level = np.unique(np.round(values, 12), return_inverse=True)
    members = sparse.csr_array((np.ones(len(values)), (np.arange(len(values)), level)))
    sizes = weights @ members
    through = np.cumsum(sizes, axis=1)
    return np.asarray((through - sizes / 2 - through[:, -1:] / 2)[:, level])
