"""The user's word on which column is which, and on what marks a missing answer."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from empathic._errors import InputError, require_choice
from empathic.tables.cells import person_ids, texts
from empathic.tables.roles import Roles, find_roles

_PEOPLE = ("reader", "person")


@dataclass(frozen=True)
class Layout:
    known_roles: Sequence[str]
    columns: Mapping[str, str] | None = None
    missing: Collection[str] = ()

    def __post_init__(self) -> None:
        for role in self.columns or {}:
            require_choice("A column's role", role, self.known_roles)
        if isinstance(self.missing, str):
            raise InputError(f"missing takes a list of cells, such as [{self.missing!r}].")

    def roles(
        self,
        table: pd.DataFrame,
        required: Sequence[str],
        optional: Sequence[str] = (),
        *,
        strict: bool = True,
    ) -> Roles:
        optional = [role for role in optional if role not in required]
        return find_roles(table, required, optional, self.columns, strict=strict)

    def texts(self, table: pd.DataFrame, roles: Roles, names: Sequence[str]) -> pd.DataFrame:
        """A column of clean text for each of `names`, by position, with "" for what is missing."""
        readers = {name: person_ids if name in _PEOPLE else texts for name in names}
        columns = {n: read(table, roles.get(n, ()), self.missing) for n, read in readers.items()}
        return pd.DataFrame(columns, dtype=object)

    def with_targets(
        self, table: pd.DataFrame, y: ArrayLike, roles: Sequence[str]
    ) -> tuple[pd.DataFrame, "Layout"]:
        """The table with scikit-learn's `y` as further columns, which play `roles`."""
        values = np.asarray(y, dtype=object)
        values = values[:, None] if values.ndim == 1 else values
        if values.shape != (len(table), len(roles)):
            raise InputError(
                f"y must have {len(table)} rows, as X has, and a column for {' and '.join(roles)}; "
                f"got the shape {np.shape(y)}."
            )
        chosen = {role: f"y ({role})" for role in roles}
        table = table.assign(**dict(zip(chosen.values(), values.T, strict=True)))
        return table, replace(self, columns={**(self.columns or {}), **chosen})
