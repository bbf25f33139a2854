"""The numbers behind ratings that are given in words."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import pandas as pd

from empathic._errors import InputError, log
from empathic.tables.cells import tidy
from empathic.tables.origin import name_of, origin_of
from empathic.tables.scale import AssumedScale, Scale

# Not a point of the scale, whatever code it has.
NO_ANSWER = re.compile(
    r"do(n'?t| not) know|prefer not|rather not|not applicable|does(n'?t| not) apply|\bn/a\b"
    r"|no (answer|opinion|response)|refused|can'?t say|\bmissing\b|\bskipped\b"
    r"|weiss (ich )?nicht|keine angabe|ne sai[st] pas|\bno (sé|sabe)\b|weet (ik |het )?niet"
)
UNSURE = re.compile(r"not sure|unsure")  # a midpoint, unless it has the highest code
_NEUTRAL = "neither agree nor disagree|neither disagree nor agree|neutral|undecided"
_SCALES = [
    [step.split("|") for step in scale.split(" < ")]
    for scale in (
        "strongly disagree < disagree < agree < strongly agree",
        f"strongly disagree < disagree|somewhat disagree < {_NEUTRAL} < agree|somewhat agree < "
        "strongly agree",
        "strongly disagree < disagree < somewhat disagree|slightly disagree < somewhat "
        "agree|slightly agree < agree < strongly agree",
        f"strongly disagree < disagree < somewhat disagree|slightly disagree < {_NEUTRAL} < "
        "somewhat agree|slightly agree < agree < strongly agree",
        "never < rarely|seldom < sometimes < often < always|very often",
        "not at all < slightly|a little < moderately|somewhat < very|very much|quite a bit < "
        "extremely",
        "none at all < a little < a moderate amount < a lot < a great deal",
        "very low < low < medium|moderate < high < very high",
        "low < medium|moderate < high",
    )
]


@dataclass(frozen=True)
class Labels:
    values: Mapping[str, float] = field(default_factory=dict)
    scale: Scale | None = None  # where the labels themselves settle it


def parse_labels(given: Mapping[str, float | str]) -> dict[str, float]:
    labels = {}
    for label, number in given.items():
        try:
            labels[tidy(label)] = float(number)
        except ValueError:
            labels[tidy(label)] = math.nan
        if not math.isfinite(labels[tidy(label)]):
            raise InputError(
                f'--label takes a label and its number, as "Very much=7"; got "{label}={number}".'
            )
    return labels


def labels_of(
    table: pd.DataFrame, column: str, words: Collection[str], scale: Scale | None, *, mixed: bool
) -> Labels:
    """Numbers for those of a column's `words` whose meaning is plain.

    The user's labels come first, then the file's codes, then the well-known scales. These don't
    serve a column that is `mixed` with numbers, whose scale they might not share.
    """
    origin, place = origin_of(table), f'{name_of(table)}, column "{column}"'
    if not words or origin.given_labels.keys() >= set(words):
        return Labels(origin.given_labels)
    codes = {tidy(label): code for label, code in origin.value_labels.get(column, {}).items()}
    codes = {label: code for label, code in codes.items() if not NO_ANSWER.search(label)}
    by_code = sorted(codes, key=codes.__getitem__)
    # SPSS's and Stata's automatic recoding numbers labels by the alphabet, which is no scale.
    alphabetical = len(codes) > 2 and not mixed and by_code == sorted(codes)
    if codes and not alphabetical:
        _check_order(codes, place)
        return Labels({**_without_extra_codes(codes), **origin.given_labels})
    if mixed or origin.given_labels.keys() & set(words):
        return Labels(origin.given_labels)
    answers = {*codes, *(word for word in words if not NO_ANSWER.search(word))}
    known, own = _known_scale(answers, scale), _known_scale(answers, None).scale
    if isinstance(scale, AssumedScale) and own and own.span != scale.span:
        raise InputError(
            f"{place}: its labels make a scale from {own}, and the model's runs from {scale}. "
            f"Pass the scale that people saw, as in --scale {own.low:g}-{own.high:g}."
        )
    if known.values:
        ordered = sorted(known.values.items(), key=lambda pair: pair[1])
        log.info(f"{place}: {', '.join(f'{label} = {value:g}' for label, value in ordered)}.")
    elif alphabetical:
        raise InputError(
            f"{place}: its codes follow the alphabet, which may not be the order of the scale. "
            'Give each label its number, as in --label "high=3", or pass --codes to use them.'
        )
    return known


def _without_extra_codes(codes: Mapping[str, float]) -> dict[str, float]:
    """With 1 and 7 labelled as the ends of a scale, a labelled 8 is something else."""
    ordered = sorted(code for code in codes.values() if code >= 0)
    gaps = [(b - a, b) for a, b in pairwise(ordered)]
    first_extra = next((code for gap, code in gaps if gap <= 2 and gap < gaps[0][0]), math.inf)
    return {label: code for label, code in codes.items() if code < first_extra}


def _check_order(codes: Mapping[str, float], place: str) -> None:
    """Survey tools number choices as they were added or shown, not always as a scale."""
    steps = _known_scale(set(codes), None).values
    gaps = {codes[b] - codes[a] for a, b in pairwise(sorted(steps, key=steps.__getitem__))}
    if len(gaps) > 1 or min(gaps, default=1) < 0:
        listed = ", ".join(f"{label} = {code:g}" for label, code in codes.items())
        raise InputError(
            f"{place}: its codes don't rise evenly along the scale ({listed}). Give each label "
            "its number with --label, or pass --codes to use them as they are."
        )


def _known_scale(words: set[str], scale: Scale | None) -> Labels:
    """The well-known scale that has the given number of points, or else exactly these words."""
    readings = []
    for steps in _SCALES:
        places = {word: n for n, step in enumerate(steps) for word in step if word in words}
        distinct = len(places) == len(words) == len(set(places.values()))
        if distinct and len(steps) == (scale.span + 1 if scale else len(words)):
            found = scale or Scale(1, len(steps))
            readings.append(Labels({word: found.low + n for word, n in places.items()}, found))
    return readings[0] if readings and all(r == readings[0] for r in readings) else Labels()
