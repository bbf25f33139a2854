"""Demographics as features. A missing value and one never met both count as the average."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from empathic._types import Floats
from empathic.store.directory import new_salt, salted_hash

_MOST_CATEGORIES = 30


@dataclass(frozen=True)
class Attribute:
    """A quantity, or categories. These are hashed, since "Other" answers are people's own words."""

    centre: Sequence[float]
    spread: float
    salt: str = ""
    categories: Sequence[str] = ()

    @classmethod
    def fit(cls, values: "pd.Series[Any]") -> "Attribute":
        if pd.api.types.is_float_dtype(values):
            known = values.dropna()
            return cls(
                [float(known.mean()) if len(known) else 0.0],
                float(known.std(ddof=0)) if known.nunique() > 1 else 1.0,
            )
        salt = new_salt().hex()
        counts = Counter(_hashes(values[values != ""], salt)).most_common(_MOST_CATEGORIES)
        total = sum(n for _, n in counts)
        return cls([n / total for _, n in counts], 1.0, salt, [label for label, _ in counts])

    def encode(self, values: "pd.Series[Any]") -> Floats:
        """Centred features, and NaN in the rows whose value says nothing."""
        if not self.salt:
            standard: Floats = (values.to_numpy(float)[:, None] - self.centre) / self.spread
            return np.clip(standard, -4, 4)
        members = np.array(_hashes(values, self.salt))[:, None] == np.array(self.categories, str)
        return np.where(members.any(axis=1, keepdims=True), members - np.array(self.centre), np.nan)


def encode_all(attributes: Mapping[str, Attribute], rows: pd.DataFrame) -> Floats:
    return np.nan_to_num(np.hstack([a.encode(rows[name]) for name, a in attributes.items()]))


def unknown_notes(attributes: Mapping[str, Attribute], rows: pd.DataFrame) -> list[list[str]]:
    """For each attribute, a note for each row."""
    return [
        [
            f"{name} is missing or new to the model" if np.isnan(features).all() else ""
            for features in attribute.encode(rows[name])
        ]
        for name, attribute in attributes.items()
    ]


def _hashes(labels: "pd.Series[Any]", salt: str) -> list[str]:
    return [salted_hash(label.casefold(), bytes.fromhex(salt)).hex() for label in labels]
