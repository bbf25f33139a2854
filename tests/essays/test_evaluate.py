import numpy as np
import pytest

from empathic import EmpathicWarning, EssayModel, InputError, evaluate_essays


@pytest.fixture
def evaluate(tiny_encoder):
    model = EssayModel(encoder=tiny_encoder, scale="1-7")
    return lambda table, **options: evaluate_essays(
        table, model, **{"folds": 4} | options
    ).to_dict()


def pearson(result):
    return result["metrics"]["pearson"]["value"]


def test_the_three_protocols_are_kept_apart(evaluate, essays):
    held_out, text_alone = evaluate(essays), evaluate(essays, split="random")
    with_ratings = evaluate(essays, split="random", writer_ratings=True)
    assert (held_out["split"], held_out["seen_writer_share"]) == ("person", 0)
    assert text_alone["seen_writer_share"] > 0.9
    assert pearson(text_alone) == pytest.approx(pearson(held_out), abs=0.04)
    assert pearson(with_ratings) > pearson(text_alone) + 0.1
    assert list(held_out["targets"]) == ["empathy", "distress"]
    assert held_out["metrics"] == held_out["targets"]["empathy"]["metrics"]
    with pytest.raises(InputError, match="--split random"):
        evaluate(essays, writer_ratings=True)


@pytest.mark.parametrize("split", ["stimulus", "both"])
def test_a_held_out_stimulus_has_no_mean_to_go_by(evaluate, essays, split):
    result = evaluate(essays, split=split, folds=2)
    assert result["baselines"]["stimulus_mean"] == result["baselines"]["overall_mean"]
    assert pearson(result) > 0.4
    with pytest.raises(InputError, match="no stimulus column"):
        evaluate(essays.drop(columns="article"), split=split)


def test_bias_by_group_finds_what_the_text_does_not_show(evaluate, essays):
    table = essays.assign(gender=essays["gender"].where(essays.index >= 8))
    by = evaluate(table, by=["gender", "age"])["targets"]["distress"]["by"]
    assert {label: group["ratings"] for label, group in by["gender"].items()} == {
        "(missing)": 8,
        "f": 196,
        "m": 196,
    }
    women, men = (by["gender"][label]["metrics"]["bias"] for label in "fm")
    assert women["high"] < 0 < men["low"]
    assert men["value"] - women["value"] == pytest.approx(1, abs=0.3)  # as planted, in points
    assert np.all(np.diff([group["metrics"]["bias"]["value"] for group in by["age"].values()]) < 0)


def test_a_test_table_gives_the_figures_of_fit_and_predict(evaluate, essays, tiny_encoder):
    train, test = essays[:300], essays[300:]
    result = evaluate(train, test=test, by=["gender"])
    predicted = (
        EssayModel(encoder=tiny_encoder, scale="1-7", validate=False).fit(train).predict(test)[:, 0]
    )
    assert pearson(result) == pytest.approx(np.corrcoef(predicted, test["empathy"])[0, 1])
    women = (test["gender"] == "f").to_numpy()
    assert result["by"]["gender"]["f"]["metrics"]["bias"]["value"] == pytest.approx(
        (predicted - test["empathy"])[women].mean()
    )


def test_a_test_table_on_a_smaller_scale_gets_a_warning(tiny_encoder, essays):
    test = essays[300:].assign(empathy=essays["empathy"].round().clip(1, 5))
    with pytest.warns(EmpathicWarning, match="--scale 1-5"):
        evaluate_essays(essays[:300], EssayModel(encoder=tiny_encoder), test=test)


def test_a_missing_person_column_gets_a_warning(evaluate, essays):
    with pytest.warns(EmpathicWarning, match="--column person=NAME"):
        assert evaluate(essays.drop(columns=["person", "article"]))["writers"] == 400
