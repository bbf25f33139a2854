"""Where the high class starts, for ratings between 0 and 1. The papers differ on the midpoint."""

from collections.abc import Callable

from empathic._types import Floats

# training ratings -> the level above which a rating is high, and that for a prediction
Cuts = Callable[[Floats], tuple[float, float]]


def above_midpoint(ratings: Floats) -> tuple[float, float]:
    """As in Chen et al. (2025)."""
    return 0.5, 0.5


def from_midpoint(ratings: Floats) -> tuple[float, float]:
    """As in Buechel et al. (2018).

    Ratings come in steps and predictions don't: on whole numbers from 1 to 7, a predicted 3.6 is
    nearer to the high 4 than to the low 3. So predictions are cut halfway across that step.
    """
    cut = 0.5 - 1e-9
    low, high = ratings[ratings <= cut], ratings[ratings > cut]
    return cut, float(low.max() + high.min()) / 2 if len(low) and len(high) else cut
