"""Users' files, through the commands."""

import json
import subprocess
import sys

import pandas as pd
import pytest
from support import from_csv, planted_essays

from empathic import read_table

SURVEY = (
    "ResponseId,IPAddress,Status,Finished,contact,note,Q2,Q7\n"
    "Response ID,IP Address,Response Type,Finished,Contact,Note,How did it make you feel?,How "
    "moved?\n"
    + "".join(
        f"R_{n},192.0.2.{n},0,1,p{n}@example.org,mine,the quiet house and the old road to town in "
        f"the evening,{n}\n"
        for n in range(1, 6)
    )
    + "R_6,192.0.2.6,1,1,,,=grief and tears in the house near the old road to town,99\n"
)


@pytest.fixture
def survey(tmp_path):
    (tmp_path / "survey.csv").write_text(SURVEY)
    return "survey.csv"


@pytest.fixture
def score(run, essay_model_folder):
    return lambda *arguments: run("essays", "score", *arguments, "--model", essay_model_folder)


def test_inspect_shows_how_a_file_was_read(run, survey):
    shown = run("inspect", survey, "--column", "text=make you feel").out
    for expected in (
        "CSV, encoding utf-8, separator comma, Qualtrics layout",
        "6 rows, 8 columns",
        "How moved?",
        "off the scale",
    ):
        assert expected in shown
    found = json.loads(
        run("inspect", survey, "--json", "--column", "empathy=Q7", "--missing", "99").out
    )
    assert found["roles"]["essays"]["empathy"] == {
        "columns": ["Q7"],
        "about": "5 ratings from 1 to 5, mean 3.00",
    }
    assert found["doubts"] == []
    assert json.loads(run("inspect", survey, "--json").out)["doubts"][0]["rows"] == [8]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet", ".jsonl"])
@pytest.mark.filterwarnings("ignore::empathic.EmpathicWarning")
def test_inspect_writes_the_table_as_read(run, survey, suffix):
    assert run("inspect", survey, "--out", f"out{suffix}", "--raw").code == 0
    assert (
        read_table(f"out{suffix}").map(str).to_numpy().tolist()
        == read_table(survey).map(str).to_numpy().tolist()
    )


def test_identifying_columns_get_a_warning_until_keep_leaves_them_out(score, survey):
    everything = score(survey, "--column", "text=Q2")
    assert 'could identify people: "IPAddress", "contact"' in everything.err
    assert "See the note on" in everything.err
    assert "preview or test response" in from_csv(everything.out)["note"].iloc[-1]
    assert from_csv(everything.out)["Q2"].iloc[-1].startswith("'=grief")

    kept = score(survey, "--column", "text=Q2", "--keep", "ResponseId,Q*", "--where", "Status=0")
    assert "identify" not in kept.err
    table = from_csv(kept.out)
    assert (len(table), list(table.columns[:4]), table.columns[-1]) == (
        5,
        ["ResponseId", "Q2", "Q7", "predicted_empathy"],
        "note",
    )


def test_an_essay_after_2000_blank_cells_is_scored(score, tmp_path):
    (tmp_path / "t.csv").write_text("id,essay\n" + "1,\n" * 2000 + "2,grief and tears\n")
    assert list(from_csv(score("t.csv").out)["predicted_empathy"].notna()) == [False] * 2000 + [
        True
    ]


def test_a_european_file_with_a_title_gives_the_clean_files_model(run, tiny_encoder, tmp_path):
    table = planted_essays(writers=15).drop(columns="distress")
    table.to_csv("clean.csv", index=False)
    messy = table.rename(columns={"text": " Essay "}).to_csv(sep=";", decimal=",", index=False)
    (tmp_path / "messy.csv").write_bytes(
        ("Étude 1\n\n" + messy.replace("\n", "\r\n;;;;;\r\n")).encode("cp1252")
    )
    clean, other = (
        run("essays", "evaluate", name, "--encoder", tiny_encoder, "--folds", 2, "--json").out
        for name in ("clean.csv", "messy.csv")
    )
    assert json.loads(clean) == json.loads(other)


def test_wide_and_joined_files_give_the_long_files_model(run, ratings, tiny_encoder):
    ratings.to_csv("long.csv", index=False)
    ratings.pivot(index="reader", columns="story_id", values="rating").to_excel("wide.xlsx")
    ratings[["story_id", "story"]].drop_duplicates().to_parquet("stories.parquet", index=False)
    ratings[["reader", "reader_story"]].drop_duplicates().to_json(
        "people.jsonl", orient="records", lines=True
    )
    parts = [
        "wide.xlsx",
        "--wide",
        "story-*",
        "--stories",
        "stories.parquet",
        "--people",
        "people.jsonl",
    ]
    predictions = []
    for source in (["long.csv"], parts):
        assert run("stories", "fit", *source, "--out", "model", "--encoder", tiny_encoder).code == 0
        predictions.append(from_csv(run("stories", "predict", "long.csv", "--model", "model").out))
    pd.testing.assert_frame_equal(*predictions, atol=1e-3)
    assert run("stories", "predict", *parts, "--out", "people.jsonl").refused("is an input")
    assert run("inspect", "wide.xlsx#Sheet1", "--out", "wide.xlsx").refused("is an input")


def test_standard_input_is_read_and_not_overwritten(survey, tmp_path):
    def inspect(out):
        with (tmp_path / survey).open("rb") as file:
            command = [sys.executable, "-m", "empathic", "inspect", "-", "--out", out]
            return subprocess.run(
                command, stdin=file, cwd=tmp_path, capture_output=True, check=False
            ).returncode

    assert (inspect("copy.csv"), inspect(survey)) == (0, 2)
    assert len(pd.read_csv(tmp_path / "copy.csv")) == 6
    assert (tmp_path / survey).read_text() == SURVEY
