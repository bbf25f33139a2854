"""`empathic essays`"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import empathic
from empathic._errors import InputError
from empathic.cli.groups import with_groups
from empathic.cli.options import Folding, ModelFolder, Training, Using
from empathic.cli.output import Findings, Output, check_report, save_fitted
from empathic.cli.printing import say
from empathic.cli.reading import Reading

app = Typer(help="Score the empathy and distress of a text's writer.", no_args_is_help=True)

Texts = Annotated[Path, Argument(metavar="TABLE", help="A table with a text column.")]
Rated = Annotated[Path, Argument(metavar="TABLE", help="Columns: text, and the targets.")]
Model = Annotated[
    str | None,
    Option(metavar="FOLDER|small", help="A saved model, or `small`.  [default: the built-in one]"),
]


@dataclass(frozen=True)
class Learning:
    target: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="What to predict. Repeatable.  [default: empathy, distress]"),
    ] = None
    demographic: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Use this beside the text. Repeatable.")
    ] = None

    def model(self, training: Training, reading: Reading) -> "empathic.EssayModel":
        params = training.params(reading)
        return empathic.EssayModel(
            targets=self.target, demographics=self.demographic or (), **params
        )


@app.command()
@with_groups
def score(
    table: Texts,
    using: Using,
    output: Output,
    reading: Reading,
    model: Model = None,
    history: Annotated[
        Path | None, Option(metavar="TABLE", help="The writers' earlier texts and ratings.")
    ] = None,
    per_person: Annotated[bool, Option("--per-person", help="One score for each person.")] = False,
    explain: Annotated[
        bool, Option("--explain", help="Add the sentences that raised and lowered each score.")
    ] = False,
    report: Annotated[
        Path | None,
        Option(metavar="FILE.html", help="With --explain, a page that highlights them."),
    ] = None,
) -> None:
    """Score each text, with 90% intervals and notes."""
    if per_person and (explain or report):
        raise InputError("--explain is about single texts. Run it apart from --per-person.")
    output.check(reading, table, history)
    if report:
        check_report(report, reading, [table, history])
    rows, earlier = reading.table(table), reading.side_table(history)
    kept = output.kept(rows)
    scorer = empathic.EssayModel.load(model, **using.params(reading))
    if per_person:
        result = scorer.predict_people(rows, history=earlier, scale=using.scale)
        dropped = set(rows.columns[[not keep for keep in kept]]) - {"person"}
        shown, kept = ["person", "texts"], [name not in dropped for name in result.columns]
    else:
        result = scorer.predict_table(
            rows, history=earlier, scale=using.scale, explain=explain, report=report
        )
        shown = [reading.column_for("text", rows)]
    added = [name for name in result.columns if name not in rows.columns]
    scores = [name for name in added if name.startswith("predicted_")]
    # With the sentences, a terminal has room for the first target only.
    sentences = [name for name in added if name.endswith("_most")][:2]
    shown = [*scores[:1], *sentences] if explain else [*shown, *scores]
    output.emit(result, [*shown, "note"], kept)
    if report:
        say(f"Wrote the report to {report}.")


@app.command()
@with_groups
def compare(
    table: Texts,
    by: Annotated[str, Option(metavar="COLUMN", help="The column with each row's condition.")],
    findings: Findings,
    using: Using,
    reading: Reading,
    model: Model = None,
    group: Annotated[
        list[str] | None, Option(metavar="LABEL", help="Give twice: A, then B.  [default: sorted]")
    ] = None,
) -> None:
    """Estimate the difference between two conditions. Self-ratings of some rows correct it."""
    findings.check(reading, table)
    rows, scorer = reading.table(table), empathic.EssayModel.load(model, **using.params(reading))
    findings.emit(empathic.compare_essays(rows, by, scorer, groups=group, scale=using.scale))


@app.command()
@with_groups
def fit(
    table: Rated, out: ModelFolder, learning: Learning, training: Training, reading: Reading
) -> None:
    """Fit a model to your own rated texts, and save it with its card."""
    from empathic.essays.card import describe_data
    from empathic.store.folder import check_destination

    check_destination(out, "essays")
    model = learning.model(training, reading).fit(reading.table(table))
    save_fitted(model, out, describe_data(model._fitted))


@app.command()
@with_groups
def evaluate(
    table: Rated,
    findings: Findings,
    learning: Learning,
    training: Training,
    folding: Folding,
    reading: Reading,
    split: Annotated[
        str | None,
        Option(metavar="person|stimulus|both|random", help="What to hold out.  [default: person]"),
    ] = None,
    writer_ratings: Annotated[
        bool, Option("--writer-ratings", help="Also use a test writer's ratings in training rows.")
    ] = False,
    by: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Error and bias by group. Repeatable.")
    ] = None,
) -> None:
    """Measure the model on held-out ratings, beside the trivial baselines."""
    findings.check(reading, table, folding.test)
    rows, model = reading.table(table), learning.model(training, reading)
    result = empathic.evaluate_essays(
        rows,
        model,
        split=split,
        writer_ratings=writer_ratings,
        by=by or (),
        **folding.options(reading),
    )
    findings.emit(result)
