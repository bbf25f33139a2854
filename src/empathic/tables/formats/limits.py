"""Limits far above real use, past which a file is refused before it exhausts the computer."""

from empathic._errors import InputError

LIMITS = {
    "bytes": 2_000_000_000,
    "bytes when decompressed": 2_000_000_000,
    "characters in one cell": 1_000_000,
    "columns": 20_000,
    "cells": 200_000_000,
    "levels of nesting": 50,
}
_SPLIT = "Split it into smaller files."
_REMEDIES = {
    "characters in one cell": "Look for a quotation mark that is not closed, or shorten the text.",
    "columns": "Check the separator, or export only the columns that you need.",
    "levels of nesting": "Export it as a flat list of records.",
}


def check_limit(place: str, what: str, amount: int) -> None:
    if amount > LIMITS[what]:
        remedy = _REMEDIES.get(what, _SPLIT)
        raise InputError(f"{place} is over the limit of {LIMITS[what]:,} {what}. {remedy}")


def check_shape(name: str, rows: int, columns: int) -> None:
    check_limit(name, "columns", columns)
    check_limit(name, "cells", rows * columns)
