"""Rating scales: given by the user, or inferred where that is safe."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from empathic._errors import InputError
from empathic._types import Bools, Floats

ScaleLike: TypeAlias = str | Sequence[float]


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    @classmethod
    def parse(cls, given: ScaleLike) -> "Scale":
        """From "1-7", "-3-3", "0 to 100" or a pair of numbers."""
        ends: Sequence[str | float] = given
        if isinstance(given, str):
            number = r"\s*([-+]?\d+(?:\.\d+)?)\s*"
            match = re.fullmatch(rf"{number}(?:-|–|to|\.\.|:){number}", given)
            ends = match.groups() if match else ()
        try:
            low, high = map(float, ends)
        except (TypeError, ValueError):
            low = high = math.nan
        if not -math.inf < low < high < math.inf:
            raise InputError(f"A scale runs from low to high, as in 1-7 or 0-100; got {given!r}.")
        return cls(low, high)

    @classmethod
    def parse_optional(cls, given: ScaleLike | None) -> "Scale | None":
        return None if given is None else cls.parse(given)

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"

    @property
    def span(self) -> float:
        return self.high - self.low

    def assumed(self) -> "AssumedScale":
        return AssumedScale(self.low, self.high)

    def excludes(self, values: Floats) -> Bools:
        return (values < self.low) | (values > self.high)

    def to_unit(self, values: Floats) -> Floats:
        return (values - self.low) / self.span

    def from_unit(self, values: Floats) -> Floats:
        return self.low + self.span * np.clip(values, 0, 1)


class AssumedScale(Scale):
    """A model's scale, applied to further ratings whose own scale the user has not stated."""


_COMMON = (Scale(1, 5), Scale(1, 7), Scale(0, 10), Scale(0, 100))
_RARER = (Scale(0, 1), Scale(1, 4), Scale(0, 4), Scale(0, 6), Scale(1, 9), Scale(1, 10))
_BIPOLAR = (Scale(-end, end) for end in (1, 2, 3, 4, 5, 10, 50, 100))
_KNOWN = sorted((*_COMMON, *_RARER, *_BIPOLAR), key=lambda scale: (scale.span, -scale.low))


def infer_scale(values: Floats) -> Scale:
    """The narrowest usual scale that holds the values, or else their own range."""
    low, high = math.floor(values.min()), math.ceil(values.max())
    fitting = (
        s
        for s in _KNOWN
        if not s.excludes(values).any() and high > s.low + s.span / 4 and (s.low >= 0 or low < 0)
    )
    return next(fitting, Scale(low, max(high, low + 1)))


def likely_codes(values: Floats) -> Bools:
    """Values that look like codes for "no answer" or like typing errors, not like ratings."""
    levels = np.unique(values)
    whole = bool(np.all(levels == np.round(levels)))
    negative = values < 0
    if negative.any() and levels[-1] > 0 and np.all(values[negative] % 1 == 0):
        # A scale that runs below zero is roughly symmetric, and passes through zero.
        lopsided = not 0.5 < -levels[0] / levels[-1] < 2
        few = len(levels[levels < 0]) <= 3
        if few and (lopsided or (whole and 0 not in levels) or len(levels) > 15):
            return negative
    for sign in (1, -1):
        if (limit := _last_before_codes(np.sort(sign * levels))) is not None:
            return np.asarray(sign * values > limit)
    for scale in _COMMON:  # a stray value or two beside ratings that reach a usual scale's top
        outside = scale.excludes(values)
        if scale.high in levels and 0 < outside.mean() <= 0.02:
            return outside
    return np.zeros(len(values), dtype=bool)


def _last_before_codes(levels: Floats) -> float | None:
    """The level after which only a few follow: far off, or the usual 8 and 9 beyond a gap."""
    if len(levels) < 3:
        return None
    gap = int(np.argmax(np.diff(levels)))
    rest, beyond = levels[: gap + 1], levels[gap + 1 :]
    distance = float(beyond[0] - rest[-1])
    far = distance > 2 * max(float(np.ptp(rest)), 3) and len(beyond) <= min(4, len(rest))
    usual = distance >= 2 and beyond[-1] == 9 and beyond[0] >= 7 and len(rest) > len(beyond)
    return float(rest[-1]) if len(rest) > 1 and (far or usual) else None
