"""Short names for array, path and argument types."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Arrays: TypeAlias = dict[str, NDArray[Any]]
FilePath: TypeAlias = str | PathLike[str]


def as_list(given: str | Sequence[str] | None) -> list[str]:
    """For an argument that takes one name or several."""
    return [given] if isinstance(given, str) else list(given or ())
