"""Tell when vectors lie far from those that a model was fitted to."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from empathic._types import Arrays, Bools, Floats
from empathic.stats.projection import Projection, leading_directions, standardizer

_FEWEST_VECTORS = 20
_MOST_VECTORS = 3000
_COMPONENTS = 32
_FALSE_ALARMS = 0.015


@dataclass(frozen=True)
class Novelty:
    """Scores a vector by the part of it that the usual directions of variation can't express."""

    standardize: Projection
    directions: Floats
    usual: Floats  # the mean, the standard deviation and the number of held-out scores

    @classmethod
    def fit(cls, vectors: Floats) -> "Novelty | None":
        if len(vectors) < _FEWEST_VECTORS:
            return None
        shuffled = vectors[np.random.default_rng(0).permutation(len(vectors))[:_MOST_VECTORS]]
        # What is usual comes from vectors that did not shape the directions, as new ones won't.
        shaping, held_out = np.split(shuffled, [len(shuffled) * 2 // 3])
        standardize = standardizer(shaping)
        most = min(_COMPONENTS, len(shaping) // 3, vectors.shape[1] // 2)
        directions = leading_directions(standardize(shaping), most)[1].astype(np.float32)
        scores = cls(standardize, directions, np.array([0.0, 1.0, 0.0])).z_scores(held_out)
        spread = max(scores.std(ddof=1), 1e-6)
        return cls(standardize, directions, np.array([scores.mean(), spread, len(scores)]))

    def z_scores(self, vectors: Floats) -> Floats:
        standard = self.standardize(vectors)
        rest = np.sum(standard**2, axis=1) - np.sum((standard @ self.directions) ** 2, axis=1)
        return np.asarray((np.log(np.maximum(rest, 1e-6)) - self.usual[0]) / self.usual[1])

    def each_is_far(self, vectors: Floats) -> Bools:
        return self.z_scores(vectors) > self._limit(1)

    def group_is_far(self, vectors: Floats) -> bool:
        """Texts on another subject may each pass, and still be clearly further out on average."""
        return bool(self.z_scores(vectors).mean() > max(0.75, self._limit(len(vectors))))

    def _limit(self, size: int) -> float:
        known = self.usual[2]
        return float(stdtrit(known - 1, 1 - _FALSE_ALARMS) * np.sqrt(1 / size + 1 / known))

    def to_saved(self) -> Arrays:
        own = {"directions": self.directions, "usual": self.usual}
        return self.standardize.to_saved("standardize") | own

    @classmethod
    def from_saved(cls, arrays: Arrays) -> "Novelty":
        standardize = Projection.from_saved("standardize", arrays)
        return cls(standardize, arrays["directions"], arrays["usual"])
