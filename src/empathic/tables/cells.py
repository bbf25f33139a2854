"""Read a column as text."""

import re
import unicodedata
from collections.abc import Collection, Iterable

import pandas as pd

from empathic._errors import count, warn
from empathic._types import Bools
from empathic.tables.origin import name_of, some_of

# Prolific writes these in place of an answer.
CONSENT_REVOKED = "CONSENT_REVOKED"
WITHHELD = (CONSENT_REVOKED, "DATA_EXPIRED")
# What R and pandas write for a missing id, and a survey link's field that was never filled in.
_PLACEHOLDER = re.compile(r"NA|NaN|nan|\{\{.*}}|\$\{.*}")
_PLAIN_MARKS = str.maketrans("‘’“”", "''\"\"", "\u200b\ufeff")


def text_of(value: object) -> str:
    """A cell as trimmed text, and "" for a missing one."""
    if isinstance(value, str):
        text = unicodedata.normalize("NFC", value).strip()
        return "" if text in WITHHELD else text
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # one missing cell turns a column of whole ids into floats
    return str(value)


def clean_text(value: object) -> str:
    """Text as models read it. Line ends and the style of quotation marks depend on the program
    that saved it, and must not change a score."""
    text = " ".join(text_of(value).split())
    return text if text.isascii() else text.translate(_PLAIN_MARKS).strip()


def tidy(cell: str) -> str:
    """A label or a number in one spelling, for comparing."""
    text = unicodedata.normalize("NFKC", cell).translate(_PLAIN_MARKS).replace("−", "-")
    return " ".join(text.casefold().split())


def texts(
    table: pd.DataFrame, columns: tuple[str, ...], missing: Collection[str] = ()
) -> list[str]:
    """Each row's clean text, joined over `columns`; "" where there is none."""
    if not columns:
        return [""] * len(table)
    # A code such as 99 is meant for ratings, and may well be someone's id.
    absent = {"", *(clean_text(code) for code in missing if not str(code).isdecimal())}
    parts = [[clean_text(value) for value in table[column].tolist()] for column in columns]
    return [
        " ".join(part for part in row if part not in absent) for row in zip(*parts, strict=True)
    ]


def person_ids(
    table: pd.DataFrame, columns: tuple[str, ...], missing: Collection[str] = ()
) -> list[str]:
    """Ids, with "" for a placeholder, which would make one person of many."""
    ids = texts(table, columns, missing)
    if placeholders := {name for name in set(ids) if _PLACEHOLDER.fullmatch(name)}:
        warn(
            f'{name_of(table)}, column "{columns[0]}": {some_of(sorted(placeholders))} stands in '
            f"{count(sum(name in placeholders for name in ids), 'row')}, and counts as no id."
        )
    return ["" if name in placeholders else name for name in ids]


def consent_revoked(table: pd.DataFrame) -> Bools:
    return table.isin([CONSENT_REVOKED]).any(axis=1).to_numpy()


def sorted_labels(labels: Iterable[str]) -> list[str]:
    """In alphabetical order, but with 2 before 10."""

    def key(label: str) -> list[str | int]:
        parts = re.split(r"(\d+)", label.casefold())
        return [int(part) if place % 2 else part for place, part in enumerate(parts)]

    return sorted(labels, key=key)
