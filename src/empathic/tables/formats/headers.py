"""Recognise survey tools' exports, some of which have several header rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from empathic.tables.roles import plain

_QUALTRICS_FIELDS = {
    *("responseid", "responseset", "startdate", "enddate", "recordeddate", "ipaddress"),
    *("finished", "progress", "durationinseconds"),
}
_PLAIN_ANSWERS = ("Response", "Open-Ended Response")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")


@dataclass(frozen=True)
class Header:
    names: list[str]
    questions: list[str]
    rows: int = 1
    layout: str = ""
    guessed: bool = False


def read_header(rows: Sequence[Sequence[Any]]) -> Header:
    """`rows` starts at the header."""
    cells = [["" if cell is None else " ".join(str(cell).split()) for cell in row] for row in rows]
    width = len(cells[0])
    first, second, third, *_ = [(row + [""] * width)[:width] for row in [*cells, [], []]]
    if _are_import_ids(second):  # the question row was deleted
        return Header(first, [], 2, "Qualtrics")
    if _are_import_ids(third) or _repeats_fields(first, second):
        # Old exports call their first columns V1 to V10, and name them in the second row.
        names = [
            b if re.fullmatch(r"V\d+", a) and b else a for a, b in zip(first, second, strict=True)
        ]
        return Header(names, second, 3 if _are_import_ids(third) else 2, "Qualtrics")
    if _look_like_questions(first, second, cells[2:]):
        return Header(first, second, 2, "Qualtrics", guessed=True)
    if not second[0] and (plain(first[0]) == "respondentid" or "Open-Ended Response" in second):
        return Header(_surveymonkey_names(first, second), [], 2, "SurveyMonkey")
    return Header(first, [], 1, layout_of(first))


def layout_of(names: Sequence[str]) -> str:
    found = set(map(plain, names))
    redcap = {"redcaprepeatinstrument", "redcapeventname"} & found
    if redcap or ("recordid" in found and any(name.endswith("_complete") for name in names)):
        return "REDCap"
    if {"submissionid", "participantid", "status"} <= found:
        return "Prolific"
    return "Qualtrics" if len(found & _QUALTRICS_FIELDS) >= 3 else ""


def _are_import_ids(row: Sequence[str]) -> bool:
    # Older exports use single quotes, so this is not always JSON.
    return sum(bool(re.match(r"""\{\s*["']ImportId["']""", cell)) for cell in row) > len(row) / 2


def _repeats_fields(first: Sequence[str], second: Sequence[str]) -> bool:
    return any(
        plain(text) in _QUALTRICS_FIELDS
        and (plain(name) == plain(text) or re.fullmatch(r"V\d+", name))
        for name, text in zip(first, second, strict=True)
    )


def _look_like_questions(
    first: Sequence[str], second: Sequence[str], below: Sequence[Sequence[str]]
) -> bool:
    """With Qualtrics' own columns deleted, only the questions are left to go by."""
    columns = zip_longest(first, second, *below, fillvalue="")
    asked = [(text, rest) for name, text, *rest in columns if re.fullmatch(r"Q\d[\w.#]*", name)]
    if len(asked) < 2 or not all(text for text, _ in asked) or any(map(_NUMBER.fullmatch, second)):
        return False
    prose_above_numbers = any(
        len(text.split()) >= 3 and any(rest) and all(map(_NUMBER.fullmatch, filter(None, rest)))
        for text, rest in asked
    )
    return prose_above_numbers or all(text.endswith("?") for text, _ in asked)


def _surveymonkey_names(questions: Sequence[str], parts: Sequence[str]) -> list[str]:
    """A question with several columns is named above the first only."""
    names, current = [], ""
    for question, part in zip(questions, parts, strict=True):
        current = question or current
        names.append(question if not part or part in _PLAIN_ANSWERS else f"{current} - {part}")
    return names
