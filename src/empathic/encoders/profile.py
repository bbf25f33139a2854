"""What a model's training texts were like, so that a text unlike them gets a note."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from empathic._types import Arrays, Floats
from empathic.encoders.language import foreign_language, language_name, languages_of
from empathic.stats.novelty import Novelty


@dataclass(frozen=True)
class TextProfile:
    languages: tuple[str, ...]
    shortest: float  # in characters, since some scripts have no spaces between words
    novelty: Novelty | None

    @classmethod
    def fit(cls, texts: Sequence[str], vectors: Floats) -> "TextProfile":
        shortest = np.quantile([len(text) for text in texts], 0.05) / 2
        return cls(languages_of(texts), float(shortest), Novelty.fit(vectors))

    def doubts(self, texts: Sequence[str], vectors: Floats) -> list[str]:
        """For each text, what completes "The text is ...", or "" where there is no doubt."""
        far = self.novelty.each_is_far(vectors) if self.novelty else np.zeros(len(texts), bool)
        return [self._doubt(text, is_far) for text, is_far in zip(texts, far, strict=True)]

    def group_is_far(self, vectors: Floats) -> bool:
        return self.novelty is not None and self.novelty.group_is_far(vectors)

    def _doubt(self, text: str, is_far: bool) -> str:
        if code := foreign_language(text, self.languages):
            expected = " or ".join(map(language_name, self.languages))
            return f"not in the model's language ({expected}), and may be {language_name(code)}"
        if len(text) < self.shortest:
            return "very short, much shorter than the training texts"
        return "unlike the training texts" if is_far else ""

    def to_saved(self) -> tuple[dict[str, Any], Arrays]:
        settings = {"languages": self.languages, "shortest": self.shortest}
        return settings, self.novelty.to_saved() if self.novelty else {}

    @classmethod
    def from_saved(cls, settings: Mapping[str, Any], arrays: Arrays) -> "TextProfile":
        novelty = Novelty.from_saved(arrays) if arrays else None
        return cls(tuple(settings["languages"]), settings["shortest"], novelty)
