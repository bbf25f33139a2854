import json

import pytest
from support import from_csv, planted_essays


@pytest.fixture
def table(tmp_path):
    planted_essays(writers=40, seed=3).to_csv(tmp_path / "essays.csv", index=False)
    return tmp_path / "essays.csv"


def test_fit_then_score_with_own_target_and_demographics(run, essays, tiny_encoder):
    essays.rename(columns={"text": "Q2", "distress": "Q9"}).to_csv("survey.csv", index=False)
    options = ["--column", "text=Q2", "--encoder", tiny_encoder]
    fitted = run(
        "essays",
        "fit",
        "survey.csv",
        "--out",
        "m",
        "--target",
        "Q9",
        "--demographic",
        "age",
        *options,
    )
    assert "400 texts by 100 writers, rated for Q9 (1 to 7)" in fitted.out
    scored = from_csv(run("essays", "score", "survey.csv", "--model", "m", *options).out)
    assert scored["predicted_Q9"].corr(scored["Q9"]) > 0.8
    assert run("essays", "score", "survey.csv", "--model", "m").refused("no text column")


def test_score_for_each_person_and_with_explanations(run, table, essay_model_folder, tmp_path):
    score = ["essays", "score", table, "--model", essay_model_folder]
    assert len(from_csv(run(*score, "--per-person").out)) == 40
    explained = from_csv(run(*score, "--explain", "--report", "why.html").out)
    assert explained["empathy_raised_most"].dropna().iloc[0] in (tmp_path / "why.html").read_text(
        encoding="utf-8"
    )
    assert run(*score, "--report", "why.html").refused("--explain")


def test_compare_and_evaluate_print_json_and_write_reports(
    run, table, essay_model_folder, tiny_encoder, tmp_path
):
    compared = run(
        "essays",
        "compare",
        table,
        "--by",
        "gender",
        "--model",
        essay_model_folder,
        "--json",
        "--report",
        "c.html",
    )
    result = json.loads(compared.out)
    assert result["targets"]["distress"]["verdict"] == "a"
    assert result["low"] < result["difference"] < result["high"]
    evaluated = run(
        "essays",
        "evaluate",
        table,
        "--encoder",
        tiny_encoder,
        "--folds",
        2,
        "--by",
        "gender",
        "--report",
        "e.html",
    )
    assert "Distress: Error and bias by gender" in evaluated.out
    for report in ("c.html", "e.html"):
        page = (tmp_path / report).read_text(encoding="utf-8")
        assert "<h2>Methods</h2>" in page
        assert "writer-3" not in page


def test_a_terminal_gets_a_table_in_which_text_stays_text(
    run, essay_model_folder, tmp_path, monkeypatch
):
    (tmp_path / "t.csv").write_text("text\n[red]grief\x1b[2J\n")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    shown = run("essays", "score", "t.csv", "--model", essay_model_folder).out
    assert "[red]" in shown
    assert "\x1b[2J" not in shown
    assert "predicted empathy" in shown
