import re

from empathic import StoryModel, evaluate_stories
from empathic.reports.page import Section, Table, write_page


def test_users_text_stays_text(tmp_path):
    hostile = '<script>alert("x")</script>'
    write_page(
        tmp_path / "p.html",
        hostile,
        hostile,
        [Section(hostile, [hostile, Table([hostile], [[hostile]])])],
    )
    page = (tmp_path / "p.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert page.count("&lt;script&gt;") == 7


def test_an_evaluation_report_is_self_contained_and_holds_no_texts(tmp_path, ratings, tiny_encoder):
    result = evaluate_stories(ratings, StoryModel(encoder=tiny_encoder), folds=2)
    result.write_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert re.findall(r'(?:src|href)="([^,"]*)', page) == ["data:image/svg+xml;base64"] * 3
    assert "Chen et al. (2025)" in page
    assert f"{result.to_frame().loc[('model', 'spearman'), 'value']:.3f}" in page
    assert "grief" not in page
    assert "person-0" not in page
