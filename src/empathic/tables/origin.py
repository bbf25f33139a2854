"""What is known about a table's file, so that a message can name the file, row and column."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Origin:
    name: str
    format: str = ""
    details: Mapping[str, str] = field(default_factory=dict)  # encoding, separator, sheet, ...
    layout: str = ""  # the survey tool
    questions: Mapping[str, str] = field(default_factory=dict)  # by column
    value_labels: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # by column
    given_labels: Mapping[str, float] = field(default_factory=dict)  # the user's, for any column
    wide_columns: Mapping[str, str] = field(default_factory=dict)  # by story id


class _Holder(dict[str, str]):
    """Carries an origin in `attrs`, which pandas copies at every step and saves as JSON."""

    origin: Origin

    def __deepcopy__(self, memo: object) -> "_Holder":
        return self


def origin_of(table: pd.DataFrame) -> Origin:
    holder = table.attrs.get("empathic")
    return holder.origin if isinstance(holder, _Holder) else Origin("The table")


def with_origin(table: pd.DataFrame, origin: Origin | None = None, **changes: Any) -> pd.DataFrame:
    origin = replace(origin or origin_of(table), **changes)
    # By this content, pandas drops the origin when it concatenates different files.
    holder = table.attrs["empathic"] = _Holder(file=Path(origin.name).name, read=str(id(origin)))
    holder.origin = origin
    return table


def name_of(table: pd.DataFrame) -> str:
    return origin_of(table).name


def row_name(table: pd.DataFrame, position: int) -> str:
    """A table read from a file is indexed by the row numbers that a spreadsheet shows."""
    return f"{'row' if origin_of(table).format else 'index'} {table.index[position]}"


def cell_name(table: pd.DataFrame, position: int, column: str) -> str:
    if column == "rating" and (wide := origin_of(table).wide_columns) and "story_id" in table:
        column = wide.get(table["story_id"].iloc[position], column)
    return f'{name_of(table)}, {row_name(table, position)}, column "{column}"'


def quoted(value: object, limit: int = 40) -> str:
    text = " ".join(str(value).split())
    return f'"{text[:limit]}..."' if len(text) > limit else f'"{text}"'


def some_of(values: "list[Any] | pd.Index[Any]", limit: int = 5) -> str:
    shown = ", ".join(map(quoted, values[:limit]))
    return shown + (f" and {len(values) - limit:,} more" if len(values) > limit else "")
