from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as reference

from empathic.stats.bootstrap import Estimate, PersonBootstrap
from empathic.stats.classes import from_midpoint
from empathic.stats.metrics import METRICS, Predicted


def sample(seed=0, people=40, each=4):
    random = np.random.default_rng(seed)
    person = random.permutation(np.repeat(np.arange(people), each))
    truth = random.integers(0, 7, len(person)) / 6
    mean = np.round(truth / 2 + random.uniform(0, 0.5, len(person)), 1)
    return Predicted(
        truth, mean, person, random.integers(0, 2, len(person)), mean - 0.2, mean + 0.2
    )


def value(name, rows, weights=None):
    return METRICS[name](rows, np.ones((1, len(rows.truth))) if weights is None else weights[None])[
        0
    ]


REFERENCES = {
    "spearman": lambda t, p: stats.spearmanr(t, p).statistic,
    "pearson": lambda t, p: stats.pearsonr(t, p).statistic,
    "mae": reference.mean_absolute_error,
    "bias": lambda t, p: np.mean(p - t),
    "auc": lambda t, p: reference.roc_auc_score(t > 0.5, p),
    "mse": reference.mean_squared_error,
    "accuracy": lambda t, p: reference.accuracy_score(t > 0.5, p > 0.5),
    "f1": lambda t, p: reference.f1_score(t > 0.5, p > 0.5),
    "precision": lambda t, p: reference.precision_score(t > 0.5, p > 0.5),
    "recall": lambda t, p: reference.recall_score(t > 0.5, p > 0.5),
    "coverage": lambda t, p: np.mean((p - 0.2 <= t) & (t <= p + 0.2)),
}


@pytest.mark.parametrize("name", REFERENCES)
def test_a_weighted_metric_equals_the_reference_on_repeated_rows(name):
    rows = sample()
    times = np.random.default_rng(1).integers(0, 4, len(rows.truth))
    expected = REFERENCES[name](np.repeat(rows.truth, times), np.repeat(rows.mean, times))
    assert value(name, rows, times.astype(float)) == pytest.approx(expected)


def test_pairs_are_one_persons_unequal_ratings_in_one_fold():
    rows = sample()
    credit = [
        (1 + np.sign(rows.truth[i] - rows.truth[j]) * np.sign(rows.mean[i] - rows.mean[j])) / 2
        for i, j in combinations(range(len(rows.truth)), 2)
        if (rows.person[i], rows.fold[i]) == (rows.person[j], rows.fold[j])
        and rows.truth[i] != rows.truth[j]
    ]
    assert value("pair_accuracy", rows) == pytest.approx(np.mean(credit))


def test_a_constant_in_each_fold_has_no_correlation_and_orders_pairs_by_chance():
    rows = sample()
    constant = Predicted(rows.truth, 0.4 + rows.fold / 10, rows.person, rows.fold)
    assert np.isnan(value("spearman", constant))
    assert value("pair_accuracy", constant) == 0.5


def interval(rows, resamples=300):
    bootstrap = PersonBootstrap(rows.person, resamples=resamples)
    return Estimate.from_draws(bootstrap.draws([METRICS["mse"]], [rows])[0])


def test_intervals_cover_the_truth_when_a_persons_errors_are_alike():
    random, person, covered = np.random.default_rng(0), np.repeat(np.arange(80), 10), []
    for _ in range(200):
        error = random.uniform(-1, 1, 80)[person]  # resampling rows would cover about half
        found = interval(Predicted(np.zeros(800), error, person, np.zeros(800, int)))
        covered.append(found.low <= 1 / 3 <= found.high)
    assert 0.9 <= np.mean(covered) <= 0.99


def test_one_person_gives_a_value_but_no_interval():
    found = interval(sample(people=1, each=20))
    assert found.value > 0
    assert found.low is None


def test_predictions_are_cut_halfway_across_the_step_below_the_midpoint():
    ratings = (np.array([1, 3, 4, 7, np.nan]) - 1) / 6
    truth_cut, mean_cut = from_midpoint(ratings)
    assert list(ratings > truth_cut) == [False, False, True, True, False]
    assert 1 + 6 * mean_cut == pytest.approx(3.5)
