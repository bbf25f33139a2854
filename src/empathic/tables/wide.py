"""Turn a survey with a column for each story into a table with a row for each rating."""

import hashlib
import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from empathic._errors import InputError, count, log
from empathic.tables.cells import person_ids, text_of, texts
from empathic.tables.joining import id_column, person_column
from empathic.tables.origin import name_of, origin_of, with_origin
from empathic.tables.roles import column_named, plain
from empathic.tables.selection import select_columns


def wide_to_long(
    table: pd.DataFrame,
    patterns: Sequence[str],
    stories: pd.DataFrame | None,
    chosen: Mapping[str, str],
) -> pd.DataFrame:
    """Adds `story_id`, `rating`, `reader` if there is none, and without `stories`, `story`."""
    origin, matched = origin_of(table), select_columns(table, patterns)
    rest, rated = table.drop(columns=matched), _without_display_order(table, matched)
    for name in ("story_id", "rating", *(["story"] if stories is None else [])):
        if any(plain(column) == plain(name) for column in rest.columns):
            raise InputError(
                f'{name_of(table)} has a column "{name}", which --wide would add. Rename it.'
            )
    cells = table[rated].to_numpy(dtype=object)
    # An empty cell is a story that this person was not shown.
    rows, places = np.nonzero([[bool(text_of(cell)) for cell in row] for row in cells])
    if not len(rows):
        raise InputError(f"{name_of(table)}: the columns given to --wide are empty. Choose others.")
    ids = _story_ids(rated, stories, chosen)
    added = {"story_id": np.array(ids, dtype=object)[places], "rating": cells[rows, places]}
    if stories is None and (questions := _questions_as_stories(table, rated)):
        added["story"] = np.array(questions, dtype=object)[places]
    if "reader" not in chosen and not column_named(rest, "reader"):
        added["reader"] = np.array(_readers(rest, chosen, cells.tolist()), dtype=object)[rows]
    long = rest.iloc[rows].assign(
        **{name: pd.Series(v, table.index[rows], dtype=object) for name, v in added.items()}
    )
    log.info(
        f"{name_of(table)}: {count(len(rated), 'column')} of {count(len(table), 'row')} became "
        f"{count(len(long), 'rating')}; {count(cells.size - len(long), 'cell')} had none."
    )
    labels = _shared_labels(table, rated)
    value_labels = {**origin.value_labels, **({"rating": labels} if labels else {})}
    return with_origin(
        long, origin, wide_columns=dict(zip(ids, rated, strict=True)), value_labels=value_labels
    )


def _without_display_order(table: pd.DataFrame, columns: list[str]) -> list[str]:
    """Qualtrics adds columns such as Q4_DO_1 for the order in which things were shown."""
    rated = [column for column in columns if not re.search(r"_DO(_|$)", column)]
    if ordering := len(columns) - len(rated):
        log.info(f"{name_of(table)}: passed over {count(ordering, 'column')} of display order.")
    return rated


def _questions_as_stories(table: pd.DataFrame, columns: list[str]) -> list[str]:
    """Each column's question, if they all differ and are long enough to be stories."""
    known = origin_of(table).questions
    questions = [known.get(column) or re.sub(r" \[\d+]$", "", column) for column in columns]
    if len({question.partition(" - ")[0] for question in questions}) == 1:
        questions = [question.partition(" - ")[2] for question in questions]  # a matrix's rows
    if len(set(questions)) < len(columns) or any(len(q.split()) < 5 for q in questions):
        return []
    log.info(f"{name_of(table)}: each question's text is taken as its story.")
    return questions


def _readers(table: pd.DataFrame, chosen: Mapping[str, str], answers: object) -> list[str]:
    """A row without an id gets a name that ties its ratings together, and fits no other survey."""
    column = person_column(table, chosen)
    ids = person_ids(table, (column,) if column else ())
    survey = hashlib.sha256(repr(answers).encode()).hexdigest()[:8]
    return [name or f"row {row} of {survey}" for name, row in zip(ids, table.index, strict=True)]


def _story_ids(
    columns: list[str], stories: pd.DataFrame | None, chosen: Mapping[str, str]
) -> list[str]:
    """The columns' names, or the ends of them if the stories go by those: 7 for Q4_7."""
    if stories is None:
        return columns
    known = set(texts(stories, (id_column(stories, "story_id", chosen),)))
    prefixes = [columns[0][:length] for length in range(len(columns[0]))]
    shared = [prefix for prefix in prefixes if all(name.startswith(prefix) for name in columns)]
    readings = [[name.removeprefix(prefix) for name in columns] for prefix in shared]
    return max(readings, key=lambda ids: len(known.intersection(ids) - {""}))


def _shared_labels(table: pd.DataFrame, columns: Sequence[str]) -> dict[str, float]:
    shared: dict[str, float] = {}
    for column in columns:
        for label, code in origin_of(table).value_labels.get(column, {}).items():
            if shared.setdefault(label, code) != code:
                raise InputError(
                    f'{name_of(table)}: "{label}" has another code in "{column}" than in the other '
                    "columns given to --wide. Recode them alike."
                )
    return shared
