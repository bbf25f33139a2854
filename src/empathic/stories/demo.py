"""The demo: fictional stories, a fictional reader, and simulated ratings."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from empathic._errors import InputError
from empathic._files import atomic_file
from empathic.reports.page import Plot, Section, Table
from empathic.stats.bootstrap import Estimate
from empathic.stories.model import StoryModel
from empathic.tables.read import read_table
from empathic.tables.write import delimited_text

EXAMPLES = Path(__file__).parent / "examples"
LEAD = (
    "The built-in model ranks 30 stories for one reader. The stories and the reader are fictional "
    "and model-written, and every rating here is simulated."
)
_PILOT_READERS, _STORIES_EACH = 120, 5


@dataclass(frozen=True)
class Demo:
    stories: pd.DataFrame
    reader_story: str
    own: pd.DataFrame  # the reader's simulated ratings
    pilot: pd.DataFrame
    rankings: tuple[pd.DataFrame, ...]  # with no ratings, with the reader's own, with all

    @classmethod
    def run(cls, *, cache: bool = True) -> "Demo":
        model = StoryModel.load(cache=cache)
        stories = read_table(EXAMPLES / "stories.csv")
        reader_story, *others = read_table(EXAMPLES / "readers.csv")["reader_story"]
        own, pilot = _simulate(stories, reader_story, others)
        # Not `rank`, since the sections say in their own words what it would print three times.
        rankings = tuple(
            model._rank(stories, reader_story, history, reader="example", scale=None)[0]
            for history in (None, own, pd.concat([own, pilot]))
        )
        return cls(stories, reader_story, own, pilot, rankings)

    def sections(self, *, full: bool) -> list[Section]:
        cold, personal, piloted = self.rankings
        given = ", ".join(map(str, self.own["rating"]))
        sections = [
            Section("The reader's own story", [self.reader_story]),
            Section(
                "1. From the text alone",
                [
                    f"Nobody has rated these stories, so expect only {_expected(cold)} of story "
                    "pairs to be in the right order, where 50% is chance. Ratings run from 0 to "
                    "100.",
                    _ends(cold),
                ],
            ),
            Section(
                f"2. After {len(self.own)} simulated ratings by this reader",
                [
                    f"The reader gave {given}. The mean prediction moves from "
                    f"{cold['predicted_rating'].mean():.0f} to "
                    f"{personal['predicted_rating'].mean():.0f}, and the 90% intervals narrow "
                    f"from {_width(cold):.0f} to {_width(personal):.0f} points, with no training. "
                    f"The order hardly improves ({_expected(personal)} of pairs): a reader's own "
                    "ratings tell their level, not which story moves them.",
                    _ends(personal),
                ],
            ),
            Section(
                "3. After a simulated pilot",
                [
                    f"{_PILOT_READERS} other readers rated {_STORIES_EACH} stories each. Now the "
                    f"order comes from ratings, and {_expected(piloted)} of pairs should be "
                    "right. This is the way to use the model: pilot, fit, then run.",
                    _ends(piloted),
                ],
            ),
        ]
        if full:
            sections.append(Section("Every story, before and after", [self._plot()]))
            texts = piloted[["rank", "title", "story"]].astype(str).to_numpy().tolist()
            sections.append(
                Section("The stories", [Table(["Rank", "Title", "Story"], texts, (1, 2))])
            )
        return sections

    def write_examples(self, folder: Path) -> list[str]:
        files = {
            "stories.csv": delimited_text(self.stories),
            "reader.txt": self.reader_story + "\n",
            "history.csv": delimited_text(self.own[["story_id", "rating", "source"]]),
            "pilot.csv": delimited_text(self.pilot),
        }
        for name, text in files.items():
            if (folder / name).is_file() and (folder / name).read_bytes() != text.encode():
                raise InputError(f"{folder / name} exists, and would be lost. Choose a new folder.")
        for name, text in files.items():
            with atomic_file(folder / name) as draft:
                draft.write_bytes(text.encode())
        return list(files)

    def _plot(self) -> Plot:
        from empathic.reports.plots import intervals_plot

        columns = ["title", "predicted_rating", "predicted_rating_low", "predicted_rating_high"]
        panels = {
            title: {name: Estimate(*ends) for name, *ends in ranking[columns].to_numpy()}
            for title, ranking in (
                ("From the text alone", self.rankings[0]),
                ("With all the ratings", self.rankings[-1]),
            )
        }
        return intervals_plot(
            panels, "Predicted rating, with 90% interval", "Each story's predicted rating"
        )


def _simulate(
    stories: pd.DataFrame, reader_story: str, others: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Ratings with about the spreads of real ones. A story's appeal is drawn at random."""
    random = np.random.default_rng(0)
    appeal = random.normal(0, 8, len(stories))

    def rate(reader: str, text: str, level: float, chosen: int) -> dict[str, object]:
        rating = np.clip(round(level + appeal[chosen] + random.normal(0, 19)), 0, 100)
        story = {name: stories[name].iloc[chosen] for name in ("story_id", "story")}
        return {
            "reader": reader,
            "reader_story": text,
            **story,
            "rating": rating,
            "source": "simulated",
        }

    own = [
        rate("example", reader_story, 80, n) for n in random.choice(len(stories), 4, replace=False)
    ]
    levels = random.normal(56, 20, _PILOT_READERS)
    # Dealt from whole shuffles, so that each story is rated equally often.
    rounds = _PILOT_READERS * _STORIES_EACH // len(stories)
    hands = np.concatenate([random.permutation(len(stories)) for _ in range(rounds)])
    pilot = [
        rate(f"simulated-{number + 1}", others[number % len(others)], levels[number], chosen)
        for number, hand in enumerate(hands.reshape(-1, _STORIES_EACH))
        for chosen in hand
    ]
    return pd.DataFrame(own), pd.DataFrame(pilot)


def _expected(ranking: pd.DataFrame) -> str:
    return f"{ranking.attrs['expected_pair_accuracy']:.0%}"


def _width(ranking: pd.DataFrame) -> float:
    return float((ranking["predicted_rating_high"] - ranking["predicted_rating_low"]).mean())


def _ends(ranking: pd.DataFrame) -> Table:
    rows = [
        [
            str(row["rank"]),
            row["title"],
            f"{row['predicted_rating']:.0f}",
            f"{row['predicted_rating_low']:.0f} to {row['predicted_rating_high']:.0f}",
            str(row["story_ratings"]),
        ]
        for _, row in ranking.iterrows()
    ]
    header = ["Rank", "Story", "Predicted", "90% interval", "Ratings"]
    return Table(header, [*rows[:3], ["", "...", "", "", ""], *rows[-2:]], prose=(1,))
