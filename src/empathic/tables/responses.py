"""Find the responses that a survey tool marked as previews, tests or unfinished."""

import numpy as np
import pandas as pd

from empathic._errors import count, warn
from empathic.tables.cells import text_of
from empathic.tables.origin import name_of, origin_of, row_name
from empathic.tables.roles import plain

_PREVIEW, _UNFINISHED = "preview or test response", "unfinished response"
# (layout, column) -> the note for each of its values, as codes and as labels
_MARKS = {
    ("Qualtrics", "status"): {
        **dict.fromkeys(
            ("1", "2", "17", "survey preview", "survey test", "offline survey preview"), _PREVIEW
        ),
        **dict.fromkeys(("8", "9", "12", "spam", "imported spam"), "response marked as spam"),
    },
    ("Qualtrics", "distributionchannel"): dict.fromkeys(("preview", "test"), _PREVIEW),
    ("Qualtrics", "finished"): dict.fromkeys(("0", "false"), _UNFINISHED),
    ("Prolific", "status"): dict.fromkeys(
        ("returned", "timed-out", "rejected"), "submission not accepted"
    ),
}


def response_notes(table: pd.DataFrame) -> list[str]:
    """A note for each row, or ""."""
    notes: list[dict[str, None]] = [{} for _ in range(len(table))]
    for _, found in _marked(table):
        for position in np.flatnonzero(found):
            notes[position][found[position]] = None
    return ["; ".join(row) for row in notes]


def warn_of_doubtful_responses(table: pd.DataFrame) -> None:
    said = set()
    for column, found in _marked(table):
        for note in sorted(set(found) - {""}):
            positions = np.flatnonzero(found == note)
            if (key := (note, positions.tobytes())) not in said:
                said.add(key)
                values = "|".join(dict.fromkeys(map(text_of, table[column].iloc[positions])))
                warn(
                    f"{name_of(table)}: {count(table.index[positions].nunique(), 'row')} marked as "
                    f"{note} (first: {row_name(table, positions[0])}). Such rows are used like any "
                    f'other, unless you pass --where "{column}!={values}".'
                )


def _marked(table: pd.DataFrame) -> list[tuple[str, np.ndarray]]:
    layout, marked = origin_of(table).layout, []
    for column in table.columns if layout else ():
        marks = _MARKS.get((layout, plain(column)))
        if layout == "REDCap" and str(column).endswith("_complete"):
            marks = dict.fromkeys(("0", "incomplete"), _UNFINISHED)
        if marks:
            cells = (text_of(cell).casefold() for cell in table[column].tolist())
            marked.append((column, np.array([marks.get(cell, "") for cell in cells], dtype=object)))
    return marked
