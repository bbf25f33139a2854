import numpy as np
import pytest

from empathic import EmpathicWarning, InputError
from empathic.stats.baselines import BASELINES, Ratings
from empathic.stats.evaluation import cross_predict
from empathic.stats.rating_model import Forecast
from empathic.stats.scoring import score
from empathic.stats.splits import make_folds

RANDOM = np.random.default_rng(0)
PERSON, ITEM = np.repeat(np.arange(60), 5), RANDOM.integers(0, 25, 300)
RATINGS = Ratings(RANDOM.uniform(size=300), PERSON, ITEM)


def forecast_of(mean):
    return Forecast(mean, np.zeros((len(mean), 1)), np.zeros(len(mean)), np.full(len(mean), 0.01))


@pytest.mark.parametrize(
    ("held_out", "apart"),
    [
        ("person", [PERSON]),
        ("item", [ITEM]),
        ("both", [PERSON, ITEM]),
        ("random", [np.arange(300)]),
    ],
)
def test_folds_keep_groups_apart_and_test_each_row_once_a_repeat(held_out, apart):
    folds = make_folds(held_out, PERSON, ITEM, folds=4, repeats=2)
    tested = [np.concatenate([f.test for f in folds if f.repeat == repeat]) for repeat in (0, 1)]
    assert sorted(tested[0]) == sorted(tested[1]) == list(range(300))
    assert list(tested[0]) != list(tested[1])
    for fold in folds:
        for groups in apart:
            assert not set(groups[fold.train]) & set(groups[fold.test])


def test_fewer_people_than_folds_gives_fewer_folds():
    with pytest.warns(EmpathicWarning, match="3 folds are used"):
        assert len(make_folds("person", PERSON % 3, ITEM)) == 3
    with pytest.raises(InputError, match="--split random"):
        make_folds("person", PERSON * 0, ITEM)


def test_history_is_the_same_persons_other_ratings_and_never_the_target():
    calls = []

    def method(train):
        def predict(test, known):
            calls.append((train, test, known))
            return forecast_of(np.full(len(test), 0.5))

        return predict

    result = cross_predict(RATINGS, make_folds("person", PERSON, ITEM), method, reveal_history=True)
    for train, test, known in calls:
        assert not set(test) & {*train, *known}
        assert set(PERSON[known]) <= set(PERSON[test])
    targets = result.with_history.groupby("person_ratings")["row"].apply(sorted)
    assert dict(targets) == {known: list(range(300)) for known in (0, 1, 2, 4)}


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_never_reads_the_test_ratings(name):
    fold = make_folds("random", PERSON, ITEM)[0]
    hidden = RATINGS.y.copy()
    hidden[fold.test] = np.nan
    blind = BASELINES[name](Ratings(hidden, PERSON, ITEM), fold.train, fold.test)
    assert blind == pytest.approx(BASELINES[name](RATINGS, fold.train, fold.test))


def test_the_gain_is_over_the_best_baseline_and_positive_for_a_better_model():
    y = np.clip(RANDOM.uniform(size=25)[ITEM] + RANDOM.normal(0, 0.05, 300), 0, 1)
    result = cross_predict(
        Ratings(y, PERSON, ITEM),
        make_folds("random", PERSON, ITEM),
        lambda train: lambda test, known: forecast_of(y[test]),
        baselines=["overall_mean", "person_mean", "item_mean"],
    )
    scores = score(result, ["spearman", "mse"])
    assert scores.gain["mse"].over == scores.gain["spearman"].over == "item_mean"
    assert scores.gain["mse"].estimate.value == pytest.approx(
        scores.baselines["item_mean"]["mse"].value
    )
    assert scores.gain["mse"].estimate.low > 0
