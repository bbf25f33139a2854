import numpy as np
import pandas as pd
import pytest

from empathic import InputError
from empathic.tables.ratings import read_ratings
from empathic.tables.roles import find_roles
from empathic.tables.scale import Scale

SEVEN = [1, 2, 3, 4, 5, 6, 7]


def read(cells, scale=None, missing=()):
    return read_ratings(
        pd.DataFrame({"Q": cells}, dtype=object), "Q", Scale.parse_optional(scale), missing
    )


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[("5,5", 5.5), ("5.5", 5.5), (" 5 ", 5), ("5e0", 5), ("５", 5), ("5,667", 5.667)],
        *[("7 - Very much", 7), ("7 = very", 7), ("Very much (7)", 7), ("1 (not at all)", 1)],
        *[(cell, np.nan) for cell in ("NA", "", None, pd.NA, "CONSENT_REVOKED", "DATA_EXPIRED")],
    ],
)
def test_spellings(cell, value):
    assert read([cell, "3"], "1-7")[0][0] == pytest.approx(value, nan_ok=True)


@pytest.mark.parametrize(
    "cell", ["n/a", "inf", "1e999", "3-4", "4 or 5", "5 - 6", "#DIV/0!", True, "8", "-1"]
)
def test_what_is_not_plainly_a_rating_is_refused(cell):
    with pytest.raises(
        InputError, match=r'index 1, column "Q".*not a rating from 1 to 7.*--missing'
    ):
        read(["3", cell], "1-7")


def test_a_comma_that_could_mark_thousands_needs_evidence():
    with pytest.raises(InputError, match="decimals or thousands"):
        read(["5,667", "3"])
    assert list(read(["5,667", "3,5"])[0]) == [5.667, 3.5]


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        *[(SEVEN, [code]) for code in (99, -1, -99, 9, 55)],
        (SEVEN, [98, 99]),
        ([1, 2, 3, 4, 5], [8, 9]),
        ([-3, -2, -1, 0, 1, 2, 3], [-9]),
        ([-3, -2, -1, 0, 1, 2, 3], [-99]),
        ([1, 2, 3], [-1, -2]),
        (SEVEN * 10, [0]),
        (SEVEN * 10, [8]),
        *[(list(range(0, 101, 2)), [code]) for code in (-99, -1, 999, 150)],
    ],
)
def test_codes_off_an_inferred_scale_are_never_averaged_in(cells, codes):
    with pytest.raises(InputError, match=f'"{codes[0]}" lies outside'):
        read(cells + codes)
    assert np.nanmean(read(cells + codes, missing=codes)[0]) == np.mean(cells)


@pytest.mark.parametrize(
    ("cells", "scale"),
    [
        (SEVEN, "1-7"),
        ([2, 3, 6], "1-7"),
        ([1, 3, 5], "1-5"),
        ([0.1, 0.55, 0.9], "0-1"),
        ([-3, -1, 0, 2, 3], "-3-3"),
        ([0, 4, 7, 10], "0-10"),
        ([14, 29, 57, 86, 99], "0-100"),
        ([11, 12, 14, 15, 17], "11-17"),
        ([120, 180, 250, 300], "120 to 300"),
    ],
)
def test_the_inferred_scale(cells, scale):
    assert read(cells)[1] == Scale.parse(scale)


def test_roles_are_found_whatever_their_case_and_spaces_but_never_guessed():
    table = pd.DataFrame(columns=[" Reader Story ", "STORY", "a", "b"])
    assert find_roles(table, ["reader_story", "story"]) == {
        "reader_story": (" Reader Story ",),
        "story": ("STORY",),
    }
    assert find_roles(table, ["story"], chosen={"story": "a+b"}) == {"story": ("a", "b")}
    with pytest.raises(InputError, match="could mean"):
        find_roles(pd.DataFrame(columns=["story [1]", "story [2]"]), ["story"])


AGREE = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]


def test_a_well_known_scale_in_words_is_read_where_its_meaning_is_plain():
    values, scale = read([*AGREE[::-1], "STRONGLY  AGREE"])
    assert (list(values), scale) == ([5, 4, 3, 2, 1, 5], Scale(1, 5))
    assert list(read(["Agree", "Strongly agree"], "1-7")[0]) == [6, 7]
    assert list(read(["Agree", "Strongly agree"], "0-4")[0]) == [3, 4]


@pytest.mark.parametrize(
    "cells", [["Agree", "Strongly agree"], ["Very much", "2", "3"], ["Sehr", "Kaum"]]
)
def test_other_words_need_their_numbers(cells):
    with pytest.raises(InputError, match=f'--label "{cells[0].lower()}='):
        read(cells)


@pytest.mark.parametrize(
    ("cells", "answer"),
    [
        (AGREE, "Don’t know"),
        (["1", "3", "5"], "6 - Prefer not to say"),
        (["1", "3 - Not sure", "5"], "6 - Not sure"),
    ],
)
def test_no_answer_is_never_a_point_of_the_scale(cells, answer):
    with pytest.raises(InputError, match=f"index {len(cells)}.*--missing"):
        read([*cells, answer])
    assert np.nanmean(read([*cells, answer], missing=[answer])[0]) == 3
