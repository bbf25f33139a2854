"""Confidence intervals that resample people, since one person's ratings are not independent."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from empathic._types import Floats, Ints
from empathic.stats.metrics import Metric, Predicted

RESAMPLES = 1000
INTERVAL_METHOD = (
    f"Confidence intervals (95%) are percentiles of {RESAMPLES:,} bootstrap resamples of "
    f"{{people}}, and do not include the variation from refitting, or from sampling other "
    "material to rate."
)
_CELLS_AT_ONCE = 300_000  # small enough for the processor's cache


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% confidence interval. What can't be estimated is None."""

    value: float | None
    low: float | None
    high: float | None

    @classmethod
    def from_draws(cls, draws: Floats) -> "Estimate":
        """The first draw is the sample itself."""
        if np.isnan(draws[0]):
            return cls(None, None, None)
        resampled = draws[1:][~np.isnan(draws[1:])]
        if len(resampled) <= len(draws) / 2:
            return cls(float(draws[0]), None, None)
        low, high = np.quantile(resampled, [0.025, 0.975])
        if low == high and low in (0, 1):  # all of a few cases agree, which is not certainty
            return cls(float(draws[0]), None, None)
        return cls(float(draws[0]), float(low), float(high))


class PersonBootstrap:
    """One set of resamples for all methods and metrics, so that their differences are paired."""

    def __init__(self, person: Ints, seed: int = 0, resamples: int = RESAMPLES) -> None:
        self._people = np.unique(person)
        size, random = len(self._people), np.random.default_rng(seed)
        self._counts = np.ones((resamples + 1, size), dtype=np.uint8)
        for row in self._counts[1:]:
            row[:] = np.bincount(random.integers(size, size=size), minlength=size)

    def draws(self, metrics: Sequence[Metric], repeats: Sequence[Predicted]) -> Floats:
        """A row for each metric: its mean over the repeats, in the sample and in each resample."""
        values = np.array([self._draws(metrics, rows) for rows in repeats])
        defined = (~np.isnan(values)).sum(axis=0)
        means = np.where(defined, np.nansum(values, axis=0) / np.maximum(defined, 1), np.nan)
        if len(np.unique(np.concatenate([rows.person for rows in repeats]))) < 2:
            means[:, 1:] = np.nan  # resampling one person would give an interval of no width
        return means

    def _draws(self, metrics: Sequence[Metric], rows: Predicted) -> Floats:
        values = np.full((len(metrics), len(self._counts)), np.nan)
        if not len(rows.truth):
            return values
        owner = np.searchsorted(self._people, rows.person)
        step = max(10, _CELLS_AT_ONCE // len(owner))
        for start in range(0, len(self._counts), step):
            weights = self._counts[start : start + step, owner].astype(float)
            values[:, start : start + step] = [metric(rows, weights) for metric in metrics]
        return values
