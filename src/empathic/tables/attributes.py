"""Read a column that describes people, such as age or gender: as numbers, or as categories."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from empathic._errors import InputError, count, warn
from empathic._types import Bools, Floats
from empathic.tables.cells import WITHHELD, clean_text, text_of, tidy
from empathic.tables.numbers import digits_of, is_missing, read_numbers
from empathic.tables.origin import name_of, quoted, row_name
from empathic.tables.roles import require_column
from empathic.tables.scale import likely_codes

_MOST_GROUPS = 30


def is_numeric(table: pd.DataFrame, column: str, missing: Collection[str]) -> bool:
    """Whether most cells are numbers, of more than a few values, which would be codes."""
    cells = [tidy(text_of(cell)) for cell in table[column].tolist()]
    given = [cell for cell in cells if not is_missing(cell, missing)]
    numbers = list(filter(digits_of, given))
    return len(numbers) > 2 / 3 * len(given) and len(set(numbers)) > 7


def read_quantity(table: pd.DataFrame, column: str, missing: Collection[str]) -> Floats:
    """Numbers, with anything else, such as "unknown" for an age, as missing."""
    numbers = read_numbers(table, column, missing)
    if len(unreadable := numbers.unreadable):
        first = f"{quoted(table[column].iloc[unreadable[0]])} in {row_name(table, unreadable[0])}"
        warn(
            f'{name_of(table)}, column "{column}": {count(len(unreadable), "cell")} without a '
            f"number (first: {first}) counted as missing."
        )
    _count_withheld(table, column)
    values, given = numbers.values, np.flatnonzero(~np.isnan(numbers.values))
    outliers = given[likely_codes(values[given])] if len(given) else given
    if codes := [n for n in outliers if re.fullmatch(r"-\d+|99+[789]?", f"{values[n]:g}")]:
        warn(
            f'{name_of(table)}, column "{column}": {count(len(codes), "cell")} far from the rest '
            f"(first: {values[codes[0]]:g} in {row_name(table, codes[0])}) counted as missing."
        )
        values[codes] = np.nan
    return values


def read_categories(table: pd.DataFrame, column: str, missing: Collection[str]) -> list[str]:
    """Labels, "" where missing. Those that differ only in case take their first spelling."""
    spellings: dict[str, str] = {}
    labels = map(clean_text, table[column].tolist())
    _count_withheld(table, column)
    return ["" if is_missing(x, missing) else spellings.setdefault(x.casefold(), x) for x in labels]


def read_groups(table: pd.DataFrame, name: str, missing: Collection[str], rows: Bools) -> list[str]:
    """A group for each of `rows`: its category, or for a quantity, its quartile."""
    column = require_column(table, name)
    if is_numeric(table, column, missing):
        values = pd.Series(read_quantity(table, column, missing)[rows])
        quartiles = values.groupby(pd.qcut(values, 4, duplicates="drop"), observed=True)
        ends = zip(quartiles.transform("min"), quartiles.transform("max"), strict=True)
        return ["(missing)" if np.isnan(low) else f"{low:g} to {high:g}" for low, high in ends]
    labels = np.array(read_categories(table, column, missing), dtype=object)[rows]
    if len(set(labels)) > _MOST_GROUPS:
        raise InputError(
            f'{name_of(table)}, column "{column}" has {len(set(labels)):,} different values, too '
            f"many for groups. Merge them into at most {_MOST_GROUPS}."
        )
    return [label or "(missing)" for label in labels]


def _count_withheld(table: pd.DataFrame, column: str) -> None:
    if withheld := int(table[column].isin(WITHHELD).sum()):
        warn(
            f'{name_of(table)}, column "{column}": {count(withheld, "cell")} marked '
            f"{' or '.join(WITHHELD)} counted as missing."
        )
