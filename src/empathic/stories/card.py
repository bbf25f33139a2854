"""Test a story model on held-out ratings, and describe it in its card."""

from dataclasses import asdict
from typing import Any

import numpy as np

from empathic._errors import count
from empathic._types import Floats
from empathic.reports.format import estimate_text, metric_title
from empathic.reports.page import Section, Table
from empathic.stats.baselines import Ratings
from empathic.stats.bootstrap import Estimate
from empathic.stats.evaluation import cross_predict
from empathic.stats.scoring import Scorer
from empathic.stats.splits import HeldOut, make_folds
from empathic.store.card import markdown_table, render_card
from empathic.stories.fitted import Fitted
from empathic.stories.personal import Pairs, personal_method

_METRICS = ("spearman", "mse", "pair_accuracy", "coverage")
_SPLITS: dict[str, HeldOut] = {"new readers": "person", "unrated stories": "item"}
_ENOUGH_TEST_RATINGS = 5000


def held_out_figures(pairs: Pairs, y: Floats, folds: int = 3, repeats: int = 1) -> dict[str, Any]:
    """A quick cross-validation. Large data needs only one of its folds."""
    ratings, results = Ratings(y, pairs.person, pairs.item), {}
    for label, held_out in _SPLITS.items():
        groups = len(np.unique(pairs.person if held_out == "person" else pairs.item))
        chosen = make_folds(held_out, pairs.person, pairs.item, min(folds, groups), repeats)
        chosen = chosen[:1] if len(chosen[0].test) >= _ENOUGH_TEST_RATINGS else chosen
        table = cross_predict(ratings, chosen, personal_method(pairs, y)).model
        metrics = Scorer(table).metrics(table, _METRICS)
        results[label] = {name: asdict(estimate) for name, estimate in metrics.items()}
    return {"folds": folds, "repeats": repeats, "results": results}


def figures_section(fitted: Fitted) -> Section:
    return Section(
        "Held-out figures, with 95% intervals", [_figures_table(fitted.facts["held_out"])]
    )


def _figures_table(held_out: dict[str, Any]) -> Table:
    rows = [
        [label, *(estimate_text(name, Estimate(**metrics[name])) for name in _METRICS)]
        for label, metrics in held_out["results"].items()
    ]
    return Table(["Tested on", *map(metric_title, _METRICS)], rows)


def describe_data(fitted: Fitted) -> str:
    facts = fitted.facts
    return (
        f"{count(facts['ratings'], 'rating')} from {fitted.scale}, by "
        f"{count(facts['readers'], 'reader')}, of {count(facts['stories'], 'story', 'stories')}"
    )


def story_card(fitted: Fitted) -> str:
    figures = "None were measured. Run `empathic stories evaluate` on the training data."
    if held_out := fitted.facts["held_out"]:
        table = _figures_table(held_out)
        figures = (
            f"{markdown_table(table.header, table.rows)}\n\n"
            f"From {held_out['folds']}-fold cross-validation on the training data "
            f"({count(held_out['repeats'], 'repeat')}), with 95% intervals that resample readers. "
            "The error is on a scale from 0 to 1. For pairs, 50% is chance. New readers were "
            "tested on stories that others had rated, and unrated stories on readers who had "
            "rated others."
        )
    return render_card(
        "Story empathy model",
        "Predicts how much a reader, known by their own story and any ratings they have given, "
        "will empathise with another person's story.",
        [f"{describe_data(fitted)}."],
        fitted.facts["provenance"],
        figures,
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
