"""Score held-out predictions: metrics with intervals, baselines, gains and subgroups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from empathic._types import Floats
from empathic.stats.bootstrap import RESAMPLES, Estimate, PersonBootstrap
from empathic.stats.evaluation import HeldOutPredictions
from empathic.stats.metrics import LOWER_IS_BETTER, METRICS, Predicted

Metrics = dict[str, Estimate]
_BANDS = ((0, 0), (1, 1), (2, 4), (5, 19), (20, None))
_CURVE_METRICS = ("spearman", "pearson", "mse", "pair_accuracy", "coverage")


@dataclass(frozen=True)
class Gain:
    """The model minus a baseline, on the same resamples. For an error, the baseline minus it."""

    over: str
    estimate: Estimate


@dataclass(frozen=True)
class Group:
    label: str
    ratings: int
    metrics: Metrics


@dataclass(frozen=True)
class Scores:
    metrics: Metrics
    baselines: dict[str, Metrics]
    gain: dict[str, Gain]  # over the best baseline for each metric
    text_gain: Metrics  # over the same model without text
    by_person: list[Group]  # "seen" and "new"
    by_person_ratings: list[Group]
    by_item_ratings: list[Group]


class Scorer:
    def __init__(self, table: pd.DataFrame, seed: int = 0, resamples: int = RESAMPLES) -> None:
        self._bootstrap = PersonBootstrap(table["person"].to_numpy(), seed, resamples)

    def draws(self, table: pd.DataFrame, names: Sequence[str]) -> dict[str, Floats]:
        columns = [c for c in ("truth", "mean", "person", "fold", "low", "high") if c in table]
        repeats = [
            Predicted(**{column: rows[column].to_numpy() for column in columns})
            for _, rows in table.groupby("repeat")
        ]
        draws = self._bootstrap.draws([METRICS[name] for name in names], repeats)
        return dict(zip(names, draws, strict=True))

    def metrics(self, table: pd.DataFrame, names: Sequence[str]) -> Metrics:
        return _estimates(self.draws(table, names))

    def groups(self, parts: Mapping[str, pd.DataFrame], names: Sequence[str]) -> list[Group]:
        return [
            Group(label, round(len(rows) / rows["repeat"].nunique()), self.metrics(rows, names))
            for label, rows in parts.items()
            if len(rows)
        ]


def score(
    held_out: HeldOutPredictions, names: Sequence[str] = tuple(METRICS), seed: int = 0
) -> Scores:
    table = held_out.model
    scorer = Scorer(table, seed)
    model = scorer.draws(table, names)
    shared = [name for name in names if name != "coverage"]
    baselines = {
        baseline: scorer.draws(table.drop(columns=["low", "high"]).assign(mean=means), shared)
        for baseline, means in held_out.baselines.items()
    }

    def gain(name: str, baseline: str) -> Floats:
        difference = model[name] - baselines[baseline][name]
        return -difference if name in LOWER_IS_BETTER else difference

    def gain_over_best(name: str) -> Gain:
        best = min(baselines, key=lambda b: np.nan_to_num(gain(name, b)[0], nan=np.inf))
        return Gain(best, Estimate.from_draws(gain(name, best)))

    curve = [name for name in _CURVE_METRICS if name in names]
    seen = table["person_ratings"] > 0
    by_person_ratings = _bands(table, "person_ratings")
    if (revealed := held_out.with_history) is not None:
        by_person_ratings = {str(n): rows for n, rows in revealed.groupby("person_ratings")}
    return Scores(
        metrics=_estimates(model),
        baselines={baseline: _estimates(draws) for baseline, draws in baselines.items()},
        gain={name: gain_over_best(name) for name in shared},
        text_gain=_estimates({n: gain(n, "no_text") for n in shared if "no_text" in baselines}),
        by_person=scorer.groups({"seen": table[seen], "new": table[~seen]}, names),
        # Each target there has its own history, so two of them are not a ranking.
        by_person_ratings=scorer.groups(
            by_person_ratings, [n for n in curve if n != "pair_accuracy"]
        ),
        by_item_ratings=scorer.groups(_bands(table, "item_ratings"), curve),
    )


def _estimates(draws: Mapping[str, Floats]) -> Metrics:
    return {name: Estimate.from_draws(values) for name, values in draws.items()}


def _bands(table: pd.DataFrame, column: str) -> dict[str, pd.DataFrame]:
    return {
        f"{low}+" if high is None else str(low) if low == high else f"{low}-{high}": table[
            table[column].between(low, np.inf if high is None else high)
        ]
        for low, high in _BANDS
    }
