"""Features of a text, and of its writer's demographics."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from empathic._types import Arrays, Floats
from empathic.encoders.embedded import Embedded
from empathic.essays.demographics import Attribute, encode_all
from empathic.stats.projection import (
    Projection,
    principal_components,
    sample,
    standardizer,
    unit_length,
)
from empathic.stats.rating_model import Block

_COMPONENTS = 256
_MAPS = ("standard", "text", "style")


@dataclass(frozen=True)
class TextFeatures:
    maps: Mapping[str, Projection]
    attributes: Mapping[str, Attribute]

    @classmethod
    def fit(cls, texts: Embedded, demographics: pd.DataFrame) -> "TextFeatures":
        used = sample(texts.used())
        standard = standardizer(texts.vectors[used])
        text = principal_components(unit_length(standard(texts.vectors[used])), _COMPONENTS)
        maps = dict(zip(_MAPS, (standard, text, standardizer(texts.style[used])), strict=True))
        return cls(maps, {name: Attribute.fit(demographics[name]) for name in demographics.columns})

    def __call__(self, texts: Embedded, demographics: pd.DataFrame) -> tuple[Floats, list[Block]]:
        """A column of ones and then the blocks, and what those are."""
        direction = unit_length(self.maps["standard"](texts.vectors[texts.index]))
        text = self.maps["text"](direction)
        # Clipped, so that a text ten times the usual length isn't scored off the scale.
        style = np.clip(self.maps["style"](texts.style[texts.index]), -1.5, 1.5)
        blocks = {
            Block("text", text.shape[1], "rating"): text,
            Block("style", style.shape[1], "rating"): style,
        }
        if self.attributes:
            encoded = encode_all(self.attributes, demographics) / np.sqrt(len(self.attributes))
            blocks[Block("demographics", encoded.shape[1], "person")] = encoded
        return np.hstack([np.ones((len(text), 1)), *blocks.values()]), list(blocks)

    def to_saved(self) -> tuple[dict[str, Any], Arrays]:
        arrays = {k: v for name, m in self.maps.items() for k, v in m.to_saved(name).items()}
        return {"attributes": {name: asdict(a) for name, a in self.attributes.items()}}, arrays

    @classmethod
    def from_saved(cls, settings: Mapping[str, Any], arrays: Arrays) -> "TextFeatures":
        maps = {name: Projection.from_saved(name, arrays) for name in _MAPS}
        return cls(maps, {name: Attribute(**a) for name, a in settings["attributes"].items()})
