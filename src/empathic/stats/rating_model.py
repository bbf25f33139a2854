"""A Bayesian linear mixed model of ratings.

    rating = mean + person effect + item effect + sum of (feature block @ its weights) + noise

Each block and effect has its own variance, set by marginal likelihood (`variances.py`).
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy import sparse
from scipy.special import ndtr, ndtri

from empathic._types import Arrays, Floats, Ints
from empathic.stats.crossed import CrossedSystem, Effects

INTERVAL_LEVEL = 0.9


@dataclass(frozen=True)
class Block:
    """Adjacent feature columns that share a variance. Their squares should sum to about 1."""

    name: str
    width: int
    describes: Literal["person", "item", "rating"]


@dataclass(frozen=True)
class Rows:
    """People and items are numbers from 0. A number beyond those of the model is a new one."""

    features: Floats  # a column of ones, then the blocks
    person: Ints
    item: Ints

    def take(self, positions: Ints) -> "Rows":
        return Rows(self.features[positions], self.person[positions], self.item[positions])


@dataclass(frozen=True)
class Forecast:
    """A Gaussian for each rating, with its uncertainty kept apart by source."""

    mean: Floats
    from_weights: Floats  # its rows' dot products are the covariances that the weights cause
    person_variance: Floats
    own_variance: Floats  # the item's effect and the noise

    @property
    def spread(self) -> Floats:
        variance = np.sum(self.from_weights**2, axis=1) + self.person_variance + self.own_variance
        return np.asarray(np.sqrt(variance))

    def interval(self) -> tuple[Floats, Floats]:
        half = ndtri(0.5 + INTERVAL_LEVEL / 2) * self.spread
        return self.mean - half, self.mean + half

    def chance_above(self, level: float) -> Floats:
        return np.asarray(ndtr((self.mean - level) / self.spread))

    def without_noise(self) -> "Forecast":
        """The forecast of what the rating would be on average, not of one rating."""
        return replace(self, own_variance=np.zeros_like(self.own_variance))

    def averaged(self, person: Ints) -> "Forecast":
        """The forecast of each person's mean rating. Only the rows' own errors average out."""
        sizes = np.bincount(person)
        weights = sparse.csr_array(
            (1 / sizes[person], (person, np.arange(len(person)))), (len(sizes), len(person))
        )
        return Forecast(
            weights @ self.mean,
            weights @ self.from_weights,
            weights @ self.person_variance,
            weights @ self.own_variance / sizes,
        )

    def chance_in_order(self, first: Ints, second: Ints) -> Floats:
        """For pairs of one person's ratings, the chance that the means put them in order."""
        variance = np.sum((self.from_weights[first] - self.from_weights[second]) ** 2, axis=1)
        variance += self.own_variance[first] + self.own_variance[second]
        return np.asarray(ndtr(np.abs(self.mean[first] - self.mean[second]) / np.sqrt(variance)))


@dataclass(frozen=True)
class RatingModel:
    blocks: tuple[Block, ...]
    variances: Mapping[str, float]  # "person", "item", "noise", and each block's
    weights: Floats
    root: Floats  # the weights' covariance is root @ root.T
    persons: Effects
    items: Effects

    def predict(
        self, rows: Rows, history: tuple[Rows, Floats] | None = None, *, keep_weights: bool = False
    ) -> Forecast:
        """Forecast `rows`, after a posterior update with any further ratings.

        With `keep_weights`, the history moves only its own people's and items' effects.
        """
        person, item = self._effects(rows)
        mean, root = rows.features @ self.weights + person.mean + item.mean, self.root
        if history is not None and len(history[1]):
            known, ratings = history
            people, first_by, by = np.unique(known.person, return_index=True, return_inverse=True)
            things, first_of, of = np.unique(known.item, return_index=True, return_inverse=True)
            known_person, known_item = self._effects(known)
            loadings = self._loadings(known.features, known_person, known_item)
            change = CrossedSystem(loadings, ratings - self.predict(known).mean, by, of).solve(
                np.zeros((len(root), 1)) if keep_weights else root,
                known_person.variance[first_by],
                known_item.variance[first_of],
                self.variances["noise"],
            )
            mean += self._loadings(rows.features, person, item) @ change.weights
            person = _changes(person, rows.person, people, change.persons)
            item = _changes(item, rows.item, things, change.items)
            mean, root = mean + person.mean + item.mean, root if keep_weights else change.root
        from_weights = self._loadings(rows.features, person, item) @ root
        return Forecast(
            mean, from_weights, person.variance, item.variance + self.variances["noise"]
        )

    def without_persons(self) -> "RatingModel":
        return replace(self, persons=Effects(np.empty(0), np.empty(0)))

    def _effects(self, rows: Rows) -> tuple[Effects, Effects]:
        return (
            _select(self.persons, rows.person, self.variances["person"]),
            _select(self.items, rows.item, self.variances["item"]),
        )

    def _loadings(self, features: Floats, person: Effects, item: Effects) -> Floats:
        """How a prediction follows the weights, once the effects have answered their change.

        A well-rated item's level is known whatever its features' weights are: its effect takes up
        the difference. So those features count by the share of the effect's variance that is left.
        This stands in for the covariance of weights and effects, which is not stored.
        """
        left = {
            "person": person.variance / self.variances["person"],
            "item": item.variance / self.variances["item"],
        }
        loadings, start = features.astype(float), 1
        loadings[:, 0] *= left["person"]
        for block in self.blocks:
            if block.describes in left:
                loadings[:, start : start + block.width] *= left[block.describes][:, None]
            start += block.width
        return loadings

    def to_saved(self) -> tuple[dict[str, Any], Arrays]:
        settings = {"blocks": [asdict(b) for b in self.blocks], "variances": dict(self.variances)}
        return settings, {
            "weights": self.weights,
            "root": self.root.astype(np.float32),  # only interval widths and updates depend on it
            "persons": np.stack([self.persons.mean, self.persons.variance]),
            "items": np.stack([self.items.mean, self.items.variance]),
        }

    @classmethod
    def from_saved(cls, settings: Mapping[str, Any], arrays: Arrays) -> "RatingModel":
        return cls(
            tuple(Block(**block) for block in settings["blocks"]),
            settings["variances"],
            arrays["weights"],
            arrays["root"].astype(float),
            Effects(*arrays["persons"]),
            Effects(*arrays["items"]),
        )


def _select(effects: Effects, numbers: Ints, prior: float) -> Effects:
    places = np.minimum(numbers, len(effects.mean))
    return Effects(np.append(effects.mean, 0)[places], np.append(effects.variance, prior)[places])


def _changes(before: Effects, numbers: Ints, updated: Ints, change: Effects) -> Effects:
    """For each row, how far its effect moved, and its variance now."""
    places = np.minimum(np.searchsorted(updated, numbers), len(updated) - 1)
    hit = updated[places] == numbers
    return Effects(
        np.where(hit, change.mean[places], 0),
        np.where(hit, change.variance[places], before.variance),
    )
