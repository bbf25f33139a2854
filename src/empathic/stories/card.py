"""Describe a story model in its card."""

from typing import Any

from empathic._errors import count
from empathic._types import Floats
from empathic.stats.baselines import Ratings
from empathic.stats.scoring import quick_check
from empathic.stats.splits import HeldOut
from empathic.store.card import render_card
from empathic.stories.fitted import Fitted
from empathic.stories.personal import Pairs, personal_method

_METRICS = ("spearman", "mse", "pair_accuracy", "coverage")
_SPLITS: dict[str, HeldOut] = {"new readers": "person", "unrated stories": "item"}


def held_out_figures(pairs: Pairs, y: Floats, folds: int = 3, repeats: int = 1) -> dict[str, Any]:
    ratings, method = Ratings(y, pairs.person, pairs.item), personal_method(pairs, y)
    results = {
        label: quick_check(ratings, held_out, method, _METRICS, (folds, repeats))
        for label, held_out in _SPLITS.items()
    }
    return {"folds": folds, "repeats": repeats, "results": results}


def describe_data(fitted: Fitted) -> str:
    facts = fitted.facts
    return (
        f"{count(facts['ratings'], 'rating')} from {fitted.scale}, by "
        f"{count(facts['readers'], 'reader')}, of {count(facts['stories'], 'story', 'stories')}"
    )


def story_card(fitted: Fitted) -> str:
    return render_card(
        "Story empathy model",
        "Predicts how much a reader, known by their own story and any ratings they have given, "
        "will empathise with another person's story.",
        describe_data(fitted),
        fitted.facts,
        "For pairs, 50% is chance. New readers were tested on stories that others had rated, and "
        "unrated stories on readers who had rated others.",
        [
            "Readers differ far more than stories do. Until a reader has rated a few stories, "
            "their intervals are wide.",
            "Text says little about how a story will be rated. Collect ratings before relying "
            "on the order of new stories.",
            "The figures hold for readers, stories and a rating question like those of the "
            "training data.",
        ],
        fitted.recipe,
    )
