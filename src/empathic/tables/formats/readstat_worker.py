"""Parse an SPSS or Stata file from standard input, and print it as JSON.

This runs as a process of its own, because the library can crash on a damaged file.
"""

import io
import json
import sys
from typing import Any

import pyreadstat

from empathic._errors import InputError
from empathic.tables.formats.limits import check_limit, check_shape


def parse(data: bytes, name: str, kind: str, encoding: str) -> dict[str, Any]:
    read = pyreadstat.read_sav if kind == "SPSS" else pyreadstat.read_dta
    options: dict[str, Any] = {"encoding": encoding or None, "output_format": "dict"}
    _, about = read(io.BytesIO(data), metadataonly=True, **options)
    rows, width = max(about.number_rows or 0, 0), about.number_columns or 0
    # Each cell takes at least a byte, unless zlib packed it. The library trusts the count.
    if rows * width > len(data) * (1000 if data.startswith(b"$FL3") else 1):
        raise InputError(f"{name} is shorter than its header says. Export or download it again.")
    check_shape(name, rows, width)
    check_limit(name, "bytes when decompressed", rows * sum(about.variable_storage_width.values()))
    columns, about = read(io.BytesIO(data), **options)
    return {
        "encoding": about.file_encoding,
        "columns": [
            {
                "name": column or "",
                "question": about.column_names_to_labels.get(column),
                "labels": list(about.variable_value_labels.get(column, {}).items()),
                "values": list(values),
            }
            for column, values in columns.items()
        ],
    }


if __name__ == "__main__":
    try:
        result = parse(sys.stdin.buffer.read(), *sys.argv[1:])
    except InputError as error:
        result = {"refusal": str(error)}
    print(json.dumps(result, default=str))
