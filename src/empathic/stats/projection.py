"""Linear maps that standardise and reduce vectors."""

from dataclasses import dataclass

import numpy as np

from empathic._types import Arrays, Floats, Ints


@dataclass(frozen=True)
class Projection:
    """`(x - centre) @ matrix`, or with a vector for `matrix`, a scaling of each column."""

    centre: Floats
    matrix: Floats

    def __call__(self, x: Floats) -> Floats:
        # Double precision, so that a row's result does not depend on how many rows there are.
        centred = np.asarray(x, dtype=float) - self.centre
        return np.asarray(centred * self.matrix if self.matrix.ndim == 1 else centred @ self.matrix)

    def to_saved(self, name: str) -> Arrays:
        return {f"{name}.centre": self.centre, f"{name}.matrix": self.matrix}

    @classmethod
    def from_saved(cls, name: str, arrays: Arrays) -> "Projection":
        return cls(arrays[f"{name}.centre"], arrays[f"{name}.matrix"])


def standardizer(x: Floats) -> Projection:
    """Gives every varying column the same spread, and rows a mean squared length of 1."""
    spread = x.std(axis=0, dtype=float)
    varies = spread > 1e-7
    scale = np.divide(1, spread * np.sqrt(varies.sum()), where=varies, out=np.zeros_like(spread))
    return _stored(x.mean(axis=0, dtype=float), scale)


def principal_components(x: Floats, most: int) -> Projection:
    """The leading components, scaled together so that rows have a mean squared length of 1."""
    centre = x.mean(axis=0, dtype=float)
    variances, directions = leading_directions(x - centre, most)
    return _stored(centre, directions / np.sqrt(max(variances.sum(), 1e-12)))


def leading_directions(centred: Floats, most: int) -> tuple[Floats, Floats]:
    """Variances, largest first, and unit directions as columns. Those of no variance are zero."""
    rows, width = centred.shape
    few = rows < width  # then the smaller eigenproblem is over the rows
    gram = centred @ centred.T if few else centred.T @ centred
    values, vectors = np.linalg.eigh(gram)
    values, vectors = values[::-1][:most], vectors[:, ::-1][:, :most]
    real = values > 1e-9 * max(values[0], 1e-3)
    if few:
        vectors = centred.T @ vectors / np.sqrt(np.where(real, values, 1))
    return values * real / rows, vectors * real


def unit_length(x: Floats) -> Floats:
    return np.asarray(x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-12))


def _stored(centre: Floats, matrix: Floats) -> Projection:
    # Rounded as a saved model holds them, so that saving changes no prediction.
    return Projection(centre.astype(np.float32), matrix.astype(np.float32))


def sample(numbers: Ints, most: int = 10_000) -> Ints:
    """Enough rows to find the components."""
    if len(numbers) <= most:
        return numbers
    return np.random.default_rng(0).choice(numbers, most, replace=False)
