"""Everything that a fitted story model knows, and its saved form."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from empathic.encoders.embedded import Embedded
from empathic.encoders.encoder import Encoder
from empathic.encoders.profile import TextProfile
from empathic.encoders.recipe import Recipe
from empathic.stats.rating_model import RatingModel
from empathic.store.directory import Directory, Identity
from empathic.store.folder import Saved
from empathic.stories.features import PairFeatures
from empathic.stories.personal import Pairs, Personal
from empathic.tables.scale import Scale


@dataclass(frozen=True)
class Fitted:
    recipe: Recipe
    scale: Scale
    personal: Personal
    readers: Directory
    stories: Directory
    reader_profile: TextProfile
    story_profile: TextProfile
    facts: Mapping[str, Any]  # for the card: counts, provenance and held-out figures

    def to_saved(self) -> Saved:
        settings = {
            "method": "personal",
            "encoder": asdict(self.recipe),
            "scale": asdict(self.scale),
            "facts": self.facts,
        }
        return Saved.of(
            settings,
            {
                "features": self.personal.features,
                "ratings": self.personal.ratings,
                "readers": self.readers,
                "stories": self.stories,
                "reader_profile": self.reader_profile,
                "story_profile": self.story_profile,
            },
        )

    @classmethod
    def from_saved(cls, saved: Saved) -> "Fitted":
        return cls(
            Recipe.from_json(saved.settings["encoder"]),
            Scale(**saved.settings["scale"]),
            Personal(
                PairFeatures.from_saved(*saved.part("features")),
                RatingModel.from_saved(*saved.part("ratings")),
            ),
            Directory.from_saved(*saved.part("readers")),
            Directory.from_saved(*saved.part("stories")),
            TextProfile.from_saved(*saved.part("reader_profile")),
            TextProfile.from_saved(*saved.part("story_profile")),
            saved.settings["facts"],
        )

    def pairs(self, rows: pd.DataFrame, encoder: Encoder) -> Pairs:
        """Rows numbered as this model knows their readers and stories."""
        readers, stories = _identities(rows)
        return Pairs(
            *_embed(rows, encoder), self.readers.look_up(readers), self.stories.look_up(stories)
        )


def training_pairs(rows: pd.DataFrame, encoder: Encoder) -> tuple[Pairs, Directory, Directory]:
    (readers, person), (stories, item) = map(Directory.of, _identities(rows))
    return Pairs(*_embed(rows, encoder), person, item), readers, stories


def _identities(rows: pd.DataFrame) -> tuple[list[Identity], list[Identity]]:
    # A story is its text. Ids such as 1, 2, 3 recur in unrelated pools.
    readers = list(zip(rows["reader"], rows["reader_story"], strict=True))
    return readers, [("", text) for text in rows["story"]]


def _embed(rows: pd.DataFrame, encoder: Encoder) -> tuple[Embedded, Embedded]:
    return (
        Embedded.of(rows["reader_story"].tolist(), encoder),
        Embedded.of(rows["story"].tolist(), encoder),
    )
