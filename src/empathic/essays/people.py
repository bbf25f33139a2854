"""One score for each person: their mean rating over their texts."""

import numpy as np
import pandas as pd

from empathic._errors import count, warn
from empathic.essays.score import Scored, score_columns
from empathic.tables.results import with_results


def per_person(scored: Scored, about: pd.DataFrame) -> pd.DataFrame:
    """A row for each person, with those columns of `about` that never vary within a person."""
    person, present = scored.essays.rows["person"].to_numpy(), scored.essays.has_text
    named = person != ""
    if not named.all():
        warn(f"{count(int(np.sum(~named)), 'row')} without a person id counted for nobody.")
    rows = pd.DataFrame({"texts": present, "noted": np.array(scored.notes) != "", "rows": 1})
    counts = rows[named].groupby(person[named], sort=False).sum()

    results = counts[["texts"]]
    numbers, names = pd.factorize(person[present])
    for target, forecast in zip(scored.targets, scored.forecasts, strict=True):
        columns = score_columns(target, forecast.averaged(numbers))
        results = results.join(pd.DataFrame(columns, names))
    results = results.assign(note=[_note(*row) for row in counts.to_numpy().tolist()])

    constant = about[named].astype(str).groupby(person[named]).nunique().max() <= 1
    first_rows = ~pd.Index(person[named]).duplicated()
    people = about[named].loc[first_rows, constant.to_numpy()].reset_index(drop=True)
    people = with_results(people, {"person": list(counts.index)})
    people = people[["person", *people.columns[:-1]]]
    return with_results(people, {str(name): cells.to_numpy() for name, cells in results.items()})


def _note(texts: int, noted: int, rows: int) -> str:
    if not texts:
        return "no text"
    return f"{noted} of {count(rows, 'row')} had a note" if noted else ""
