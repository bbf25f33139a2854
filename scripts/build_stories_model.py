"""Rebuild the built-in story model from all of EFP: python scripts/build_stories_model.py"""

from dataclasses import replace

import pandas as pd

from empathic import StoryModel, read_table
from empathic.store.datasets import DATASETS, fetch
from empathic.store.directory import Directory
from empathic.store.folder import BUILTIN
from empathic.stories.card import held_out_figures
from empathic.stories.fitted import training_pairs
from empathic.stories.table import read_training


def main() -> None:
    table = pd.concat(map(read_table, fetch("efp")), ignore_index=True)
    model = StoryModel(scale="0-100", validate=False).fit(table)
    fitted = model._fitted

    rated, _ = read_training(table, model._layout(), fitted.scale)
    pairs, _, _ = training_pairs(rated, model._new_encoder())
    facts = {
        "provenance": {"source": DATASETS["efp"].source, "terms": DATASETS["efp"].terms},
        "held_out": held_out_figures(pairs, rated["y"].to_numpy(), folds=5, repeats=10),
    }
    # EFP's readers are left out of what ships. Its stories keep their effects.
    personal = replace(fitted.personal, ratings=fitted.personal.ratings.without_persons())
    model._fitted = replace(
        fitted, personal=personal, readers=Directory(), facts={**fitted.facts, **facts}
    )
    model.save(BUILTIN / "stories")


if __name__ == "__main__":
    main()
