"""Where a table came from, so that a message can name the file, row and column."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True)
class Origin:
    name: str
    format: str = ""
    details: Mapping[str, str] = field(default_factory=dict)  # encoding, separator, sheet, ...

    def __deepcopy__(self, memo: object) -> "Origin":
        return self  # pandas copies `attrs` at every step


def origin_of(table: pd.DataFrame) -> Origin:
    origin = table.attrs.get("origin")
    return origin if isinstance(origin, Origin) else Origin("The table")


def name_of(table: pd.DataFrame) -> str:
    return origin_of(table).name


def row_name(table: pd.DataFrame, position: int) -> str:
    """A table read from a file is indexed by the row numbers that a spreadsheet shows."""
    return f"{'row' if origin_of(table).format else 'index'} {table.index[position]}"


def cell_name(table: pd.DataFrame, position: int, column: str) -> str:
    return f'{name_of(table)}, {row_name(table, position)}, column "{column}"'


def quoted(value: object, limit: int = 40) -> str:
    text = " ".join(str(value).split())
    return f'"{text[:limit]}..."' if len(text) > limit else f'"{text}"'
