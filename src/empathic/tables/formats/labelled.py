"""Read SPSS and Stata files, whose codes have labels and declared missing values."""

import json
import math
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Mapping
from typing import Any

import pandas as pd

from empathic._errors import InputError
from empathic.tables.cells import text_of
from empathic.tables.formats.grid import unique_names
from empathic.tables.formats.headers import layout_of
from empathic.tables.formats.source import library_errors
from empathic.tables.origin import Origin, with_origin


def read_labelled(
    data: bytes, name: str, kind: str, *, encoding: str | None, codes: bool
) -> pd.DataFrame:
    """Cells hold their labels, unless `codes` is set. Declared missing values are missing."""
    parsed = _parse_apart(data, name, kind, encoding)
    names = unique_names([column["name"] for column in parsed["columns"]])
    cells, questions, value_labels = {}, {}, {}
    with library_errors(name, f"a file from {kind}"):
        for label, column in zip(names, parsed["columns"], strict=True):
            labels = {} if codes else _distinct(dict(column["labels"]))
            cells[label] = [labels.get(value, _cell(value)) for value in column["values"]]
            questions[label] = column["question"] or ""
            if numbered := {v: k for k, v in labels.items() if isinstance(k, int | float)}:
                value_labels[label] = numbered
        table = pd.DataFrame(cells, dtype=object)
    table.index += 1
    details = {"encoding": parsed["encoding"].lower()} if parsed["encoding"] else {}
    return with_origin(
        table, Origin(name, kind, details, layout_of(names), questions, value_labels)
    )


def _parse_apart(data: bytes, name: str, kind: str, encoding: str | None) -> Any:
    with library_errors(name, f"a file from {kind}"):
        worker = subprocess.run(
            [
                sys.executable,
                "-P",
                "-m",
                f"{__package__}.readstat_worker",
                name,
                kind,
                encoding or "",
            ],
            input=data,
            capture_output=True,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            timeout=60 + len(data) / 100_000,  # far beyond a sound file's time
            check=True,
        )
        parsed = json.loads(worker.stdout)
    if "refusal" in parsed:
        raise InputError(parsed["refusal"])
    return parsed


def _distinct(labels: Mapping[Any, str]) -> dict[Any, str]:
    """A label that several codes share gets its code, so that they stay apart."""
    times = Counter(label.strip().casefold() for label in labels.values())
    return {
        code: label if times[label.strip().casefold()] == 1 else f"{text_of(code)} - {label}"
        for code, label in labels.items()
        if label.strip()
    }


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return None if math.isnan(value) else int(value) if value.is_integer() else value
    return None if value == "" else value
