"""Fit the rating model: set its variances by marginal likelihood (MacKay, 1992)."""

from collections.abc import Mapping, Sequence

import numpy as np

from empathic._types import Floats
from empathic.stats.crossed import CrossedSystem, Posterior
from empathic.stats.rating_model import Block, RatingModel, Rows

_MEAN_VARIANCE = 100.0  # flat, for ratings between 0 and 1
_NOTHING = 1e-10  # the variance of a term that is left out
_MOST_STEPS = 100
_SETTLED = 0.004  # a step's largest gain in log likelihood, roughly
# Each effect gets one imagined group of this share of the total variance. In a small pilot the
# likelihood often peaks at zero, and a model with that variance would never learn from history.
_TYPICAL_SHARE = {"person": 0.3, "item": 0.1, "noise": 0.5}


def fit_rating_model(
    rows: Rows, y: Floats, blocks: Sequence[Block], fixed: Mapping[str, float] | None = None
) -> RatingModel:
    """Fit to ratings between 0 and 1. A variance in `fixed` is kept; 0 leaves its term out.

    People and items must be numbered from 0, without gaps.
    """
    fixed = {name: max(value, _NOTHING) for name, value in (fixed or {}).items()}
    total = max(float(np.var(y)), 1e-4)
    variances = {name: share * total for name, share in _TYPICAL_SHARE.items()}
    variances |= {block.name: 0.02 * total for block in blocks} | fixed
    system = CrossedSystem(rows.features, y, rows.person, rows.item)
    widths = [1, *(block.width for block in blocks)]

    for step in range(_MOST_STEPS + 1):
        prior = np.repeat([_MEAN_VARIANCE, *(variances[block.name] for block in blocks)], widths)
        posterior = system.solve(
            np.diag(np.sqrt(prior) * (prior > _NOTHING)),
            np.full(rows.person.max() + 1, variances["person"]),
            np.full(rows.item.max() + 1, variances["item"]),
            variances["noise"],
        )
        proposed, largest_gain = dict(variances), 0.0
        for name, (squares, freedom) in _evidence(posterior, rows, y, blocks, variances).items():
            if name in _TYPICAL_SHARE:
                squares, freedom = squares + _TYPICAL_SHARE[name] * total, freedom + 1
            if name not in fixed:
                proposed[name] = max(squares / max(freedom, 1e-9), _NOTHING)
                change = np.log(proposed[name] / variances[name])
                largest_gain = max(largest_gain, freedom * change**2 / 4)
        if largest_gain < _SETTLED or step == _MOST_STEPS:
            break
        variances = proposed
    return RatingModel(
        tuple(blocks),
        variances,
        posterior.weights,
        posterior.root,
        posterior.persons,
        posterior.items,
    )


def _evidence(
    posterior: Posterior,
    rows: Rows,
    y: Floats,
    blocks: Sequence[Block],
    variances: Mapping[str, float],
) -> dict[str, tuple[float, float]]:
    """For each term, its sum of squares and the number of its values that the data determine."""
    terms = {
        "person": (posterior.persons.mean, posterior.person_uncertainty),
        "item": (posterior.items.mean, posterior.item_uncertainty),
    }
    start = 1
    for block in blocks:
        columns = slice(start, start + block.width)
        terms[block.name] = posterior.weights[columns], float(np.sum(posterior.root[columns] ** 2))
        start += block.width
    evidence = {
        name: (float(values @ values), max(len(values) - uncertainty / variances[name], 0.0))
        for name, (values, uncertainty) in terms.items()
        if variances[name] > _NOTHING
    }
    fitted = rows.features @ posterior.weights
    fitted += posterior.persons.mean[rows.person] + posterior.items.mean[rows.item]
    spent = 1 + sum(freedom for _, freedom in evidence.values())
    return evidence | {"noise": (float(np.sum((y - fitted) ** 2)), max(len(y) - spent, 0.0))}
