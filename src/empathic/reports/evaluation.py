"""The result of an evaluation, as data, as tables and as a report."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from empathic._types import FilePath
from empathic.reports.format import estimate_text, metric_title
from empathic.reports.page import Plot, Section, write_page
from empathic.reports.score_sections import Wording, score_sections
from empathic.stats.scoring import Group, Metrics, Scores
from empathic.tables.scale import Scale


class Evaluation:
    """Held-out figures. Its public methods are `to_dict`, `to_frame` and `write_report`."""

    def __init__(
        self,
        scores: Scores,
        predictions: pd.DataFrame,
        scale: Scale,
        wording: Wording,
        setup: Mapping[str, Any],
    ) -> None:
        self._scores, self._predictions, self._scale = scores, predictions, scale
        self._wording, self._setup = wording, setup

    def to_dict(self) -> dict[str, Any]:
        """Every figure, as `evaluate --json` prints it. An undefined value is None."""
        scores, words = self._scores, self._wording
        return {
            **self._setup,
            "scale": asdict(self._scale),
            f"seen_{words.person}_share": self._seen_share(),
            "metrics": _plain(scores.metrics),
            "baselines": {words.baseline_key(k): _plain(v) for k, v in scores.baselines.items()},
            "gain": {
                name: {"over": words.baseline_key(gain.over), **asdict(gain.estimate)}
                for name, gain in scores.gain.items()
            },
            "text_gain": _plain(scores.text_gain),
            f"by_{words.person}": _plain_groups(scores.by_person),
            f"by_{words.person}_ratings": _plain_groups(scores.by_person_ratings),
            f"by_{words.item}_ratings": _plain_groups(scores.by_item_ratings),
            "methods": words.methods,
        }

    def to_frame(self) -> pd.DataFrame:
        """The model's and the baselines' metrics, indexed by method and metric."""
        summary = self.to_dict()
        methods = {"model": summary["metrics"], **summary["baselines"]}
        frames = {name: pd.DataFrame(metrics, dtype=float).T for name, metrics in methods.items()}
        return pd.DataFrame(pd.concat(frames, names=["method", "metric"]))

    def write_report(self, path: FilePath) -> None:
        """One self-contained HTML page, with plots and a methods paragraph. It holds no texts."""
        write_page(Path(path), self._wording.title, self._lead(), self._sections(full=True))

    def __repr__(self) -> str:
        return f"<Evaluation: {self._lead()}>"

    def _seen_share(self) -> float:
        return float((self._predictions["person_ratings"] > 0).mean())

    def _lead(self) -> str:
        words, scores = self._wording, self._scores
        first, gain = next(iter(scores.metrics)), scores.gain["mse"]
        verdict = "is not clearly different from"
        if gain.estimate.low is not None and gain.estimate.high is not None:
            if gain.estimate.low > 0:
                verdict = "is clearly smaller than"
            elif gain.estimate.high < 0:
                verdict = "is clearly larger than"
        return (
            f"Tested {words.protocol}: {metric_title(first)} "
            f"{estimate_text(first, scores.metrics[first])}. The model's error {verdict} that of "
            f"the best baseline ({words.baseline_title(gain.over).lower()}). For "
            f"{self._seen_share():.0%} of the tested ratings, the {words.person} was seen in "
            "training."
        )

    def _sections(self, *, full: bool) -> list[Section]:
        """The tables, and with `full` the plots and the methods paragraph."""
        sections = score_sections(self._scores, self._wording, plots=full)
        if not full:
            return sections
        from empathic.reports.plots import calibration_plot

        once = self._predictions[self._predictions["repeat"] == 0]
        predicted, actual = (self._scale.from_unit(once[c].to_numpy()) for c in ("mean", "truth"))
        calibration: list[str | Plot] = [
            "Where the line follows the diagonal, a prediction is the average of what people "
            "really gave. The dots show how far single ratings scatter around it.",
            calibration_plot(predicted, actual, self._scale),
        ]
        methods = Section("Methods", [self._wording.methods])
        return [*sections, Section("Calibration", calibration), methods]


def _plain(metrics: Metrics) -> dict[str, Any]:
    return {name: asdict(estimate) for name, estimate in metrics.items()}


def _plain_groups(groups: Sequence[Group]) -> dict[str, Any]:
    return {g.label: {"ratings": g.ratings, "metrics": _plain(g.metrics)} for g in groups}
