"""Warn when columns that identify people pass into an output."""

import re

import pandas as pd

from empathic._errors import warn
from empathic.tables.cells import text_of
from empathic.tables.origin import some_of
from empathic.tables.roles import plain

_NAMES = re.compile(
    r"^ip$|ipaddr|email|latitude|longitude|^location|^(lat|lon|lng|gps|zip)$|postcode|postalcode|zipcode"
    r"|address$|^(recipient)?(first|last)name$|^phone"
)
_CONTENT = re.compile(
    r"[\w.+-]+@[\w-]+(\.[\w-]+)+|(\d{1,3}\.){3}\d{1,3}|([0-9a-f]{0,4}:){4,7}[0-9a-f]{1,4}"
)


def identifying_columns(table: pd.DataFrame) -> list[str]:
    """Those that are named like, or mostly hold, IP and e-mail addresses, places or names."""
    found = []
    for column in table.columns:
        cells = [cell for cell in map(text_of, table[column].dropna().head(200)) if cell]
        named = len(str(column)) < 40 and _NAMES.search(plain(column))
        holding = sum(len(c) < 100 and bool(_CONTENT.fullmatch(c)) for c in cells) > len(cells) / 2
        if cells and (named or holding):
            found.append(column)
    return found


def warn_of_identifying_columns(table: pd.DataFrame) -> None:
    if found := identifying_columns(table):
        warn(
            f"The output has columns that could identify people: {some_of(found, 10)}. "
            "Before you share it, choose the columns to write with --keep."
        )
