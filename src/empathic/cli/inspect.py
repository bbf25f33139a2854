"""`empathic inspect`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from empathic.cli.groups import with_groups
from empathic.cli.output import Output
from empathic.cli.printing import print_json, print_sections
from empathic.cli.reading import Reading


@with_groups
def inspect(
    table: Annotated[Path, Argument(metavar="TABLE", help="A file, a folder of .txt files, or -.")],
    output: Output,
    reading: Reading,
    json: Annotated[bool, Option("--json", help="Print the account as JSON.")] = False,
) -> None:
    """Show how a file is read. --out writes the table as read."""
    from empathic.reports.inspection import Inspection

    output.check(reading, table)
    rows = reading.table(table)
    inspection = Inspection(rows, reading.columns(), reading.missing or ())
    if output.out:
        output.emit(rows, list(rows.columns), output.kept(rows))
    if json:
        print_json(inspection.to_dict())
    else:
        print_sections(inspection.lead(), inspection.sections())
