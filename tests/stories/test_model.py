import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GroupKFold, cross_val_score
from support import planted_ratings, sentence, write_tiny_encoder

from empathic import EmpathicWarning, InputError, StoryModel

NEWCOMER = "the quiet street near my house and the dog they walk with people."
NEW = planted_ratings(readers=60, stories=12, seed=1).assign(reader=lambda t: "new-" + t["reader"])
POOL = NEW[["story_id", "story"]].drop_duplicates()
pytestmark = pytest.mark.filterwarnings("ignore::empathic.EmpathicWarning")


def width(table):
    return (table["predicted_rating_high"] - table["predicted_rating_low"]).mean()


def test_works_with_scikit_learn(tiny_encoder, ratings):
    model = StoryModel(encoder=tiny_encoder, scale=(0, 100), validate=False)
    assert clone(model).get_params() == model.get_params()
    with pytest.raises(NotFittedError):
        model.predict(ratings)
    scores = cross_val_score(
        model,
        ratings.drop(columns="rating"),
        ratings["rating"],
        groups=ratings["reader"],
        cv=GroupKFold(3),
    )
    assert scores.min() > 0.2


def test_saving_and_pickling_change_no_prediction(story_model, story_model_folder, ratings):
    expected = story_model.predict_table(ratings, history=NEW)
    for copy in (StoryModel.load(story_model_folder), pickle.loads(pickle.dumps(story_model))):
        pd.testing.assert_frame_equal(copy.predict_table(ratings, history=NEW), expected, atol=1e-4)


def test_a_moved_encoder_is_accepted_and_another_is_refused(
    story_model_folder, tiny_encoder, tmp_path
):
    moved = shutil.copytree(tiny_encoder, tmp_path / "moved")
    expected = StoryModel.load(story_model_folder).predict(NEW)
    assert StoryModel.load(story_model_folder, encoder=moved, cache=False).predict(
        NEW
    ) == pytest.approx(expected)
    other = write_tiny_encoder(tmp_path / "other", seed=1)
    with pytest.raises(InputError, match="not those that the model was fitted with"):
        StoryModel.load(story_model_folder, encoder=other).predict(NEW)


def test_rows_keep_their_order_index_and_columns(story_model):
    table = NEW.iloc[:3].set_axis([2, 0, 1]).assign(note="mine")
    result = story_model.predict_table(table)
    assert list(result.index) == [2, 0, 1]
    assert list(result["note_input"]) == ["mine"] * 3
    assert list(result["story"]) == list(table["story"])
    alone = [story_model.predict(table.iloc[[n]])[0] for n in range(3)]
    assert list(result["predicted_rating"]) == pytest.approx(alone, abs=1e-8)


def test_a_missing_text_gets_a_note_and_no_score(story_model):
    table = pd.DataFrame(
        {"reader_story": NEWCOMER, "story": [POOL["story"].iloc[0], np.nan, None, pd.NA, "", "  "]}
    )
    result = story_model.predict_table(table)
    assert list(result["predicted_rating"].notna()) == [True] + [False] * 5
    assert list(result["note"][1:]) == ["no story"] * 5
    assert story_model.predict_table(table[1:])["predicted_rating"].isna().all()


@pytest.mark.parametrize(("low", "high"), [(1, 7), (-3, 3), (0, 1)])
def test_ratings_come_back_on_their_own_scale(story_model, tiny_encoder, ratings, low, high):
    rescaled = ratings.assign(rating=low + ratings["rating"] / 100 * (high - low))
    model = StoryModel(encoder=tiny_encoder, validate=False).fit(rescaled)
    assert model.predict(NEW) == pytest.approx(low + story_model.predict(NEW) / 100 * (high - low))


def test_a_readers_history_moves_their_level_and_narrows_their_intervals(story_model):
    history = POOL[:4].assign(rating=95)
    before = story_model.rank(POOL[4:], NEWCOMER)
    after = story_model.rank(POOL[4:], NEWCOMER, history=history)
    assert after["predicted_rating"].mean() > before["predicted_rating"].mean() + 20
    assert width(after) < 0.8 * width(before)
    assert set(after["reader_ratings"]) == {4}
    pd.testing.assert_frame_equal(story_model.rank(POOL[4:], NEWCOMER), before)


def test_another_readers_history_does_not_move_this_one(story_model):
    history = POOL[:4].assign(rating=95, reader_story="my old bicycle and the road to town.")
    after = story_model.rank(POOL[4:], NEWCOMER, history=history)
    assert set(after["reader_ratings"]) == {0}
    assert (
        after["predicted_rating"].mean()
        < story_model.rank(POOL[4:], NEWCOMER)["predicted_rating"].mean() + 5
    )


def test_a_pilot_overrules_the_text_with_ids_alone(story_model):
    last = story_model.rank(POOL, NEWCOMER)["story_id"].iloc[-1]
    pilot = pd.concat(
        POOL[["story_id"]].assign(reader=n, rating=np.where(POOL["story_id"] == last, 90, 40))
        for n in range(30)
    )
    ranked = story_model.rank(POOL, NEWCOMER, history=pilot)
    assert ranked["story_id"].iloc[0] == last
    assert set(ranked["story_ratings"]) == {30}


def test_history_on_another_scale_is_noticed_or_converted(story_model):
    history = POOL[:3].assign(rating=7)
    with pytest.warns(EmpathicWarning, match="--scale 1-7"):
        story_model.rank(POOL, NEWCOMER, history=history)
    on_seven = story_model.rank(POOL, NEWCOMER, history=history, scale="1-7")["predicted_rating"]
    on_hundred = story_model.rank(POOL, NEWCOMER, history=history.assign(rating=100))[
        "predicted_rating"
    ]
    assert list(on_seven) == pytest.approx(list(1 + on_hundred * 0.06))


def test_a_reused_story_id_does_not_borrow_the_old_storys_ratings(story_model, ratings):
    assert set(POOL["story_id"]) <= set(ratings["story_id"])
    assert set(story_model.rank(POOL, NEWCOMER)["story_ratings"]) == {0}


def test_a_reader_in_the_training_data_is_known_by_id_or_by_story(story_model, ratings):
    assert set(story_model.rank(POOL, ratings["reader_story"][0])["reader_ratings"]) == {5}
    assert set(story_model.rank(POOL, NEWCOMER, reader="person-000")["reader_ratings"]) == {5}


def test_a_known_id_with_another_story_gets_a_note(story_model, ratings):
    notes = story_model.predict_table(
        ratings[:2].assign(reader_story=[ratings["reader_story"][0], NEWCOMER])
    )["note"]
    assert ["another story" in note for note in notes] == [False, True]


def test_history_that_is_not_one_readers_or_not_new_is_noticed(story_model, ratings):
    with pytest.raises(InputError, match="who gave its ratings"):
        story_model.rank(POOL, NEWCOMER, history=NEW[["story", "rating"]])
    with pytest.warns(EmpathicWarning, match="10 ratings in the history.*count twice"):
        story_model.predict(NEW, history=ratings[:10])


def test_a_scale_given_on_loading_is_used(story_model, story_model_folder):
    on_seven = StoryModel.load(story_model_folder, scale="1-7").predict(NEW)
    assert on_seven == pytest.approx(1 + 0.06 * story_model.predict(NEW))


def test_rank_sorts_and_puts_empty_stories_last(story_model):
    ranked = story_model.rank(pd.DataFrame({"story": [None, *POOL["story"]]}), NEWCOMER)
    assert list(ranked["rank"][:-1]) == list(range(1, 13))
    assert ranked["predicted_rating"][:-1].is_monotonic_decreasing
    assert ranked["story"][:6].str.contains("grief").all()
    assert ranked["note"].iloc[-1] == "no story"


def test_the_expected_pair_accuracy_roughly_holds_for_an_effect_that_is_not_gaussian(tiny_encoder):
    story_model = StoryModel(encoder=tiny_encoder, validate=False).fit(planted_ratings(300, 200))
    many = planted_ratings(readers=60, stories=200, each=20, seed=2)
    expected, right = [], []
    for own, rated in many.groupby("reader_story"):
        ranked = story_model.rank(rated, own)
        gaps = np.subtract.outer(*[ranked["rating"].to_numpy()] * 2)[np.triu_indices(20, 1)]
        right.append(np.mean(gaps[gaps != 0] > 0))
        expected.append(ranked.attrs["expected_pair_accuracy"])
    assert np.mean(right) > 0.7
    assert np.mean(expected) == pytest.approx(np.mean(right), abs=0.05)


def test_rank_warns_of_unrated_and_of_unlike_stories(story_model, ratings, recwarn):
    story_model.rank(ratings[["story"]].drop_duplicates(), NEWCOMER)
    assert [str(warning.message) for warning in recwarn] == []
    story_model.rank(POOL, NEWCOMER)
    assert "12 of 12 stories are unrated" in str(recwarn.pop().message)
    assert not recwarn
    unlike = [sentence(np.random.default_rng(n), *[f"q{n}z9x"] * 9) for n in range(10)]
    with pytest.warns(EmpathicWarning, match="unlike the training data"):
        assert (
            story_model.rank(pd.DataFrame({"story": unlike}), NEWCOMER)["note"]
            .str.contains("unlike")
            .all()
        )


def test_rows_that_cannot_be_learned_from_are_counted(tiny_encoder, ratings):
    table = ratings.drop(columns="story_id").astype(object).assign(age="30")
    table.loc[0, "age"], table.loc[[1, 2], "rating"], table.loc[3, "story"] = (
        "CONSENT_REVOKED",
        "NA",
        " ",
    )
    with pytest.warns(EmpathicWarning) as caught:
        model = StoryModel(encoder=tiny_encoder, validate=False).fit(table)
    said = " ".join(str(warning.message) for warning in caught)
    for reason in (
        "1 row with consent revoked",
        "2 rows with no rating",
        "1 row with a text missing",
    ):
        assert reason in said
    assert model._fitted.facts["ratings"] == 596


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rating": 4}, "every rating is the same"),
        ({"reader": "me"}, "only one reader"),
        ({"story": "the same."}, "only one story"),
        ({"rating": None}, "there is no rating"),
    ],
)
def test_data_with_nothing_to_learn_is_refused(tiny_encoder, ratings, change, message):
    with pytest.raises(InputError, match=message):
        StoryModel(encoder=tiny_encoder).fit(ratings.assign(**change))


@pytest.mark.parametrize(("readers", "stories", "each"), [(2, 5, 5), (5, 2, 2), (12, 12, 1)])
def test_the_smallest_designs_fit(tiny_encoder, readers, stories, each):
    table = planted_ratings(readers, stories, each)
    result = StoryModel(encoder=tiny_encoder, scale="0-100").fit(table).predict_table(NEW)
    assert result["predicted_rating"].between(0, 100).all()
    assert width(result) > 10
