"""Predict rows with a fitted model, and say what is doubtful about each."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from empathic._errors import count, warn
from empathic._types import Bools, Floats, Ints
from empathic.encoders.encoder import Encoder
from empathic.stats.rating_model import Forecast
from empathic.store.directory import Directory
from empathic.stories.fitted import Fitted
from empathic.stories.personal import Pairs
from empathic.tables.results import join_notes, spread, whole_numbers
from empathic.tables.scale import Scale


@dataclass(frozen=True)
class Predictions:
    """For the rows that have both texts."""

    pairs: Pairs
    forecast: Forecast
    reader_ratings: Ints  # known to the model, history included
    story_ratings: Ints


def has_texts(rows: pd.DataFrame) -> Bools:
    return ((rows["reader_story"] != "") & (rows["story"] != "")).to_numpy()


def predict_rows(
    fitted: Fitted, encoder: Encoder, rows: pd.DataFrame, history: pd.DataFrame | None
) -> Predictions | None:
    asked = rows[has_texts(rows)]
    if asked.empty:
        return None
    y: Floats = np.empty(0) if history is None else history["y"].to_numpy()
    # Numbered together, so that a newcomer in the history is the same one in the rows.
    everything = fitted.pairs(pd.concat([history, asked]), encoder)
    known, pairs = map(everything.take, np.split(np.arange(len(y) + len(asked)), [len(y)]))
    if repeats := int(
        np.sum(
            (known.person < len(fitted.readers.ratings))
            & (known.item < len(fitted.stories.ratings))
        )
    ):
        warn(
            f"For {count(repeats, 'rating')} in the history, the model knows both the reader and "
            "the story. Any that it was fitted on now count twice: leave those out of the "
            "history."
        )
    return Predictions(
        pairs,
        fitted.personal.forecast(pairs, known, y),
        fitted.readers.count_ratings(pairs.person, known.person),
        fitted.stories.count_ratings(pairs.item, known.item),
    )


def result_columns(
    fitted: Fitted, rows: pd.DataFrame, predicted: Predictions | None, scale: Scale
) -> dict[str, Any]:
    scored = has_texts(rows)
    notes = np.where(rows["story"] == "", "no story", "no reader story").astype(object)
    numbers: list[Any] = [np.empty(0)] * 5
    if predicted:
        forecast, pairs = predicted.forecast, predicted.pairs
        ratings = map(scale.from_unit, (forecast.mean, *forecast.interval()))
        numbers = [*ratings, predicted.reader_ratings, predicted.story_ratings]
        notes[scored] = join_notes(
            fitted.story_profile.notes("story", pairs.stories),
            fitted.reader_profile.notes("reader story", pairs.readers),
            _reused_id_notes(fitted.readers, pairs),
        )
    mean, low, high, reader_ratings, story_ratings = (spread(n, scored) for n in numbers)
    return {
        "predicted_rating": mean,
        "predicted_rating_low": low,
        "predicted_rating_high": high,
        "reader_ratings": whole_numbers(reader_ratings),
        "story_ratings": whole_numbers(story_ratings),
        "note": notes,
    }


def _reused_id_notes(readers: Directory, pairs: Pairs) -> list[str]:
    strange = [not readers.knows_text(text) for text in pairs.readers.texts]
    note = "reader id is in the training data with another story, and is taken as the same person"
    return [
        note if person < len(readers.ratings) and strange[text] else ""
        for person, text in zip(pairs.person, pairs.readers.index, strict=True)
    ]
