"""Make a table from rows of cells: find the header, and drop what is only layout."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pandas as pd

from empathic._errors import InputError, count, log, warn
from empathic.tables.roles import is_role_name

Row = Sequence[Any]
_MOST_TITLE_ROWS = 20


def table_from_rows(rows: Sequence[Row], name: str) -> pd.DataFrame:
    """A table indexed by row number, counted from 1 as in a spreadsheet."""
    numbers = [number for number, row in enumerate(rows, 1) if _extent(row)]
    if not numbers:
        raise InputError(f"{name} is empty. It needs a header and at least one row.")
    titles = _count_titles([rows[number - 1] for number in numbers[: 2 * _MOST_TITLE_ROWS]])
    if titles:
        log.info(f"{name}: the header is row {numbers[titles]}; what stands above it was skipped.")
    header, numbers = rows[numbers[titles] - 1], numbers[titles + 1 :]
    width = len(header)
    body = [rows[number - 1] for number in numbers]
    _check_widths(body, numbers, width, name)
    columns = [
        [row[i] if i < len(row) and row[i] != "" else None for row in body] for i in range(width)
    ]
    used = [i for i in range(width) if _filled(header[i]) or any(map(_filled, columns[i]))]
    names = unique_names([header[i] if _filled(header[i]) else f"column {i + 1}" for i in used])
    cells = {label: columns[i] for label, i in zip(names, used, strict=True)}
    return pd.DataFrame(cells, index=numbers, dtype=object)


def unique_names(header: Row) -> list[str]:
    names = [" ".join(str(cell).split()) for cell in header]
    while len(set(names)) < len(names):
        total, seen = Counter(names), Counter[str]()
        for position, name in enumerate(names):
            if total[name] > 1:
                seen[name] += 1
                names[position] = f"{name} [{seen[name]}]"
    return names


def _filled(cell: object) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def _extent(row: Row) -> int:
    return next((i for i in range(len(row), 0, -1) if _filled(row[i - 1])), 0)


def _count_titles(rows: Sequence[Row]) -> int:
    """Titles and "Exported: today" lines have one or two cells, above a wider row of names."""
    for position, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        cells = [cell for cell in row if _filled(cell)]
        names = all(isinstance(c, str) and not re.fullmatch(r"[-+\d.,\s]+", c) for c in cells)
        wider = all(_extent(above) < _extent(row) for above in rows[:position])
        known = any(is_role_name(str(cell)) for cell in cells)
        usual = (
            sum(len(below) >= _extent(row) for below in rows[position:]) > len(rows[position:]) / 2
        )
        if len(cells) > 2:
            return position if names and wider and usual else 0
        if known and all(is_role_name(str(cell)) for cell in cells):
            return position
        if position and names and wider and len(cells) == 2 == max(map(_extent, rows)):
            return position
    return 0


def _check_widths(body: Sequence[Row], numbers: Sequence[int], width: int, name: str) -> None:
    short = []
    for number, row in zip(numbers, body, strict=True):
        if len(row) > width and _extent(row) > width:
            raise InputError(
                f"{name}, row {number}: there are {_extent(row)} cells, but the header has "
                f"{width}. A text or a decimal number probably holds the separator. Put that cell "
                "in quotation marks, or pass --separator."
            )
        if len(row) < width:
            short.append(number)
    if short:
        warn(
            f"{name}: {count(len(short), 'row')} (first: row {short[0]}) had fewer cells than the "
            "header, and the rest were read as missing. Check for a cut-off file, or a line break "
            "in a text without quotation marks."
        )
