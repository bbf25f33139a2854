"""Options that several commands share, declared once as groups."""

import dataclasses
import functools
import inspect
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from empathic._errors import InputError, count
from empathic.cli.printing import print_json, print_rows, print_sections, say

if TYPE_CHECKING:
    import pandas as pd

    from empathic.reports.evaluation import Evaluation

ModelOption = Annotated[
    Path | None,
    Option(metavar="FOLDER", help="A model saved by `fit`.  [default: the built-in one]"),
]
HistoryOption = Annotated[
    Path | None, Option(metavar="TABLE", help="Further ratings to take in, with no training.")
]
ScaleOption = Annotated[
    str | None, Option(metavar="LOW-HIGH", help="The ratings' scale, such as 1-7 or 0-100.")
]
NoCache = Annotated[bool, Option("--no-cache", help="Neither read nor store the texts' vectors.")]


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter as options, and gather them again."""
    groups, parameters = {}, []
    for name, parameter in inspect.signature(command).parameters.items():
        members = [parameter]
        if dataclasses.is_dataclass(group := parameter.annotation) and isinstance(group, type):
            groups[name], members = group, list(inspect.signature(group).parameters.values())
        parameters += [member.replace(kind=inspect.Parameter.KEYWORD_ONLY) for member in members]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{f.name: values.pop(f.name) for f in dataclasses.fields(group)})
        command(**values)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


@dataclass(frozen=True)
class Reading:
    column: Annotated[
        list[str] | None,
        Option(metavar="ROLE=NAME", help="The column for a role; A+B joins texts. Repeatable."),
    ] = None
    missing: Annotated[
        list[str] | None, Option(metavar="CELL", help='A cell that means "no answer". Repeatable.')
    ] = None
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The files' encoding.  [default: detected]")
    ] = None
    separator: Annotated[
        str | None, Option(metavar="CHARACTER", help="What separates cells.  [default: detected]")
    ] = None

    def table(self, path: Path) -> "pd.DataFrame":
        from empathic.tables.read import read_table

        return read_table(path, encoding=self.encoding, separator=self.separator)

    def side_table(self, path: Path | None) -> "pd.DataFrame | None":
        return None if path is None else self.table(path)

    def columns(self) -> dict[str, str]:
        return assignments("--column", "ROLE=NAME", self.column)

    def params(self, encoder: str | None) -> dict[str, Any]:
        """A model's parameters. With no encoder named, the model keeps its own."""
        params = {"columns": self.columns(), "missing": self.missing or ()}
        return {**params, "encoder": encoder} if encoder else params


@dataclass(frozen=True)
class Output:
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write here, in the format of the extension.")
    ] = None
    raw: Annotated[
        bool, Option("--raw", help="In CSV and TSV, don't escape text that looks like a formula.")
    ] = False

    def check(self, *inputs: Path | None) -> None:
        """Refuse a bad destination before the slow work, not after it."""
        from empathic.tables.write import check_table_format

        if self.out:
            check_destination(self.out, inputs)
            check_table_format(self.out)

    def emit(self, table: "pd.DataFrame", shown: Sequence[str]) -> None:
        from empathic.tables.write import delimited_text, write_table

        if self.out:
            write_table(table, self.out, raw=self.raw)
            say(f"Wrote {count(len(table), 'row')} to {self.out}.")
        elif sys.stdout.isatty():
            print_rows(table, shown)
        else:
            sys.stdout.buffer.write(delimited_text(table, raw=self.raw).encode(errors="replace"))
            sys.stdout.flush()


@dataclass(frozen=True)
class Findings:
    json: Annotated[bool, Option("--json", help="Print every figure as JSON.")] = False
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a page with plots and methods.")
    ] = None

    def check(self, *inputs: Path | None) -> None:
        if self.report:
            check_report(self.report, inputs)

    def emit(self, result: "Evaluation") -> None:
        if self.json:
            print_json(result.to_dict())
        else:
            print_sections(result._lead(), result._sections(full=False))
        if self.report:
            result.write_report(self.report)
            say(f"Wrote the report to {self.report}.")


def assignments(option: str, form: str, given: Sequence[str] | None) -> dict[str, str]:
    pairs = {}
    for assignment in given or ():
        name, _, value = (part.strip() for part in assignment.partition("="))
        if not name or not value or name in pairs:
            raise InputError(f'{option} takes {form}, each name once; got "{assignment}".')
        pairs[name] = value
    return pairs


def check_destination(path: Path, inputs: Sequence[Path | None]) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if path.exists() and any(p and p.exists() and path.samefile(p) for p in inputs):
        raise InputError(
            f"{path} is an input of this command, and would be lost. Choose another name."
        )


def check_report(path: Path, inputs: Sequence[Path | None] = ()) -> None:
    check_destination(path, inputs)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: a report is a web page, so its name must end in .html.")
