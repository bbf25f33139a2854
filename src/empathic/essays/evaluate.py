"""Evaluate an essay model on ratings that it has not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from empathic._errors import InputError, count, require_type, warn
from empathic._types import as_list
from empathic._version import __version__
from empathic.encoders.recipe import Recipe
from empathic.essays.card import metrics_for
from empathic.essays.fitted import training_writing
from empathic.essays.heads import Writing, essay_method
from empathic.essays.model import EssayModel
from empathic.essays.table import Essays, read_rated, read_training
from empathic.essays.targets import Target
from empathic.reports.evaluation import Evaluation, Outcome
from empathic.reports.score_sections import Wording
from empathic.stats.baselines import BASELINES, Ratings
from empathic.stats.bootstrap import INTERVAL_METHOD
from empathic.stats.classes import from_midpoint
from empathic.stats.evaluation import cross_predict
from empathic.stats.scoring import errors_by_group, score
from empathic.stats.splits import Fold, HeldOut, choose_split, describe_folds, make_folds
from empathic.tables.attributes import read_groups
from empathic.tables.read import TableLike, as_table
from empathic.tables.scale import Scale

_SPLITS: dict[str, tuple[HeldOut, str]] = {
    "person": ("person", "with writers held out"),
    "stimulus": ("item", "with stimuli held out"),
    "both": ("both", "with writers and stimuli both held out"),
    "random": ("random", "on random folds"),
}


@dataclass(frozen=True)
class _Plan:
    split: str
    folds: int
    repeats: int
    seed: int
    trained: int  # rows before those of a test table
    writer_ratings: bool


def evaluate_essays(
    table: TableLike,
    model: EssayModel | None = None,
    *,
    test: TableLike | None = None,
    split: str | None = None,
    folds: int = 10,
    repeats: int = 1,
    seed: int = 0,
    writer_ratings: bool = False,
    by: Sequence[str] = (),
) -> Evaluation:
    """Cross-validate on `table`, or train on it and test on `test`.

    Args:
        model: Gives the settings only. It is fitted afresh in each fold, and is not changed.
        split: What no fold shares with its training rows: "person" (the default), "stimulus",
            "both", or nothing in particular with "random".
        repeats: How often the folds are drawn. The metrics are averaged over the draws.
        writer_ratings: Also use a test writer's ratings in the training rows, not the text alone.
        by: Columns whose groups each get their own error and bias.
    """
    model = EssayModel() if model is None else model
    require_type("model", model, EssayModel)
    split = choose_split(split, _SPLITS, has_test=test is not None, repeats=repeats)
    names, tested = as_list(model.targets), as_table(table)
    layout = model._layout(names)
    essays, usable, targets, numeric = read_training(
        tested, layout, names, Scale.parse_optional(model.scale), as_list(model.demographics)
    )
    if split in ("stimulus", "both"):
        layout.roles(tested, ("stimulus",))
    if writer_ratings:
        layout.roles(tested, ("person",))
    trained, offset = len(essays.rows), 0
    if test is not None:
        tested, offset = as_table(test), trained
        read_as = [t if model.scale else replace(t, scale=t.scale.assumed()) for t in targets]
        more, usable = read_rated(tested, layout, read_as, numeric)
        essays += more
    _check_design(essays, split, trained, writer_ratings)
    groups = {
        name: np.array([""] * offset + read_groups(tested, name, layout.missing, usable))
        for name in as_list(by)
    }
    encoder = model._new_encoder()
    writing, _ = training_writing(essays, encoder)
    if set(essays.rows["person"]) == {""}:  # at least a text that is repeated is one writer's
        writing = replace(writing, person=writing.texts.index)
    stimulus = pd.factorize(essays.rows["stimulus"])[0]
    plan = _Plan(split, folds, repeats, seed, trained, writer_ratings)
    outcomes = {}
    for target, y in zip(targets, essays.y.T, strict=True):
        ratings = Ratings(y, writing.person, stimulus, from_midpoint)
        outcomes[target.name], chosen = _evaluate_target(target, ratings, writing, groups, plan)

    described = f"on a separate table of {count(len(essays.rows) - trained, 'text')}"
    if test is None:
        described = f"{_SPLITS[split][1]} ({describe_folds(chosen)})"
    inputs = "the text" + (" and demographics" if numeric else "")
    described += f", from {inputs}" + (
        " and the writer's other ratings" if writer_ratings else " alone"
    )
    counts = {"texts": len(essays.rows), "writers": len(np.unique(writing.person))}
    methods = _methods(counts, targets, list(numeric), described, encoder.recipe)
    setup = {"split": split, "folds": len(chosen) // repeats, "repeats": repeats, "seed": seed}
    return Evaluation(
        outcomes,
        Wording("Evaluation of the text model", "writer", "stimulus", described, methods),
        {**setup, "writer_ratings": writer_ratings, **counts},
    )


def _evaluate_target(
    target: Target,
    everything: Ratings,
    writing: Writing,
    groups: Mapping[str, NDArray[np.str_]],
    plan: _Plan,
) -> tuple[Outcome, list[Fold]]:
    rated = np.flatnonzero(~np.isnan(everything.y))
    ratings = replace(
        everything,
        y=everything.y[rated],
        person=everything.person[rated],
        item=everything.item[rated],
    )
    if plan.split != "test":
        held_out = _SPLITS[plan.split][0]
        folds = make_folds(
            held_out, ratings.person, ratings.item, plan.folds, plan.repeats, plan.seed
        )
    elif rated[-1] < plan.trained:
        raise InputError(f"The test table has no {target.name}. Choose others with --target.")
    else:
        folds = [Fold(np.flatnonzero(rated < plan.trained), np.flatnonzero(rated >= plan.trained))]
    history = plan.split == "person"
    predicted = cross_predict(
        ratings,
        folds,
        essay_method(
            writing.take(rated), ratings.y, writer_ratings=plan.writer_ratings, history=history
        ),
        baselines=[name for name in BASELINES if name != "item_mean" or ratings.item.any()],
        reveal_history=history,
        seed=plan.seed,
    )
    by_column = {
        name: errors_by_group(predicted.model, labels[rated], target.scale.span, plan.seed)
        for name, labels in groups.items()
    }
    scores = score(predicted, metrics_for(target), plan.seed)
    return Outcome(scores, predicted.model, target.scale, by_column), folds


def _check_design(essays: Essays, split: str, trained: int, writer_ratings: bool) -> None:
    rows = essays.rows
    if writer_ratings and split in ("person", "both"):
        raise InputError(
            "With writers held out there are no writer's ratings to use. "
            "Leave out --writer-ratings, or pass --split random."
        )
    if split in ("person", "both") and set(rows["person"]) == {""}:
        warn(
            "There is no person column, so each text counts as another writer's. If people wrote "
            "several, the figures are too good: pass --column person=NAME."
        )
    if shared := int(rows["text"].iloc[trained:].isin(rows["text"].iloc[:trained]).sum()):
        warn(
            f"The training table also has {count(shared, 'test text')}, so the figures are too "
            "good. Remove those rows from one table."
        )


def _methods(
    counts: dict[str, int],
    targets: Sequence[Target],
    demographics: Sequence[str],
    protocol: str,
    recipe: Recipe,
) -> str:
    also = f", and the writer's {', '.join(demographics)}" if demographics else ""
    return (
        f"We analysed {count(counts['texts'], 'text')} by {count(counts['writers'], 'writer')}, "
        f"rated for {' and '.join(target.describe() for target in targets)}, with empathic "
        f"{__version__}. Texts were embedded with {recipe.title} ({recipe.describe()}). A Bayesian "
        "linear model used the vectors' principal components, measures of length and "
        f"style{also}. Its variances were set by marginal likelihood, and shrunk further by an "
        "inner cross-validation over writers; writers with known ratings were scored by a second "
        f"model with a random effect for each. The model was tested {protocol}, with everything "
        "learned from the training rows. Accuracy, F1 and AUC count a rating from the scale's "
        "midpoint up as high, as in the data of Buechel et al. (2018). "
        f"{INTERVAL_METHOD.format(people='writers')}"
    )
