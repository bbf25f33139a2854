"""Results go to standard output, and everything else to standard error."""

import json
import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

if TYPE_CHECKING:
    import pandas as pd

    from empathic.reports.page import Section, Table

_MOST_ROWS = 50


def _inert(text: str) -> Text:
    """Users' text, with neither markup nor a terminal's control codes taking effect."""
    return Text(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text))


def say(message: str, style: str = "") -> None:
    Console(stderr=True).print(_inert(message), style=style, soft_wrap=True)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def print_sections(lead: str, sections: Sequence["Section"]) -> None:
    from empathic.reports.page import Table

    console = Console(width=None if sys.stdout.isatty() else 120)
    console.print(_inert(lead))
    for section in sections:
        console.print()
        console.print(_inert(section.heading), style="bold")
        for part in section.content:
            if isinstance(part, str):
                console.print(_inert(part))
            elif isinstance(part, Table):
                console.print(_drawn(part))


def print_rows(table: "pd.DataFrame", shown: Sequence[str]) -> None:
    """A look at some of a result's columns, for a terminal."""
    import pandas as pd

    from empathic.reports.format import shortened
    from empathic.reports.page import Table

    def cell(value: Any) -> str:
        text = "" if pd.isna(value) else f"{value:.2f}" if isinstance(value, float) else str(value)
        return shortened(text)

    part = table[list(shown)].head(_MOST_ROWS)
    columns = {name: list(map(cell, part[name].tolist())) for name in shown}
    for name in [name for name in shown if f"{name}_low" in columns]:
        ends = zip(
            columns[name], columns.pop(f"{name}_low"), columns.pop(f"{name}_high"), strict=True
        )
        columns[name] = [value and f"{value} [{low}, {high}]" for value, low, high in ends]
    prose = [i for i, name in enumerate(columns) if not pd.api.types.is_numeric_dtype(part[name])]
    header = [name.replace("_", " ") for name in columns]
    Console().print(_drawn(Table(header, list(zip(*columns.values(), strict=True)), prose)))
    if part.shape != table.shape:
        say(
            f"Shown: {len(part):,} of {len(table):,} rows, {part.shape[1]} of {table.shape[1]} "
            "columns. Pass --out FILE for all of them."
        )


def _drawn(table: "Table") -> RichTable:
    drawn = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(table.header):
        words = place in table.prose
        # A header breaks between words before it widens a column of numbers.
        widest = max(map(len, [*name.split(), *(row[place] for row in table.rows), ""]))
        justify: Any = "left" if words else "right"
        drawn.add_column(
            _inert(name), justify=justify, overflow="fold", max_width=None if words else widest
        )
    for row in table.rows:
        drawn.add_row(*map(_inert, row))
    return drawn
