import numpy as np
import pytest
from support import planted_ratings

from empathic import EmpathicWarning, InputError, StoryModel, evaluate_stories
from empathic.stories.features import PairFeatures

PAPERS_METRICS = {"spearman", "pearson", "accuracy", "f1", "precision", "recall", "mse"}


@pytest.fixture
def evaluate(tiny_encoder):
    model = StoryModel(encoder=tiny_encoder, scale="0-100")
    return lambda table, **options: evaluate_stories(table, model, **options).to_dict()


def test_the_default_holds_readers_out_beside_every_baseline(evaluate, ratings):
    result = evaluate(ratings)
    assert (result["split"], result["seen_reader_share"]) == ("person", 0)
    assert set(result["metrics"]) == PAPERS_METRICS | {"pair_accuracy", "coverage"}
    assert list(result["baselines"]) == ["overall_mean", "reader_mean", "story_mean", "no_text"]
    assert 0.86 < result["metrics"]["coverage"]["value"] < 0.94
    errors = [group["metrics"]["mse"]["value"] for group in result["by_reader_ratings"].values()]
    assert errors == sorted(errors, reverse=True)
    assert len(errors) == 4


@pytest.mark.parametrize("split", ["story", "both"])
@pytest.mark.parametrize("effect", [{"sadness": 20}, {"sadness": 0, "kinship": 20}], ids=str)
def test_a_planted_effect_of_the_text_is_found_in_unrated_stories(evaluate, split, effect):
    result = evaluate(planted_ratings(readers=200, stories=80, **effect), split=split, folds=3)
    assert result["text_gain"]["mse"]["low"] > 0
    assert result["metrics"]["pair_accuracy"]["low"] > 0.6
    assert result["baselines"]["no_text"]["pair_accuracy"]["value"] == 0.5


def test_no_effect_is_found_where_there_is_none(evaluate):
    tables = [planted_ratings(stories=100, sadness=0, seed=seed) for seed in range(4)]
    found = [
        evaluate(table, split="story", folds=2)["metrics"]["pair_accuracy"] for table in tables
    ]
    assert np.mean([pairs["value"] for pairs in found]) == pytest.approx(0.5, abs=0.04)


def test_features_are_learned_from_the_training_fold_alone(evaluate, ratings, monkeypatch):
    seen, fit = [], PairFeatures.fit
    monkeypatch.setattr(PairFeatures, "fit", lambda r, s: seen.append(len(r.used())) or fit(r, s))
    evaluate(ratings, folds=3, repeats=2)
    assert seen == [80] * 6


def test_a_test_table_gives_the_figures_of_fit_and_predict(evaluate, ratings, tiny_encoder):
    tested = (ratings.index % 4 == 0) | (ratings.index >= 550)
    train, test = ratings[~tested], ratings[tested]
    result = evaluate(train, test=test)
    predicted = (
        StoryModel(encoder=tiny_encoder, scale="0-100", validate=False).fit(train).predict(test)
    )
    assert result["metrics"]["mse"]["value"] == pytest.approx(
        np.mean((predicted - test["rating"]) ** 2) / 1e4
    )
    assert result["by_reader"]["new"]["ratings"] == 50
    assert result["by_reader"]["seen"]["ratings"] == len(test) - 50


def test_a_test_table_that_repeats_the_training_rows_gets_a_warning(evaluate, ratings):
    with pytest.warns(EmpathicWarning, match="20 test ratings"):
        evaluate(ratings, test=ratings[:20])
    with pytest.raises(InputError, match="A test table is the split"):
        evaluate(ratings, test=ratings, split="story")


def test_a_test_table_on_a_smaller_scale_gets_a_warning(tiny_encoder, ratings):
    test = ratings[500:].assign(rating=1 + ratings["rating"] // 15)
    with pytest.warns(EmpathicWarning, match="--scale 1-7"):
        evaluate_stories(ratings[:500], StoryModel(encoder=tiny_encoder), test=test)


def test_the_seed_decides_the_result(evaluate, ratings):
    first, again, other = (
        evaluate(ratings[:200], folds=2, seed=seed)["metrics"] for seed in (1, 1, 2)
    )
    assert first == again != other
