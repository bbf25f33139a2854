"""The difference between two groups' means, from predictions and from a few real ratings.

With ratings for a random part of the rows, this is prediction-powered inference (Angelopoulos et
al., 2023) with a fitted slope: the ratings remove the predictions' bias, and the predictions
remove some of the ratings' sampling noise.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from empathic._types import Bools, Floats, Ints


@dataclass(frozen=True)
class Difference:
    """B minus A, with its 95% confidence interval."""

    value: float
    low: float
    high: float
    spread: float  # the standard deviation within the groups, for an effect size

    @property
    def verdict(self) -> Literal["a", "b", "unclear"]:
        return "b" if self.low > 0 else "a" if self.high < 0 else "unclear"

    @property
    def effect_size(self) -> float | None:
        """Cohen's d."""
        return self.value / self.spread if self.spread > 1e-12 else None


def mean_difference(values: Floats, in_b: Bools, person: Ints) -> Difference:
    """Welch's interval, but with people as the units, so that they may have rows in both groups."""
    value = values[in_b].mean() - values[~in_b].mean()
    influences = [sign * _influence(values, rows, person) for sign, rows in _signed(in_b)]
    freedom = _welch_freedom(influences, [person[rows] for _, rows in _signed(in_b)])
    return _with_interval(value, np.sum(influences, axis=0), freedom, _pooled_spread(values, in_b))


def corrected_difference(
    predicted: Floats, ratings: Floats, in_b: Bools, person: Ints
) -> Difference:
    """`ratings` is NaN in the rows that were not rated."""
    rated = ~np.isnan(ratings)
    x, y = (_centred(values[rated], in_b[rated]) for values in (predicted, ratings))
    slope = max(0.0, float(x @ y / (x @ x))) if x @ x > 1e-12 else 0.0
    error = ratings - slope * predicted
    value, from_errors, from_predictions, shift = 0.0, [], [], 0.0
    for sign, rows in _signed(in_b):
        value += sign * (slope * predicted[rows].mean() + error[rows & rated].mean())
        from_errors.append(sign * _influence(error, rows & rated, person))
        from_predictions.append(sign * _influence(slope * predicted, rows, person))
        shift += sign * (predicted[rows].mean() - predicted[rows & rated].mean())
    influence = np.sum([*from_errors, *from_predictions], axis=0)
    if slope:  # it is an estimate too, and matters as far as the rated rows are unlike the rest
        influence += (
            shift * np.bincount(person[rated], x * (y - slope * x), len(influence)) / (x @ x)
        )
    freedom = _welch_freedom(from_errors, [person[rows & rated] for _, rows in _signed(in_b)]) - 1
    return _with_interval(value, influence, freedom, _pooled_spread(ratings[rated], in_b[rated]))


def _signed(in_b: Bools) -> tuple[tuple[int, Bools], ...]:
    return (-1, ~in_b), (1, in_b)


def _influence(values: Floats, rows: Bools, person: Ints) -> Floats:
    """How far each person moves the mean of `rows`. The squares sum to its variance."""
    people = len(np.unique(person[rows]))
    pulls = np.bincount(person[rows], values[rows] - values[rows].mean(), person.max() + 1)
    return np.asarray(pulls / rows.sum() * np.sqrt(people / max(people - 1, 1)))


def _welch_freedom(influences: Sequence[Floats], members: Sequence[Ints]) -> float:
    variances = np.array([influence @ influence for influence in influences]) + 1e-30
    sizes = np.array([len(np.unique(people)) for people in members])
    welch = variances.sum() ** 2 / np.sum(variances**2 / np.maximum(sizes - 1, 1))
    return float(min(welch, len(np.unique(np.concatenate(members))) - 1))


def _with_interval(value: float, influence: Floats, freedom: float, spread: float) -> Difference:
    half = float(stdtrit(max(freedom, 1), 0.975) * np.sqrt(influence @ influence))
    return Difference(float(value), float(value) - half, float(value) + half, spread)


def _centred(values: Floats, in_b: Bools) -> Floats:
    return np.asarray(values - np.where(in_b, values[in_b].mean(), values[~in_b].mean()))


def _pooled_spread(values: Floats, in_b: Bools) -> float:
    return float(np.sqrt(np.sum(_centred(values, in_b) ** 2) / max(len(values) - 2, 1)))
