import numpy as np
import pytest

from empathic import EmpathicWarning, InputError, read_table
from empathic.tables.doubts import doubts_in
from empathic.tables.origin import origin_of
from empathic.tables.ratings import read_ratings
from empathic.tables.responses import response_notes
from empathic.tables.roles import find_roles

pytestmark = pytest.mark.filterwarnings("ignore:.*marked as")
NAMES = "ResponseId,Status,Finished,Q1,Q2\n"
QUESTIONS = (
    'Response ID,Response Type,Finished,"How moved\nwere you?",Tell us about your reaction.\n'
)
IMPORT_IDS = ",".join(['"{""ImportId"":""x""}"'] * 5) + "\n"
ANSWERS = "R_1,0,1,5,Sad\nR_2,1,1,3,Test\nR_3,0,0,,\n"
QUALTRICS = NAMES + QUESTIONS + IMPORT_IDS + ANSWERS


@pytest.mark.parametrize(
    "content",
    [
        QUALTRICS,
        NAMES + QUESTIONS + ANSWERS,
        NAMES + QUESTIONS + ",".join(["{'ImportId': 'x'}"] * 5) + "\n" + ANSWERS,
        QUALTRICS.replace(",", "\t").encode("utf-16"),
        "V1,V2,V3,Q1,Q2\n"
        + QUESTIONS.replace("Response ID,Response Type", "ResponseId,Status")
        + ANSWERS,
    ],
    ids=["three rows", "two rows", "single quotes", "utf-16", "legacy"],
)
def test_qualtrics_gives_the_respondents_and_no_header_row(read, content):
    table = read(content)
    assert list(table["ResponseId"]) == ["R_1", "R_2", "R_3"]
    assert response_notes(table) == ["", "preview or test response", "unfinished response"]
    for name in ("Q1", "How moved were you?", "how moved"):
        assert find_roles(table, ["rating"], chosen={"rating": name}) == {"rating": ("Q1",)}


def test_a_question_row_is_found_without_qualtrics_own_columns_but_an_answer_is_kept(read):
    with pytest.warns(EmpathicWarning, match="row 2 was taken to hold the questions"):
        assert len(read("Q1,Q2\nRate your empathy.,Tell us more.\n5,Sad\n")) == 1
    assert len(read("id,Q1,Q2\n1,Why would they?,Who cares?\n2,Awful.,Sad\n")) == 2
    assert len(read("Q1,Q2\nWhy would they do that?,I am sad.\nAwful.,Sad\n")) == 2


def test_the_warnings_own_advice_leaves_previews_out(read):
    with pytest.warns(EmpathicWarning, match=r'1 row marked as preview.*--where "Status!=1"'):
        read(QUALTRICS)
    assert list(read(QUALTRICS, where=["Status!=1", "finished=1"])["ResponseId"]) == ["R_1"]


@pytest.mark.parametrize(
    ("condition", "ids"),
    [
        ("age>=18", ["007", "7"]),
        ("id=7", ["7"]),
        ("age=18", ["7"]),
        ("group=a|C", ["007", "9"]),
        ("group != a", ["7", "9"]),
        ("age=", ["9"]),
    ],
)
def test_where(read, condition, ids):
    assert list(read("id,age,group\n007,30,A\n7,18.0,b\n9,,c\n", where=condition)["id"]) == ids


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("Q1", "such as"),
        ("Q9=1", "no column"),
        ("Q1=9", 'holds "", "3", "5"'),
        ("Q1>x", "takes a number"),
    ],
)
def test_a_bad_condition_is_refused(read, condition, message):
    with pytest.raises(InputError, match=message):
        read(QUALTRICS, where=condition)


def test_where_on_dates_labels_and_values_that_never_occur(read):
    content = "id,day,done\n1,2026-01-30 23:00,True\n2,2026-01-31 09:00,True\n3,2026-02-01,False\n"
    assert list(read(content, where=["day>=2026-01-31", "done=1"])["id"]) == ["2"]
    assert list(read(content, where="day<=2026-01-31")["id"]) == ["1", "2"]
    with pytest.warns(EmpathicWarning, match='"id" is never "1,2"'):
        read(content, where="id!=1,2")


def test_a_point_that_could_mark_thousands_is_not_guessed(read):
    with pytest.raises(InputError, match="decimals or thousands"):
        read("id;income\n1;1.200\n2;900\n", where="income>=5")
    assert len(read("id;score\n1;5.667\n2;4.5\n", where="score>=5")) == 1


def test_a_missing_code_meets_no_comparison(read):
    assert list(read("id,age\n1,30\n2,999\n", where="age>=18", missing="999")["id"]) == ["1"]


def test_surveymonkey_joins_its_two_header_rows(read):
    table = read("Respondent ID,Why?,Rate each,\n,Open-Ended Response,First,Second\n11,Sad,3,4\n")
    assert table.to_dict("records") == [
        {"Respondent ID": "11", "Why?": "Sad", "Rate each - First": "3", "Rate each - Second": "4"}
    ]


def test_redcap_marks_incomplete_forms(read):
    table = read("record_id,text,diary_complete\n1,Sad,2\n2,Fine,0\n")
    assert response_notes(table) == ["", "unfinished response"]


SHAPES = {
    "qualtrics_3row_numeric.csv": (5, 20, "Qualtrics"),
    "qualtrics_legacy_2row.csv": (5, 19, "Qualtrics"),
    "qualtrics_free_text.csv": (10, 17, "Qualtrics"),
    "qualtrics_negative_codes.csv": (15, 49, "Qualtrics"),
    "qualtrics_3row_json.csv": (3, 3, "Qualtrics"),
    "surveymonkey_2row.csv": (550, 15, "SurveyMonkey"),
    "redcap_repeating.csv": (9, 15, "REDCap"),
    "redcap_text_in_numeric.csv": (2, 5, "REDCap"),
    "spss_user_missing.sav": (7, 7, ""),
    "stata_value_labels.dta": (5, 7, ""),
    "spss_umlaut_labels.sav": (4, 1, ""),
}


@pytest.fixture
def export(data):
    return lambda name: read_table(data(f"survey-exports/{name}"))


@pytest.mark.parametrize("name", SHAPES)
def test_real_exports_have_their_shapes(export, name):
    table = export(name)
    assert (*table.shape, origin_of(table).layout) == SHAPES[name]


def test_real_qualtrics_exports(export):
    new, old = export("qualtrics_3row_numeric.csv"), export("qualtrics_legacy_2row.csv")
    shared = ["ResponseID", "Status", "Finished", "Q2", "Q4", "mc_question_five_TEXT"]
    assert new[shared].to_numpy().tolist() == old[shared].to_numpy().tolist()
    assert set(response_notes(export("qualtrics_free_text.csv"))) == {"preview or test response"}
    assert (
        origin_of(export("qualtrics_3row_json.csv")).questions["Q2_TEXT"].startswith("Was möchten")
    )

    codes = export("qualtrics_negative_codes.csv")
    with pytest.raises(InputError, match="lies outside"):
        read_ratings(codes, "Q4_1", None)
    values, _ = read_ratings(codes, "Q4_1", None, ["-1", "-2"])
    assert (np.sum(~np.isnan(values)), round(np.nanmean(values), 2)) == (9, 2.33)


def test_real_redcap_exports(export):
    repeating = export("redcap_repeating.csv")
    assert repeating[find_roles(repeating, ["person"])["person"][0]].nunique() == 5
    doubts = {
        doubt.column: doubt.rows for doubt in doubts_in(export("redcap_text_in_numeric.csv"), ())
    }
    assert doubts == {
        "time_1": [3],
        "date_before_validation": [2, 3],
        "integer_before_validation": [2, 3],
    }


def test_real_spss_and_stata_files(export):
    assert list(export("spss_user_missing.sav")[["mynum", "mylabl", "myord"]].isna().sum()) == [
        2,
        2,
        2,
    ]
    assert set(export("stata_value_labels.dta")["myord"]) == {"low", "medium", "high"}
    assert set("äü") <= set("".join(export("spss_umlaut_labels.sav")["var1"]))
    table = export("spss_alphabetical_codes.sav")
    labels = table.iloc[:, 0]
    assert dict(zip(labels, read_ratings(table, labels.name, None)[0], strict=True)) == {
        "low": 1,
        "medium": 2,
        "high": 3,
    }
