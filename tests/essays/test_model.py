import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, cross_val_score
from support import planted_essays

from empathic import EmpathicWarning, EssayModel, InputError, StoryModel
from empathic.essays.explain import sentences_of

NEW = planted_essays(writers=200, seed=1)


@pytest.fixture
def model(tiny_encoder):
    return lambda **params: EssayModel(encoder=tiny_encoder, validate=False, **params)


def error(predicted, truth):
    return np.mean((np.asarray(predicted) - np.asarray(truth)) ** 2)


def covered(table, truth, target="empathy"):
    return np.mean(
        (table[f"predicted_{target}_low"] <= truth) & (truth <= table[f"predicted_{target}_high"])
    )


def test_new_writers_get_honest_scores_intervals_and_probabilities(essay_model):
    scored = essay_model.predict_table(NEW)
    assert scored["predicted_empathy"].corr(NEW["empathy"]) > 0.55
    assert 0.86 < covered(scored, NEW["empathy"]) < 0.94
    for _, part in scored.groupby(pd.qcut(scored["probability_high_empathy"], 3), observed=True):
        assert part["probability_high_empathy"].mean() == pytest.approx(
            (part["empathy"] >= 4).mean(), abs=0.09
        )


def test_works_with_scikit_learn(model, essays):
    assert clone(model()).get_params() == model().get_params()
    folds = {"groups": essays["person"], "cv": GroupKFold(3)}
    assert cross_val_score(model(), essays["text"], essays["empathy"], **folds).min() > 0.2
    both = model().fit(list(essays["text"]), essays[["empathy", "distress"]].to_numpy())
    assert both.predict(NEW["text"]).shape == (800, 2)


def test_saving_changes_no_score_and_keeps_no_text_or_id(model, essays, tmp_path):
    fitted = model(demographics=["age", "gender"]).fit(
        essays.replace({"gender": {"f": "my own words"}})
    )
    fitted.save(tmp_path / "m")
    for table in (essays[:20], NEW[:20]):
        pd.testing.assert_frame_equal(
            EssayModel.load(tmp_path / "m").predict_table(table),
            fitted.predict_table(table),
            atol=1e-5,
        )
    stored = b"".join(path.read_bytes() for path in (tmp_path / "m").iterdir())
    assert not any(private in stored for private in (b"writer-0", b"grief", b"my own words"))
    with pytest.raises(InputError, match="a model for essays, not stories"):
        StoryModel.load(tmp_path / "m")


def test_history_helps_its_own_writers_and_moves_nobody_else(essay_model):
    last = NEW.index % 4 == 3
    asked, history = NEW[last], NEW[~last & (NEW.index < 400)]
    before, after = (
        essay_model.predict_table(asked),
        essay_model.predict_table(asked, history=history),
    )
    assert list(after["person_ratings"]) == [3] * 100 + [0] * 100
    truth = asked["empathy"][:100]
    assert error(after["predicted_empathy"][:100], truth) < 0.7 * error(
        before["predicted_empathy"][:100], truth
    )
    assert after["predicted_empathy"][100:].equals(before["predicted_empathy"][100:])


def test_a_score_with_history_is_the_same_alone_and_among_other_writers(essay_model):
    asked, history = NEW[NEW.index % 4 == 3], NEW[NEW.index % 4 < 3]
    alone = essay_model.predict(asked[:1], history=history)
    assert essay_model.predict(asked, history=history)[:1] == pytest.approx(alone, abs=1e-6)


def test_ids_of_the_training_data_get_a_warning(essay_model, essays):
    with pytest.warns(EmpathicWarning, match="2 person ids also occurred"):
        essay_model.predict(essays[:8])


def test_missing_codes_blank_texts_and_ids_but_not_a_numeric_id(essay_model_folder):
    model = EssayModel.load(essay_model_folder, missing=["NA", "-99", "99"])
    table = pd.DataFrame({"person": ["NA", "99", "99"], "text": ["grief", "-99", "tears"]})
    with pytest.warns(EmpathicWarning, match="1 row without a person id"):
        assert model.predict_people(table)[["person", "texts"]].to_numpy().tolist() == [["99", 1]]


def test_history_that_cannot_help_says_so(essay_model, model, essays):
    with pytest.warns(EmpathicWarning, match="none of its person ids"):
        essay_model.predict(NEW[:4], history=NEW[4:8])
    with pytest.warns(EmpathicWarning, match="their own ratings"):
        essay_model.predict(NEW[:4], history=NEW[:2])
    with pytest.raises(InputError, match="no person column"):
        essay_model.predict(NEW["text"], history=NEW)
    with pytest.raises(InputError, match="can't use --history"):
        model().fit(essays.drop(columns="person")).predict(NEW[:2], history=NEW[2:4])


def test_a_persons_interval_covers_their_mean_rating(essay_model):
    people = essay_model.predict_people(NEW)
    assert list(people["person"]) == list(NEW["person"].unique())
    assert set(people["texts"]) == {4}
    assert list(people.columns[:4]) == ["person", "age", "gender", "texts"]
    assert list(people["age"]) == list(NEW["age"][::4])
    assert (
        0.84
        < covered(people, NEW.groupby("person", sort=False)["empathy"].mean().to_numpy())
        < 0.96
    )


def test_a_person_without_any_text_keeps_their_row(essay_model):
    table = pd.DataFrame({"person": ["007", "7", "7"], "text": [None, NEW["text"][0], ""]})
    people = essay_model.predict_people(table)
    assert people[["person", "texts", "note"]].to_numpy().tolist() == [
        ["007", 0, "no text"],
        ["7", 1, "1 of 2 rows had a note"],
    ]
    assert list(essay_model.predict_people(table[:1])["note"]) == ["no text"]


@pytest.mark.parametrize("labels", [(0, 1), ("no", "yes"), ("low", "High"), (False, True), (1, 2)])
def test_a_two_class_target_gives_the_high_classs_probability(model, essays, labels):
    table = essays.assign(moved=[labels[int(high)] for high in essays["empathy"] >= 4])
    scored = model(targets=["moved"]).fit(table).predict_table(NEW)
    assert scored["predicted_moved"].equals(scored["probability_high_moved"])
    assert np.mean((scored["predicted_moved"] > 0.5) == (NEW["empathy"] >= 4)) > 0.68


def test_targets_keep_their_own_scales_and_their_own_missing_rows(model, essays):
    table = essays.assign(
        slider=(essays["empathy"] - 1) / 6 * 100,
        distress=essays["distress"].where(essays.index % 8 > 3),
    )
    with pytest.warns(EmpathicWarning, match="200 rows without distress"):
        predicted = model(targets=["empathy", "slider", "distress"]).fit(table).predict(table)
    assert predicted[:, 1] == pytest.approx((predicted[:, 0] - 1) / 6 * 100)
    assert np.corrcoef(predicted[:, 2], essays["distress"])[0, 1] > 0.5


def test_demographics_help_where_they_matter_and_unknown_ones_are_alike(model, essays, essay_model):
    fitted = model(demographics=["age", "gender"]).fit(essays)
    assert error(fitted.predict(NEW)[:, 1], NEW["distress"]) < 0.5 * error(
        essay_model.predict(NEW)[:, 1], NEW["distress"]
    )
    table = pd.DataFrame(
        {
            "text": NEW["text"][0],
            "age": ["30", "30", "30", "30", "unknown"],
            "gender": ["f", "F", pd.NA, "x", "f"],
        }
    )
    with pytest.warns(EmpathicWarning, match='1 cell without a number.*"unknown"'):
        scored = fitted.predict_table(table)
    distress = scored["predicted_distress"]
    assert distress[0] == distress[1] > distress[2] == distress[3]
    assert [note.partition(" ")[0] for note in scored["note"]] == [
        "",
        "",
        "gender",
        "gender",
        "age",
    ]


def test_withheld_demographics_are_counted_and_revoked_rows_are_not_learned(model, essays):
    table = essays.astype({"age": object})
    table.loc[:3, "age"], table.loc[4:11, "age"] = "CONSENT_REVOKED", "DATA_EXPIRED"
    with pytest.warns(EmpathicWarning) as caught:
        fitted = model(demographics=["age"]).fit(table)
    said = " ".join(str(warning.message) for warning in caught)
    assert "12 cells marked CONSENT_REVOKED or DATA_EXPIRED" in said
    assert "4 rows with consent revoked" in said
    assert fitted._fitted.facts["texts"] == 396


def test_an_age_of_999_is_missing(model, essays):
    with pytest.warns(EmpathicWarning, match="4 cells far from the rest"):
        fitted = model(demographics=["age"]).fit(
            essays.assign(age=essays["age"].where(essays.index > 3, 999))
        )
    assert fitted._fitted.features.attributes["age"].centre == [essays["age"][4:].mean()]


def test_a_target_is_never_an_input(model, essays):
    with pytest.raises(InputError, match="named twice"):
        model(demographics=["Empathy"]).fit(essays)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("One. Two! Three?", 3),
        ('Dr. Who said "no." So did I. Fine', 3),
        ("It cost 3.5 dollars", 1),
        ("悲しい。つらい。", 2),
        ("Go on. " * 100, 20),
        ("", 1),
    ],
)
def test_sentences_join_to_give_the_text(text, count):
    assert "".join(sentences_of(text)) == text
    assert len(sentences_of(text)) == count


def test_the_explanation_finds_the_planted_sentence_and_escapes_it(essay_model, tmp_path):
    sad = "Grief tears grief tears the house."
    texts = [f"The quiet street near town. {sad} <script> road door window.", "One sentence.", None]
    scored = essay_model.predict_table(texts, explain=True, report=tmp_path / "r.html")
    assert list(scored["empathy_raised_most"]) == [sad, "", ""]
    without = essay_model.predict([texts[0].replace(sad, "")])[0, 0]
    assert scored["empathy_raised_by"][0] == pytest.approx(scored["predicted_empathy"][0] - without)
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    assert f"{sad}</span><sup>+{scored['empathy_raised_by'][0]:.2f}" in page
