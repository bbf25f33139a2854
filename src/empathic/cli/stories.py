"""`empathic stories`"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import empathic
from empathic._errors import InputError
from empathic.cli.options import (
    Findings,
    HistoryOption,
    ModelOption,
    NoCache,
    Output,
    Reading,
    ScaleOption,
    with_groups,
)
from empathic.cli.printing import print_sections, say

if TYPE_CHECKING:
    import pandas as pd

app = Typer(help="Predict and rank stories for one reader.", no_args_is_help=True)

Rated = Annotated[Path, Argument(metavar="TABLE", help="Columns: reader_story, story, rating.")]
_RESULTS = ("predicted_rating", "predicted_rating_low", "predicted_rating_high", "note")


@dataclass(frozen=True)
class Training:
    method: Annotated[str, Option(metavar="NAME", help="The kind of model.")] = "personal"
    scale: ScaleOption = None
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="A hub name or a folder.  [default: RoBERTa-base]")
    ] = None
    precision: Annotated[
        str, Option(metavar="auto|int8|fp32", help="The encoder's arithmetic.")
    ] = "auto"
    freeze_encoder: Annotated[
        bool, Option("--freeze-encoder", help="Don't train the encoder; `personal` never does.")
    ] = False
    no_cache: NoCache = False

    def model(self, reading: Reading) -> "empathic.StoryModel":
        return empathic.StoryModel(
            method=self.method,
            scale=self.scale,
            precision=self.precision,
            cache=not self.no_cache,
            **reading.params(self.encoder),
        )


@dataclass(frozen=True)
class Using:
    model: ModelOption = None
    history: HistoryOption = None
    scale: ScaleOption = None
    encoder: Annotated[
        str | None, Option(metavar="FOLDER", help="Where the model's own encoder is, if it moved.")
    ] = None
    no_cache: NoCache = False

    def load(self, reading: Reading) -> "empathic.StoryModel":
        params = reading.params(self.encoder)
        return empathic.StoryModel.load(self.model, cache=not self.no_cache, **params)


@app.command()
@with_groups
def fit(
    table: Rated,
    out: Annotated[Path, Option(metavar="MODEL", help="The folder to save the model in.")],
    training: Training,
    reading: Reading,
) -> None:
    """Fit a model to readers' ratings of stories, and save it with its card."""
    from empathic.store.folder import CARD, check_destination
    from empathic.stories.card import describe_data, figures_section

    check_destination(out)
    model = training.model(reading).fit(reading.table(table))
    model.save(out)
    print_sections(f"Fitted to {describe_data(model._fitted)}.", [figures_section(model._fitted)])
    say(f"Saved the model to {out}. Its card is {out / CARD}.")


@app.command()
@with_groups
def predict(
    table: Annotated[Path, Argument(metavar="TABLE", help="Columns: reader_story, story.")],
    using: Using,
    output: Output,
    reading: Reading,
) -> None:
    """Predict each reader's rating of each story, with a 90% interval."""
    output.check(table, using.history)
    rows, history = reading.table(table), reading.side_table(using.history)
    result = using.load(reading).predict_table(rows, history=history, scale=using.scale)
    output.emit(result, [_story_column(rows, reading), *_RESULTS])


@app.command()
@with_groups
def rank(
    pool: Annotated[Path, Argument(metavar="POOL", help="A table with a story column.")],
    using: Using,
    output: Output,
    reading: Reading,
    reader_story: Annotated[
        str | None, Option(metavar="TEXT", help="The reader's own story.")
    ] = None,
    reader_story_file: Annotated[
        Path | None, Option(metavar="FILE", help="A text file with it, in place of --reader-story.")
    ] = None,
    reader: Annotated[
        str | None, Option(metavar="ID", help="The reader's id in the model's data or the history.")
    ] = None,
) -> None:
    """Order stories from the one that a reader should feel most for to the least."""
    from empathic.tables.read import read_text

    if (reader_story is None) == (reader_story_file is None):
        raise InputError(
            "Give the reader's story with either --reader-story or --reader-story-file."
        )
    if reader_story and len(reader_story.split()) == 1 and reader_story.endswith(".txt"):
        raise InputError(
            "--reader-story takes the story itself. For a file, use --reader-story-file."
        )
    output.check(pool, using.history, reader_story_file)
    text = read_text(reader_story_file, reading.encoding) if reader_story_file else reader_story
    stories, history = reading.table(pool), reading.side_table(using.history)
    model = using.load(reading)
    result = model.rank(stories, text or "", history=history, reader=reader, scale=using.scale)
    output.emit(result, ["rank", _story_column(stories, reading), *_RESULTS])


@app.command()
@with_groups
def evaluate(
    table: Rated,
    findings: Findings,
    training: Training,
    reading: Reading,
    test: Annotated[
        Path | None, Option(metavar="TABLE", help="Test on this table, in place of folds.")
    ] = None,
    split: Annotated[
        str | None,
        Option(metavar="person|story|both|random", help="What to hold out.  [default: person]"),
    ] = None,
    folds: Annotated[int, Option(metavar="N", min=2, help="The number of folds.")] = 5,
    repeats: Annotated[int, Option(metavar="N", min=1, help="How often to draw them.")] = 1,
    seed: Annotated[int, Option(metavar="N", min=0, help="For folds and resamples.")] = 0,
) -> None:
    """Measure the model on held-out ratings, beside the trivial baselines."""
    findings.check(table, test)
    result = empathic.evaluate_stories(
        reading.table(table),
        training.model(reading),
        test=reading.side_table(test),
        split=split,
        folds=folds,
        repeats=repeats,
        seed=seed,
    )
    findings.emit(result)


def _story_column(table: "pd.DataFrame", reading: Reading) -> str:
    from empathic.tables.roles import find_roles

    return find_roles(table, ["story"], chosen=reading.columns())["story"][0]
