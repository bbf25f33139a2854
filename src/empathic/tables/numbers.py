"""Read a column as numbers, in the spellings that surveys and spreadsheets produce."""

import math
import re
import unicodedata
from collections.abc import Collection

import numpy as np
import pandas as pd

from empathic._errors import InputError
from empathic._types import Floats, Ints
from empathic.tables.cells import text_of
from empathic.tables.origin import cell_name, quoted
from empathic.tables.scale import Scale

_ALWAYS_MISSING = ("", "na", "nan")  # as R and pandas write it
_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?"
_SPELLINGS = [
    re.compile(rf"({_NUMBER})"),
    re.compile(rf"({_NUMBER})\s*[-–—=:.)(]\s*[^\W\d]\D*"),  # 7 - Very much
    re.compile(rf"[^\W\d]\D*\(({_NUMBER})\)"),  # Very much (7)
]
_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def read_numbers(
    table: pd.DataFrame, column: str, missing: Collection[str] = (), scale: Scale | None = None
) -> tuple[Floats, Ints]:
    """The values, NaN where missing or unreadable, and the positions of the unreadable cells."""
    codes, distinct = pd.factorize(np.array([text_of(v) for v in table[column].tolist()], object))
    cells = [_tidy(cell) for cell in distinct]
    skipped = {*_ALWAYS_MISSING, *(_tidy(str(code)) for code in missing)}
    digits = [None if cell in skipped else _digits(cell) for cell in cells]
    doubtful = _doubtful_comma([d or "" for d in digits], scale)
    if doubtful is not None:
        place = cell_name(table, int(np.argmax(codes == doubtful)), column)
        raise InputError(
            f"{place}: the comma in {quoted(cells[doubtful])} could mark decimals or thousands. "
            "Pass --scale, such as --scale 1-7, or write the numbers without commas."
        )
    values = np.array([float(d.replace(",", ".")) if d else math.nan for d in digits])
    unreadable = ~np.isfinite(values) & np.array([cell not in skipped for cell in cells], bool)
    # --missing 99 also covers "99.0" and "99 - No answer".
    missing_values = [float(d.replace(",", ".")) for d in map(_digits, skipped) if d]
    values[unreadable | np.isin(values, missing_values)] = math.nan
    return values[codes], np.flatnonzero(unreadable[codes])


def is_missing(cell: str, missing: Collection[str]) -> bool:
    return _tidy(cell) in (*_ALWAYS_MISSING, *(_tidy(str(code)) for code in missing))


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).replace("−", "-").casefold().split())


def _digits(cell: str) -> str | None:
    return next((match[1] for form in _SPELLINGS if (match := form.fullmatch(cell))), None)


def _doubtful_comma(digits: list[str], scale: Scale | None) -> int | None:
    """The first cell such as "5,667" that neither the other cells nor the scale explain."""
    if any("," in cell and not _COULD_BE_THOUSANDS.fullmatch(cell) for cell in digits):
        return None
    for position, cell in enumerate(digits):
        if "," in cell and (scale is None or scale.low <= int(cell.replace(",", "")) <= scale.high):
            return position
    return None
