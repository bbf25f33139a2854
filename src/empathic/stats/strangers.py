"""Fit the rating model for people of whom no rating is known."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from empathic._types import Floats, Ints
from empathic.stats.rating_model import Block, RatingModel, Rows
from empathic.stats.splits import make_folds
from empathic.stats.variances import fit_rating_model

_FOLDS = 10
_SHRINKINGS = (1, 1.5, 2, 3, 5, 10, 30)
_FEWEST_PAIRS = 10


def fit_for_strangers(rows: Rows, y: Floats, blocks: Sequence[Block]) -> RatingModel:
    """A model without effects, whose error on a new person is known.

    Marginal likelihood takes each of a person's ratings as fresh evidence, so it trusts the
    features too much. Holding people out sets how much less to trust them, the size of the errors,
    and how much of an error a person's ratings share.
    """
    nobody = np.zeros_like(rows.person)
    pooled, no_effects = Rows(rows.features, nobody, nobody), {"person": 0.0, "item": 0.0}
    first = fit_rating_model(pooled, y, blocks, no_effects)
    people = rows.person.max() + 1
    shrinking = 1.0
    errors: Floats = y - first.predict(pooled).mean
    if people > 1:
        shrinking, errors = _best_shrinking(first, rows, y, min(_FOLDS, people))
    trusted = {block.name: first.variances[block.name] / shrinking for block in blocks}
    fixed = {**trusted, **no_effects, "noise": first.variances["noise"]}
    model = fit_rating_model(pooled, y, blocks, fixed)

    # The held-out errors include those of the weights, which a forecast adds by itself.
    of_weights = np.mean(np.sum((rows.features @ model.root) ** 2, axis=1))
    total = float(max(np.mean(errors**2) - of_weights, np.mean(errors**2) / 2, 1e-6))
    shared = _shared_part(errors, rows.person)
    variances = {**model.variances, "person": total * shared, "noise": total * (1 - shared)}
    return replace(model, variances=variances).without_persons()


def _best_shrinking(model: RatingModel, rows: Rows, y: Floats, folds: int) -> tuple[float, Floats]:
    x, errors = rows.features, np.empty((len(_SHRINKINGS), len(y)))
    penalties = [model.variances["noise"] / model.variances[block.name] for block in model.blocks]
    penalty = np.diag(np.repeat([0, *penalties], [1, *(block.width for block in model.blocks)]))
    gram, moment = x.T @ x, x.T @ y
    for fold in make_folds("person", rows.person, rows.item, folds):
        held, truth = x[fold.test], y[fold.test]
        rest = gram - held.T @ held, moment - held.T @ truth
        for place, shrinking in enumerate(_SHRINKINGS):
            weights = np.linalg.solve(rest[0] + shrinking * penalty, rest[1])
            errors[place, fold.test] = truth - held @ weights
    best = int(np.argmin(np.mean(errors**2, axis=1)))
    return _SHRINKINGS[best], errors[best]


def _shared_part(errors: Floats, person: Ints) -> float:
    """The correlation of two errors about one person; nearly 1, to be safe, where it is unknown."""
    sizes, sums, squares = (np.bincount(person, w) for w in (None, errors, errors**2))
    pairs = np.sum(sizes * (sizes - 1))
    if pairs / 2 < _FEWEST_PAIRS:
        return 0.99
    return float(
        np.clip(np.sum(sums**2 - squares) / pairs / (np.mean(errors**2) + 1e-12), 0.01, 0.99)
    )
