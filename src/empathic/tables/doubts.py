"""Find cells that deserve a second look, for `inspect`."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from empathic._errors import InputError
from empathic.tables.cells import WITHHELD, text_of, tidy
from empathic.tables.numbers import digits_of, is_missing, read_numbers
from empathic.tables.origin import origin_of
from empathic.tables.scale import likely_codes

_DATE = re.compile(
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}([ t].*)?|([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d)?( ?[ap]m)?"
)
_NAMED = {
    "numbers": re.compile(
        r"(^|[\W_])(age|integer|int|number|num|count|rating|score)($|[\W_])", re.I
    ),
    "dates": re.compile(r"(^|[\W_])(date|dob|time|timestamp)($|[\W_])", re.I),
}
_PATTERNS = {
    "a spreadsheet's error value": re.compile(r"^#(DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)$"),
    "characters garbled by a wrong encoding": re.compile(r"â€|Ã[\x80-\xbf]|\ufffd"),
    "a long number whose last digits a spreadsheet dropped": re.compile(
        r"^\d[.,]\d+E\+(1\d|[2-9]\d)$"
    ),
    "withheld, and read as missing": re.compile(f"^({'|'.join(WITHHELD)})$"),
}


@dataclass(frozen=True)
class Doubt:
    column: str
    problem: str
    rows: list[int]
    cells: list[str]  # the first few


def kind_of(table: pd.DataFrame, column: str, missing: Collection[str]) -> str:
    """What the column should hold: "numbers", "dates", "labels", "text", or "nothing"."""
    cells = [
        tidy(c)
        for c in map(text_of, table[column].dropna().head(2000))
        if not is_missing(c, missing)
    ]
    if not cells:
        return "nothing"
    if column in origin_of(table).value_labels:
        return "labels"
    for kind in _NAMED:
        if sum(_fits(cell, kind) for cell in cells) > len(cells) / 2:
            return kind
    short = len(column) < 40 and "?" not in column
    # Bands such as "18-29" are no mistake, so a name counts only where cells are not all alike.
    banded = all(re.fullmatch(r"[\d\s<>+$,.–-]+", cell) for cell in cells)
    return next(
        (k for k, name in _NAMED.items() if short and not banded and name.search(column)), "text"
    )


def doubts_in(table: pd.DataFrame, missing: Collection[str]) -> Iterator[Doubt]:
    for column in table.columns:
        cells = [c if isinstance(c, str) else text_of(c) for c in table[column].tolist()]
        kind = kind_of(table, column, missing)
        problems = {cell: _problem(cell, kind, missing) for cell in set(cells)}
        found = np.array([problems[cell] for cell in cells], dtype=object)
        if kind == "numbers":
            found[_off_scale(table, column, missing)] = (
                "off the scale of the rest, perhaps a code for no answer"
            )
        for problem in dict.fromkeys(filter(None, found)):
            positions = np.flatnonzero(found == problem)
            shown = list(dict.fromkeys(cells[position] for position in positions))[:3]
            yield Doubt(column, problem, table.index[positions].tolist(), shown)


def _fits(cell: str, kind: str) -> bool:
    return bool(digits_of(cell) if kind == "numbers" else _DATE.fullmatch(cell))


def _problem(cell: str, kind: str, missing: Collection[str]) -> str:
    if is_missing(cell, missing):
        return ""
    for problem, pattern in _PATTERNS.items():
        if pattern.search(cell):
            return problem
    return (
        f"not like the {kind} that the column should hold"
        if kind in _NAMED and not _fits(tidy(cell), kind)
        else ""
    )


def _off_scale(table: pd.DataFrame, column: str, missing: Collection[str]) -> list[int]:
    try:
        values = read_numbers(table, column, missing).values
    except InputError:  # commas that need a scale to read
        return []
    given = np.flatnonzero(~np.isnan(values))
    # Durations and ids have gaps too. A rating has few values, or a slider's range.
    rating_like = len(given) and np.median(np.abs(values[given])) <= 100
    return given[likely_codes(values[given])].tolist() if rating_like else []
