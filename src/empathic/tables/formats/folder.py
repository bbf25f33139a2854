"""Read a folder of text files, one row each."""

from pathlib import Path

import pandas as pd

from empathic._errors import InputError, count, log
from empathic.tables.cells import sorted_labels
from empathic.tables.formats.decoding import decode
from empathic.tables.formats.limits import check_limit
from empathic.tables.formats.source import library_errors, read_bytes
from empathic.tables.origin import Origin, with_origin


def read_folder(folder: Path, encoding: str | None) -> pd.DataFrame:
    with library_errors(str(folder), "a folder that can be read"):
        paths = [path for path in folder.rglob("*") if path.is_file()]
        names = [path.relative_to(folder).as_posix() for path in paths]
        names = [name for name in names if not any(part[0] == "." for part in name.split("/"))]
        files = sorted_labels(name for name in names if name.lower().endswith(".txt"))
        check_limit(str(folder), "bytes", sum((folder / file).stat().st_size for file in files))
    if not files:
        raise InputError(
            f"{folder} is a folder with no .txt files. Give a table, or such a folder."
        )
    if others := len(names) - len(files):
        log.info(f"{folder}: passed over {count(others, 'file')} not ending in .txt.")
    texts = [read_text(folder / file, encoding).strip() or None for file in files]
    table = pd.DataFrame(
        {"file": files, "text": texts}, index=range(1, len(files) + 1), dtype=object
    )
    return with_origin(table, Origin(str(folder), "folder of text files"))


def read_text(path: Path, encoding: str | None = None) -> str:
    return decode(read_bytes(path), str(path), encoding)[0]
