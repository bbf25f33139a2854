"""Find the column that plays each role."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

import pandas as pd

from empathic._errors import InputError
from empathic.tables.origin import name_of, quoted

# Besides its own name, a role is found by these, in order. "+" joins the parts of one text.
OTHER_NAMES = {
    "reader_story": ("place_A+why_A+story_A", "story_A"),
    "story": ("place_B+why_B+story_B", "story_B"),
    "rating": ("empathy", "similarity_empathy_human_AGG"),
    "reader": ("reader_id", "person", "person_id", "participant", "participant_id"),
    "story_id": (),
    "text": ("essay",),
    "person": ("person_id", "participant", "participant_id", "writer", "writer_id", "response_id"),
    "stimulus": ("stimulus_id", "article_id", "article"),
    "distress": (),
}

Roles = dict[str, tuple[str, ...]]


def plain(name: object) -> str:
    """A column name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


def is_role_name(name: str) -> bool:
    return any(plain(name) in map(plain, (role, *others)) for role, others in OTHER_NAMES.items())


def find_roles(
    table: pd.DataFrame,
    required: Sequence[str],
    optional: Sequence[str] = (),
    chosen: Mapping[str, str] | None = None,
    *,
    strict: bool = True,
) -> Roles:
    """Each role's columns: none for an absent optional role, several for a text in parts.

    One `chosen` mapping serves all of a command's tables, so a side table is read with
    `strict=False`: where it lacks a chosen column, the usual names are tried.
    """
    chosen = chosen or {}
    roles: Roles = dict.fromkeys((*required, *optional), ())
    for role in roles.keys() & chosen.keys():
        roles[role] = columns_named(table, chosen[role])
        if strict and not roles[role]:
            raise InputError(
                f'{name_of(table)} has no column "{chosen[role]}", which was given for {role}. '
                f"Its columns are {list_columns(table)}."
            )
    taken = {column for columns in roles.values() for column in columns}
    for role in roles:
        if not roles[role]:
            found = (columns_named(table, name) for name in (role, *OTHER_NAMES.get(role, ())))
            roles[role] = next((c for c in found if c and taken.isdisjoint(c)), ())
        if not roles[role] and role in required:
            raise InputError(
                f"{name_of(table)} has no {role} column. Its columns are {list_columns(table)}. "
                f"Rename one, or pass --column {role}=NAME."
            )
    return roles


def require_column(table: pd.DataFrame, name: str) -> str:
    if (column := _column_named(table, name)) is None:
        raise InputError(
            f'{name_of(table)} has no column "{name}". Its columns are {list_columns(table)}.'
        )
    return column


def columns_named(table: pd.DataFrame, name: str) -> tuple[str, ...]:
    if (column := _column_named(table, name)) is not None:
        return (column,)
    parts = [_column_named(table, part) for part in str(name).split("+")]
    return () if None in parts else tuple(part for part in parts if part is not None)


def list_columns(table: pd.DataFrame, limit: int = 15) -> str:
    names = ", ".join(quoted(column) for column in table.columns[:limit])
    return names + (f" and {table.shape[1] - limit} more" if table.shape[1] > limit else "")


def _column_named(table: pd.DataFrame, name: str) -> str | None:
    # The reader numbers repeated headers: "Q1 [1]", "Q1 [2]".
    matches = [column for column in table.columns if column == name] or [
        column
        for column in table.columns
        if plain(name) in (plain(column), plain(re.sub(r" \[\d+]$", "", str(column))))
    ]
    if len(matches) > 1:
        raise InputError(
            f'{name_of(table)}: "{name}" could mean {" or ".join(map(quoted, matches))}. '
            "Rename one, or give the exact name with --column."
        )
    return matches[0] if matches else None


def single_column(roles: Roles, role: str) -> str:
    if len(roles[role]) != 1:
        raise InputError(f"{role} must be one column; got {' + '.join(roles[role])}.")
    return roles[role][0]
