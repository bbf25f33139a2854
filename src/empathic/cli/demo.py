"""`empathic demo`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from empathic.cli.options import NoCache
from empathic.cli.output import check_report
from empathic.cli.printing import print_sections, say
from empathic.cli.reading import Reading


def demo(
    report: Annotated[Path, Option(metavar="FILE.html", help="Where to write the report.")] = Path(
        "empathic-demo.html"
    ),
    examples: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Also write the example files, to try commands on."),
    ] = None,
    no_cache: NoCache = False,
) -> None:
    """Rank example stories for an example reader, and see what a few ratings change."""
    from empathic.reports.page import write_page
    from empathic.stories.demo import LEAD, Demo

    check_report(report, Reading())
    run = Demo.run(cache=not no_cache)
    if examples:
        say(f"Wrote {', '.join(run.write_examples(examples))} to {examples}.")
    print_sections(LEAD, run.sections(full=False))
    write_page(report, "Stories ranked for one reader", LEAD, run.sections(full=True))
    say(f"Wrote the report to {report}.")
