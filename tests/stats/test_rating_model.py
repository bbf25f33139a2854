import tracemalloc

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from empathic.stats.rating_model import Block, Rows
from empathic.stats.splits import renumber
from empathic.stats.variances import fit_rating_model

BLOCKS = [Block("writer", 4, "person"), Block("text", 6, "item"), Block("pair", 3, "rating")]
VARIANCES = {
    "person": 0.04,
    "item": 0.01,
    "noise": 0.03,
    "writer": 0.01,
    "text": 0.02,
    "pair": 0.01,
}


def simulate(people=150, items=40, each=4, seed=0):
    random = np.random.default_rng(seed)
    person = np.repeat(np.arange(people), each)
    item = pd.factorize(np.concatenate([random.choice(items, each, False) for _ in range(people)]))[
        0
    ]
    parts = [
        random.normal(size=(people, 4))[person] / 2,
        random.normal(size=(items, 6))[item] / 6**0.5,
        random.normal(size=(len(person), 3)) / 3**0.5,
    ]
    y = 0.5 + random.normal(0, 0.2, people)[person] + random.normal(0, 0.1, items)[item]
    y += random.normal(0, 0.03**0.5, len(person))
    for block, x in zip(BLOCKS, parts, strict=True):
        y += x @ random.normal(0, VARIANCES[block.name] ** 0.5, block.width)
    return Rows(np.hstack([np.ones((len(y), 1)), *parts]), person, item), y


def covariance(rows, variances):
    prior = np.repeat([100, *(variances[b.name] for b in BLOCKS)], [1, 4, 6, 3])
    return (
        (rows.features * prior) @ rows.features.T
        + variances["person"] * (rows.person[:, None] == rows.person)
        + variances["item"] * (rows.item[:, None] == rows.item)
        + variances["noise"] * np.eye(len(rows.person))
    )


def numbered_for(rows, train):
    return Rows(rows.features, renumber(rows.person, train), renumber(rows.item, train))


def widths(forecast):
    low, high = forecast.interval()
    return high - low


def test_agrees_with_an_exact_gaussian_process():
    rows, y = simulate()
    tested = (np.arange(len(y)) % 7 == 0) | (rows.person >= 140) | (rows.item >= 37)
    train, test = np.flatnonzero(~tested), np.flatnonzero(tested)
    rows = numbered_for(rows, train)
    forecast = fit_rating_model(rows.take(train), y[train], BLOCKS, VARIANCES).predict(
        rows.take(test)
    )

    k = covariance(rows, VARIANCES)
    gain = np.linalg.solve(k[np.ix_(train, train)], k[np.ix_(train, test)]).T
    exact_variance = np.diag(k[np.ix_(test, test)] - gain @ k[np.ix_(train, test)])
    assert forecast.mean == pytest.approx(gain @ y[train], abs=1e-5)
    assert widths(forecast) == pytest.approx(2 * 1.6449 * np.sqrt(exact_variance), rel=0.03)


def test_variances_agree_with_statsmodels():
    rows, y = simulate(people=100, items=60, each=5)
    plain = Rows(rows.features[:, :1], rows.person, rows.item)
    ours = fit_rating_model(plain, y, ()).variances

    table = pd.DataFrame({"y": y, "person": rows.person, "item": rows.item, "everyone": 0})
    effects = {"item": "0 + C(item)", "person": "0 + C(person)"}
    theirs = smf.mixedlm("y ~ 1", table, groups="everyone", vc_formula=effects).fit()
    assert [ours["item"], ours["person"]] == pytest.approx(theirs.vcomp, rel=0.05)
    assert ours["noise"] == pytest.approx(theirs.scale, rel=0.02)


def test_variances_maximise_the_exact_marginal_likelihood():
    rows, y = simulate()
    found = dict(fit_rating_model(rows, y, BLOCKS).variances)

    def log_likelihood(variances):
        k = covariance(rows, variances)
        return -(y @ np.linalg.solve(k, y) + np.linalg.slogdet(k)[1]) / 2

    best = log_likelihood(found)
    for name, value in found.items():
        for factor in (0.7, 1.4):
            assert log_likelihood(found | {name: value * factor}) < best, name


@pytest.mark.parametrize("newcomers", ["people", "items", "both", "none"])
def test_history_closely_matches_a_refit_with_the_same_variances(newcomers):
    rows, y = simulate(people=300, items=60)
    new_person, new_item = rows.person >= 270, rows.item >= 52
    later = {
        "people": new_person,
        "items": new_item,
        "both": new_person | new_item,
        "none": (rows.person >= 270) & (np.arange(len(y)) % 4 > 0),
    }[newcomers]
    train, rest = np.flatnonzero(~later), np.flatnonzero(later)
    history, test = np.delete(rest, np.s_[::3]), rest[::3]

    old = numbered_for(rows, train)
    model = fit_rating_model(old.take(train), y[train], BLOCKS, VARIANCES)
    updated = model.predict(old.take(test), (old.take(history), y[history]))
    both = np.concatenate([train, history])
    new = numbered_for(rows, both)
    refit = fit_rating_model(new.take(both), y[both], BLOCKS, VARIANCES).predict(new.take(test))

    error = np.abs(updated.mean - refit.mean)
    assert error.mean() < 0.005
    assert error.mean() < 0.15 * np.abs(model.predict(old.take(test)).mean - refit.mean).mean()
    assert widths(updated) == pytest.approx(widths(refit), rel=0.03)


def test_the_chance_of_a_pair_being_in_order_comes_true():
    rows, y = simulate(people=6000, items=1000, each=2)
    train, first = np.arange(4000), np.arange(4000, 12_000, 2)
    rows = numbered_for(rows, train)
    forecast = fit_rating_model(rows.take(train), y[train], BLOCKS).predict(rows)
    right = (forecast.mean[first] > forecast.mean[first + 1]) == (y[first] > y[first + 1])
    assert forecast.chance_in_order(first, first + 1).mean() == pytest.approx(
        right.mean(), abs=0.02
    )


def test_a_term_fixed_at_zero_is_left_out():
    rows, y = simulate()
    model = fit_rating_model(rows, y, BLOCKS, {"person": 0})
    assert np.abs(model.persons.mean).max() < 1e-6
    assert model.variances["noise"] > 0.05


def test_blocks_fixed_at_zero_give_the_model_without_them():
    rows, y = simulate(people=30)
    without = fit_rating_model(Rows(rows.features[:, :1], rows.person, rows.item), y, ())
    zeroed = fit_rating_model(rows, y, BLOCKS, {block.name: 0 for block in BLOCKS})
    assert zeroed.variances["noise"] == pytest.approx(without.variances["noise"])
    assert not zeroed.weights[1:].any()


def test_memory_is_far_below_a_dense_system_over_items():
    rows, y = simulate(people=10_000, items=10_000, each=3)
    tracemalloc.start()
    model = fit_rating_model(rows, y, BLOCKS)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000**2 * 8 / 20
    assert model.variances["item"] == pytest.approx(0.01, rel=0.2)
