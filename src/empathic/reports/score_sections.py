"""Lay out an evaluation's scores, for a terminal or a report."""

from collections.abc import Sequence
from dataclasses import dataclass

from empathic.reports.format import UNDEFINED, estimate_text, metric_title, value_text
from empathic.reports.page import Plot, Section, Table
from empathic.stats.scoring import Group, Scores


@dataclass(frozen=True)
class Wording:
    """A task's own words for the engine's people and items, and its account of the run."""

    title: str
    person: str
    item: str
    protocol: str  # completes "Tested ..."
    methods: str

    def baseline_key(self, name: str) -> str:
        return name.replace("person", self.person).replace("item", self.item)

    def baseline_title(self, name: str) -> str:
        return {
            "overall_mean": "Overall mean",
            "person_mean": f"{self.person.capitalize()}'s mean",
            "item_mean": f"{self.item.capitalize()}'s mean",
            "no_text": "Model without text",
        }[name]


def score_sections(scores: Scores, words: Wording, *, plots: bool) -> list[Section]:
    by_person = f"Known ratings by the {words.person}"
    by_item = f"Known ratings of the {words.item}"
    overview: list[Plot] = []
    curves: list[Plot] = []
    if plots:
        from empathic.reports.plots import curves_plot, methods_plot  # Matplotlib loads slowly

        first = next(iter(scores.metrics))
        order = "pair_accuracy" if "pair_accuracy" in scores.metrics else "accuracy"
        methods = {words.baseline_title(name): m for name, m in scores.baselines.items()}
        overview = [methods_plot({"Model": scores.metrics} | methods, (first, "mse", order))]
        panels = [
            (by_person, first, scores.by_person_ratings),
            (by_item, "pair_accuracy", scores.by_item_ratings),
        ]
        panels = [panel for panel in panels if len(panel[2]) > 1]
        curves = [curves_plot(panels)] if panels else []
    known = {by_person: scores.by_person_ratings, by_item: scores.by_item_ratings}
    sections = [
        Section(
            "The model beside the baselines",
            [
                "Brackets hold 95% confidence intervals. MSE is on a scale from 0 to 1.",
                *overview,
                _main_table(scores, words),
            ],
        ),
        Section(
            "What the model adds",
            [
                "Paired differences, positive where the model is better. "
                "One whose interval includes 0 may be chance.",
                _gain_table(scores, words),
            ],
        ),
    ]
    if len(scores.by_person) > 1:
        sections.append(
            Section(f"Seen and new {words.person}s", [_seen_table(scores.by_person, words)])
        )
    if tables := [
        groups_table(label, groups) for label, groups in known.items() if len(groups) > 1
    ]:
        sections.append(Section("Accuracy against the number of known ratings", [*curves, *tables]))
    return sections


def fairness_section(column: str, groups: Sequence[Group]) -> Section:
    explanation = (
        "In points of the scale. Bias is the prediction minus the rating, so a positive one means "
        "that the group is scored too high. Small groups have wide and less reliable intervals."
    )
    return Section(f"Error and bias by {column}", [explanation, groups_table(column, groups)])


def groups_table(label: str, groups: Sequence[Group]) -> Table:
    names = list(groups[0].metrics)
    rows = [
        [g.label, f"{g.ratings:,}", *(estimate_text(name, g.metrics[name]) for name in names)]
        for g in groups
    ]
    return Table([label, "Tested", *map(metric_title, names)], rows)


def _main_table(scores: Scores, words: Wording) -> Table:
    rows = [
        [
            metric_title(name),
            estimate_text(name, estimate),
            *(
                value_text(name, m[name].value) if name in m else UNDEFINED
                for m in scores.baselines.values()
            ),
        ]
        for name, estimate in scores.metrics.items()
    ]
    return Table(["", "Model", *map(words.baseline_title, scores.baselines)], rows)


def _gain_table(scores: Scores, words: Wording) -> Table:
    rows = [
        [
            metric_title(name),
            words.baseline_title(gain.over) if gain.estimate.value is not None else UNDEFINED,
            estimate_text(name, gain.estimate, signed=True),
            estimate_text(name, scores.text_gain[name], signed=True),
        ]
        for name, gain in scores.gain.items()
    ]
    return Table(["", "Best baseline", "Gain over it", "Gain from the text"], rows, prose=(0, 1))


def _seen_table(groups: Sequence[Group], words: Wording) -> Table:
    rows = [
        [metric_title(name), *(estimate_text(name, group.metrics[name]) for group in groups)]
        for name in groups[0].metrics
    ]
    header = ["", *(f"{group.label.capitalize()} {words.person}s" for group in groups)]
    return Table(header, [["Ratings", *(f"{group.ratings:,}" for group in groups)], *rows])
