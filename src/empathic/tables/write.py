"""Write a table in the format that a file's extension names."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from empathic._errors import InputError, count, log
from empathic._files import atomic_file

# A spreadsheet runs a cell that starts like this, unless it is just a number.
_FORMULA = re.compile(
    r"(?![-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s*\Z)(\s*[=+\-@＝＋－＠]|[\t\r])"
)


def check_table_format(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"{path}: the name must end in one of {', '.join(_WRITERS)}.")


def write_table(table: pd.DataFrame, path: Path, *, raw: bool = False) -> None:
    check_table_format(path)
    with atomic_file(path) as draft:
        _WRITERS[path.suffix.lower()](table, draft, raw)


def delimited_text(table: pd.DataFrame, separator: str = ",", *, raw: bool = False) -> str:
    # With this line end, a lone carriage return in a cell is quoted too.
    table = table if raw else _without_formulas(table)
    return table.to_csv(sep=separator, index=False, lineterminator="\r\n")


def _without_formulas(table: pd.DataFrame) -> pd.DataFrame:
    changed = 0

    def escape(cell: object) -> object:
        nonlocal changed
        if isinstance(cell, str) and _FORMULA.match(cell):
            changed += 1
            return f"'{cell}"
        return cell

    safe = table.astype(object).apply(
        lambda column: pd.Series([escape(cell) for cell in column], column.index, dtype=object)
    )
    safe.columns = pd.Index([escape(name) for name in table.columns])
    if changed:
        log.info(
            f"{count(changed, 'cell')} would run as a formula in a spreadsheet, and got a leading "
            "apostrophe. Pass --raw to write them as they are."
        )
    return safe


def _delimited(separator: str) -> Callable[[pd.DataFrame, Path, bool], None]:
    def write(table: pd.DataFrame, path: Path, raw: bool) -> None:
        text = delimited_text(table, separator, raw=raw)
        # Without the mark, Excel reads accents in the computer's own code page.
        path.write_bytes(text.encode("utf-8" if text.isascii() else "utf-8-sig", errors="replace"))

    return write


_WRITERS = {".csv": _delimited(","), ".tsv": _delimited("\t")}
