"""The one reader that serves every command."""

from pathlib import Path
from typing import TypeAlias

import pandas as pd

from empathic._errors import InputError
from empathic._types import FilePath
from empathic.tables.decoding import decode
from empathic.tables.delimited import split_rows
from empathic.tables.grid import table_from_rows
from empathic.tables.origin import Origin

TableLike: TypeAlias = pd.DataFrame | FilePath


def read_table(
    path: FilePath, *, encoding: str | None = None, separator: str | None = None
) -> pd.DataFrame:
    """Read a CSV or TSV file with every cell as it was typed: `007` and `NA` stay text.

    The index holds the row numbers that a spreadsheet shows. The encoding and the separator are
    detected unless given.
    """
    name = str(path)
    text, encoding = decode(_read_bytes(Path(path)), name, encoding)
    rows, separator = split_rows(text, name, separator)
    table = table_from_rows(rows, name)
    if table.empty:
        raise InputError(f"{name} has a header but no rows. Export it again with the responses.")
    table.attrs["origin"] = Origin(name, "CSV", {"encoding": encoding, "separator": separator})
    return table


def read_text(path: Path, encoding: str | None = None) -> str:
    return decode(_read_bytes(path), str(path), encoding)[0]


def _read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist. Check the name and the folder.") from error
    except OSError as error:
        raise InputError(
            f"{path} could not be read ({error.strerror}). If it is open in Excel, close it."
        ) from error


def as_table(source: TableLike) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source
    if isinstance(source, str | Path):
        return read_table(source)
    raise InputError(f"Expected a pandas DataFrame or a file's path; got {type(source).__name__}.")
