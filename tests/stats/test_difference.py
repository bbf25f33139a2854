import numpy as np
import pytest
from scipy import stats

from empathic.stats.difference import corrected_difference, mean_difference


def test_independent_rows_give_welchs_interval():
    random, in_b = np.random.default_rng(0), np.arange(50) < 15
    values = random.normal(in_b, 1 + 2 * in_b)
    ours = mean_difference(values, in_b, np.arange(50))
    welch = stats.ttest_ind(values[in_b], values[~in_b], equal_var=False)
    assert (ours.low, ours.high) == pytest.approx(welch.confidence_interval())


def test_people_in_both_groups_give_the_paired_interval():
    random, person, in_b = np.random.default_rng(0), np.arange(40) // 2, np.arange(40) % 2 == 1
    values = random.normal(0, 3, 20)[person] + random.normal(in_b)
    ours = mean_difference(values, in_b, person)
    assert (ours.low, ours.high) == pytest.approx(
        stats.ttest_rel(values[in_b], values[~in_b]).confidence_interval()
    )
    assert ours.verdict == "b"
    assert mean_difference(values, ~in_b, person).verdict == "a"


@pytest.mark.parametrize("each", [1, 4])
def test_the_correction_removes_the_predictions_bias_and_narrows_the_ratings_interval(each):
    random, person = np.random.default_rng(0), np.arange(600) // each
    in_b, covered, naive, widths = person % 2 == 1, [], [], []
    for _ in range(1000):
        y = 0.5 * in_b + random.normal(size=600)[person] + random.normal(size=600)
        predicted = 0.4 * y - 0.4 * in_b + random.normal(0, 0.6, 600)  # shrunk, and misled by topic
        rated = random.permutation(600) < 60
        found = corrected_difference(predicted, np.where(rated, y, np.nan), in_b, person)
        alone = mean_difference(y[rated], in_b[rated], person[rated])
        covered.append(found.low <= 0.5 <= found.high)
        naive.append(mean_difference(predicted, in_b, person).high >= 0.5)
        widths.append((found.high - found.low) / (alone.high - alone.low))
    assert 0.93 <= np.mean(covered) <= 0.975
    assert np.mean(naive) < 0.05
    assert np.mean(widths) < 0.9


def test_with_every_row_rated_the_predictions_do_not_matter():
    random, in_b, person = np.random.default_rng(0), np.arange(200) % 2 == 1, np.arange(200)
    y = random.normal(in_b)
    corrected, plain = (
        corrected_difference(y + random.normal(size=200), y, in_b, person),
        mean_difference(y, in_b, person),
    )
    assert (corrected.value, corrected.low) == pytest.approx((plain.value, plain.low), abs=1e-3)
