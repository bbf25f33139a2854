"""An account of how a table was read."""

from collections.abc import Collection, Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from empathic._errors import InputError, count
from empathic.reports.format import shortened
from empathic.reports.page import Section, Table
from empathic.tables.cells import text_of, texts
from empathic.tables.doubts import doubts_in, kind_of
from empathic.tables.origin import origin_of, some_of
from empathic.tables.privacy import identifying_columns
from empathic.tables.ratings import read_ratings
from empathic.tables.roles import find_roles

_TASK_ROLES = {
    "stories": ("reader_story", "story", "rating", "reader", "story_id"),
    "essays": ("text", "empathy", "distress", "person", "stimulus"),
}
_RATINGS = ("rating", "empathy", "distress")
_MOST_COLUMNS = 100


class Inspection:
    def __init__(
        self, table: pd.DataFrame, chosen: Mapping[str, str], missing: Collection[str]
    ) -> None:
        self._table, self._origin, self._chosen, self._missing = (
            table,
            origin_of(table),
            chosen,
            missing,
        )
        find_roles(table, (), list(chosen), chosen)  # a chosen column must exist
        self._doubts = list(doubts_in(table, missing))

    def to_dict(self) -> dict[str, Any]:
        table, origin = self._table, self._origin
        return {
            "file": origin.name,
            "format": origin.format,
            **origin.details,
            "layout": origin.layout or None,
            "rows": len(table),
            "columns": [self._column(name) for name in table.columns],
            "roles": self._roles(),
            "identifying_columns": identifying_columns(table),
            "doubts": [asdict(doubt) for doubt in self._doubts],
        }

    def lead(self) -> str:
        origin, (rows, columns) = self._origin, self._table.shape
        details = "".join(f", {name} {value}" for name, value in origin.details.items())
        layout = f", {origin.layout} layout" if origin.layout else ""
        size = f"{count(rows, 'row')}, {count(columns, 'column')}"
        return f"{origin.name}: {origin.format}{details}{layout}. {size}."

    def sections(self) -> list[Section]:
        columns = [self._column(name) for name in self._table.columns[:_MOST_COLUMNS]]
        listed = [
            [shortened(c["name"]), c["holds"], f"{c['missing']:,}", shortened(c["question"] or "")]
            for c in columns
        ]
        width = 4 if any(row[3] for row in listed) else 3
        more = self._table.shape[1] - len(columns)
        roles = [
            [task, role, " + ".join(map(shortened, found["columns"])), found["about"]]
            for task, by_role in self._roles().items()
            for role, found in by_role.items()
        ]
        doubts = [
            [
                shortened(d.column),
                ", ".join(map(str, d.rows[:5]))
                + (f" and {len(d.rows) - 5:,} more" if d.rows[5:] else ""),
                some_of(d.cells),
                d.problem,
            ]
            for d in self._doubts
        ]
        no_roles = "None. Name them with --column, as in --column text=Q2."
        sections = [
            Section(
                "Columns",
                [
                    Table(
                        ["Name", "Holds", "Missing", "Question"][:width],
                        [row[:width] for row in listed],
                        (0, 1, 3),
                    ),
                    *([f"And {more:,} more, which --json lists."] if more else []),
                ],
            ),
            Section(
                "Roles found",
                [Table(["For", "Role", "Column", ""], roles, range(4)) if roles else no_roles],
            ),
            Section(
                "Doubtful cells",
                [
                    Table(["Column", "Rows", "Such as", "Why"], doubts, range(4))
                    if doubts
                    else "None found."
                ],
            ),
        ]
        if identifying := identifying_columns(self._table):
            sections.append(
                Section("Columns that could identify people", [some_of(identifying, 20)])
            )
        return sections

    def _column(self, name: str) -> dict[str, Any]:
        question = self._origin.questions.get(name)
        return {
            "name": name,
            "question": question if question != name else None,
            "holds": kind_of(self._table, name, self._missing),
            "missing": sum(not text_of(cell) for cell in self._table[name].tolist()),
            "value_labels": self._origin.value_labels.get(name),
        }

    def _roles(self) -> dict[str, dict[str, Any]]:
        tasks: dict[str, dict[str, Any]] = {task: {} for task in _TASK_ROLES}
        for task, roles in _TASK_ROLES.items():
            for role in roles:
                columns: tuple[str, ...] = ()
                try:
                    # With the chosen roles, since a column that one of them has is taken.
                    asked = [role, *(r for r in roles if r in self._chosen)]
                    columns = find_roles(self._table, (), asked, self._chosen)[role]
                    about = self._about(role, columns) if columns else ""
                except InputError as error:
                    about = str(error)
                if about:
                    tasks[task][role] = {"columns": list(columns), "about": about}
        return tasks

    def _about(self, role: str, columns: tuple[str, ...]) -> str:
        if role in _RATINGS:
            values, scale = read_ratings(self._table, columns[0], None, self._missing)
            ratings = pd.Series(values)
            return f"{count(ratings.count(), 'rating')} from {scale}, mean {ratings.mean():.2f}"
        return f"{len(set(texts(self._table, columns)) - {''}):,} different"
