import numpy as np
import pytest
from support import planted_essays

from empathic import EmpathicWarning, InputError, compare_essays

TABLE = planted_essays(writers=600, each=1, seed=2)
TABLE["condition"] = np.where(TABLE["text"].str.contains("tears", case=False), "treated", "control")
TRUTH = TABLE.groupby("condition")["empathy"].mean().diff().iloc[-1]
UNRATED = TABLE.drop(columns=["empathy", "distress"])


def test_predictions_alone_come_with_a_caution(essay_model):
    with pytest.warns(EmpathicWarning, match="shrink real differences, and react to topic words"):
        result = compare_essays(UNRATED, "condition", essay_model).to_dict()
    scores, treated = essay_model.predict(UNRATED)[:, 0], TABLE["condition"] == "treated"
    assert result["difference"] == pytest.approx(scores[treated].mean() - scores[~treated].mean())
    assert (result["verdict"], result["corrected"]) == ("b", False)
    assert result["groups"]["b"] | {"flagged": 0} == {
        "label": "treated",
        "texts": treated.sum(),
        "people": treated.sum(),
        "mean_words": 21,
        "flagged": 0,
        "without_text": 0,
    }


def test_self_ratings_correct_a_difference_that_the_text_hides(essay_model):
    hidden = TABLE["empathy"] / 2 + 0.5 + 2 * (TABLE["condition"] == "control")
    table = TABLE.assign(empathy=hidden.where(TABLE.index % 6 == 0))
    result = compare_essays(table, "condition", essay_model).to_dict()
    assert result["low"] < TRUTH / 2 - 2 < result["high"]
    assert (result["verdict"], result["predicted"]["verdict"]) == ("a", "b")
    assert (
        result["high"] - result["low"] < result["rated_only"]["high"] - result["rated_only"]["low"]
    )
    assert "prediction-powered inference" in result["methods"]


def test_self_ratings_on_five_points_are_not_taken_for_the_models_seven(essay_model):
    five = TABLE["empathy"].round().clip(1, 5).astype(int)
    words = [
        "Strongly disagree",
        "Somewhat disagree",
        "Neutral",
        "Somewhat agree",
        "Strongly agree",
    ]
    worded = TABLE.assign(empathy=[words[n - 1] for n in five])
    with pytest.raises(InputError, match="--scale 1-5"):
        compare_essays(worded, "condition", essay_model)
    with pytest.warns(EmpathicWarning, match="--scale 1-5"):
        compare_essays(TABLE.assign(empathy=five), "condition", essay_model)
    result = compare_essays(
        worded.drop(columns="distress"), "condition", essay_model, scale="1-5"
    ).to_dict()
    assert result["difference"] == pytest.approx(
        five.groupby(TABLE["condition"]).mean().diff().iloc[-1]
    )


def test_arguments_of_the_wrong_type_are_named(essay_model):
    for by, model in ((TABLE["condition"], essay_model), ("condition", "small")):
        with pytest.raises(InputError, match="must be of the type"):
            compare_essays(TABLE, by, model)


def test_too_few_self_ratings_are_not_used(essay_model):
    table = TABLE.assign(empathy=TABLE["empathy"].where(TABLE.index < 8))
    with pytest.warns(EmpathicWarning) as caught:
        assert not compare_essays(table, "condition", essay_model).to_dict()["corrected"]
    assert "were not used" in str(caught[0].message)


def test_row_order_does_not_matter_and_groups_can_be_chosen(essay_model):
    expected = compare_essays(TABLE, "condition", essay_model).to_dict()["difference"]
    assert expected == pytest.approx(TRUTH)
    swapped = compare_essays(TABLE[::-1], "condition", essay_model, groups=["Treated", "control"])
    assert swapped.to_dict()["difference"] == pytest.approx(-expected)
    with pytest.raises(InputError, match=r"20 groups.*--group A --group B"):
        compare_essays(TABLE, "article", essay_model)
    with pytest.raises(InputError, match="fewer than 3 people"):
        compare_essays(TABLE.assign(person="me"), "condition", essay_model)
