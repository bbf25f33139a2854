"""Features of a reader's story, of the story they read, and of the two together."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from empathic._types import Arrays, Floats
from empathic.encoders.embedded import Embedded
from empathic.stats.projection import (
    Projection,
    principal_components,
    sample,
    standardizer,
    unit_length,
)
from empathic.stats.rating_model import Block

# Chosen on EFP's training and validation splits; docs/results.md compares the alternatives.
_COMPONENTS = 64
_LEADING = 16  # a story's first components matter more, so they get a variance of their own
_CROSSED = 8
_PRODUCT_COMPONENTS = 96
_CHUNK = 4096


@dataclass(frozen=True)
class PairFeatures:
    maps: Mapping[str, Projection]

    @classmethod
    def fit(cls, readers: Embedded, stories: Embedded) -> "PairFeatures":
        maps: dict[str, Projection] = {}
        rows, directions = sample(np.arange(len(readers.index))), []
        for side, texts in (("reader", readers), ("story", stories)):
            used = sample(texts.used())
            standardize = maps[f"{side}_standard"] = standardizer(texts.vectors[used])
            maps[side] = principal_components(
                unit_length(standardize(texts.vectors[used])), _COMPONENTS
            )
            maps[f"{side}_length"] = standardizer(texts.style[used, :1])
            maps[f"{side}_style"] = standardizer(texts.style[used, 1:])
            directions.append(unit_length(standardize(texts.vectors[texts.index[rows]])))
        product = directions[0] * directions[1]
        maps["product"] = principal_components(product, _PRODUCT_COMPONENTS)
        maps["similarity"] = standardizer(product.sum(axis=1, keepdims=True))
        return cls(maps)

    def __call__(self, readers: Embedded, stories: Embedded) -> tuple[Floats, list[Block]]:
        """A column of ones and then the blocks, and what those are."""
        total = len(readers.index)
        for start in range(0, total, _CHUNK):
            rows = np.arange(start, min(start + _CHUNK, total))
            blocks = self._blocks(readers.take(rows), stories.take(rows))
            if not start:
                features = np.ones((total, 1 + sum(block.width for block in blocks)))
            features[rows, 1:] = np.hstack(list(blocks.values()))
        return features, list(blocks)

    def _blocks(self, readers: Embedded, stories: Embedded) -> dict[Block, Floats]:
        reader_direction, reader, reader_length, reader_style = self._side("reader", readers)
        story_direction, story, story_length, story_style = self._side("story", stories)
        product = reader_direction * story_direction
        crossed = reader[:, :_CROSSED, None] * story[:, None, :_CROSSED]
        has_reader = (readers.index >= 0)[:, None]
        of_person = {"reader": reader, "reader_length": reader_length, "reader_style": reader_style}
        of_item = {
            "story_leading": story[:, :_LEADING],
            "story_rest": story[:, _LEADING:],
            "story_length": story_length,
            "story_style": story_style,
        }
        of_rating = {
            "crossed": crossed.reshape(len(crossed), -1),
            "product": self.maps["product"](product) * has_reader,
            "similarity": self.maps["similarity"](product.sum(axis=1, keepdims=True)) * has_reader,
        }
        return {
            **{Block(name, x.shape[1], "person"): x for name, x in of_person.items()},
            **{Block(name, x.shape[1], "item"): x for name, x in of_item.items()},
            **{Block(name, x.shape[1], "rating"): x for name, x in of_rating.items()},
        }

    def _side(self, side: str, texts: Embedded) -> list[Floats]:
        """Each row's direction, components, length and style. A missing text is the average."""
        distinct, rows = np.unique(texts.index, return_inverse=True)
        direction = unit_length(self.maps[f"{side}_standard"](texts.vectors[distinct]))
        parts = [
            direction,
            self.maps[side](direction),
            # Clipped, so that a text ten times the usual length isn't rated off the scale.
            np.clip(self.maps[f"{side}_length"](texts.style[distinct, :1]), -3, 3),
            np.clip(self.maps[f"{side}_style"](texts.style[distinct, 1:]), -1.5, 1.5),
        ]
        return [(part * (distinct >= 0)[:, None])[rows] for part in parts]

    def to_saved(self) -> tuple[dict[str, Any], Arrays]:
        arrays = {k: v for name, m in self.maps.items() for k, v in m.to_saved(name).items()}
        return {"maps": list(self.maps)}, arrays

    @classmethod
    def from_saved(cls, settings: Mapping[str, Any], arrays: Arrays) -> "PairFeatures":
        return cls({name: Projection.from_saved(name, arrays) for name in settings["maps"]})
