import gzip
import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from empathic import EmpathicWarning, InputError, read_table
from empathic.tables.formats.limits import LIMITS
from empathic.tables.origin import origin_of
from empathic.tables.ratings import read_ratings

RECORDS = [{"id": "007", "text": "I’m sad", "n": 5}, {"id": "7", "text": "NA", "n": 2}]
FRAME = pd.DataFrame(RECORDS)
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


def workbook(fill):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        fill(book)
    return content.getvalue()


def sheet_of(book, rows, name=None, top=0):
    sheet = book.add_worksheet(name)
    for number, row in enumerate(rows, top):
        sheet.write_row(number, 0, row)
    return sheet


def zipped(**files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(f"{name}.csv", data)
    return content.getvalue()


ROWS = [list(FRAME.columns), *FRAME.to_numpy().tolist()]
FILES = {
    "t.csv.gz": gzip.compress(FRAME.to_csv(index=False).encode()),
    "t.zip": zipped(survey=FRAME.to_csv(index=False)),
    "t.jsonl": LINES,
    "t.jsonl.gz": gzip.compress(LINES.encode("utf-16")),
    "lines.json": "\n" + LINES.replace("\n", "\r\n\r\n"),
    "records.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"version": 2, "responses": RECORDS}),
    "lists.json": json.dumps(FRAME.to_dict("list")),
    "columns.json": FRAME.to_json(),
    "split.json": FRAME.to_json(orient="split"),
    "t.parquet": FRAME.to_parquet(),
    "t.xlsx": workbook(lambda book: sheet_of(book, ROWS)),
    "titled.xlsx": workbook(
        lambda book: sheet_of(book, [["My study"], [], ROWS[0], ROWS[1], [], ROWS[2]], top=1)
    ),
    "workbook-misnamed.csv": workbook(lambda book: sheet_of(book, ROWS)),
    "text-misnamed.xlsx": FRAME.to_csv(index=False),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_cells(read, name):
    assert read(FILES[name], name).astype(str).to_dict("records") == FRAME.astype(str).to_dict(
        "records"
    )


@pytest.mark.parametrize("name", [name for name in FILES if name.startswith(("t.", "records"))])
def test_a_cut_off_file_is_refused_by_name(read, name):
    with pytest.raises(InputError, match=name):
        read(FILES[name][:-12], name)


def test_long_whole_numbers_keep_every_digit_beside_missing_ones(read):
    assert read('{"id": 123456789012345678901234}\n{"id": null}\n', "t.jsonl")["id"].tolist() == [
        123456789012345678901234,
        None,
    ]
    parquet = pd.DataFrame({"id": pd.array([2**62 + 1, None], "Int64")}).to_parquet()
    assert read(parquet, "t.parquet")["id"].tolist() == [2**62 + 1, None]


def test_nested_json_becomes_columns_and_errors_name_the_line(read):
    assert read('{"a": {"b": 1, "c": [2]}}', "t.jsonl").to_dict("records") == [
        {"a.b": 1, "a.c": [2]}
    ]
    for bad in ('{"id": 1,}', '{"id": 1, "id": 2}'):
        with pytest.raises(InputError, match="line 3"):
            read(LINES + bad, "t.jsonl")


def test_a_workbooks_cells_are_what_excel_shows(read):
    def fill(book):
        sheet = sheet_of(book, [["id", "total", "text"]])
        sheet.merge_range("A2:A3", 7, book.add_format({"num_format": "000"}))
        sheet.write_formula("B2", "=2+3", value=5)
        sheet.write_formula("B3", "=1/0", value="#DIV/0!")
        sheet.write_column("C2", ["one\r\ntwo", "NA"])

    assert read(workbook(fill), "t.xlsx").to_numpy().tolist() == [
        ["007", 5, "one\r\ntwo"],
        ["007", "#DIV/0!", "NA"],
    ]


def test_a_formula_without_a_stored_value_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["text", "rating"])
    book.active.append(["sad", "=2+3"])
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="cell B2: the formula has no stored value"):
        read_table(tmp_path / "t.xlsx")


def test_sheets(read, tmp_path):
    book = workbook(
        lambda b: [
            sheet_of(b, [["About"], ["Notes"]], "Cover"),
            sheet_of(b, ROWS, "Wave 1"),
            sheet_of(b, ROWS[:2], "Wave 2"),
        ]
    )
    with pytest.warns(EmpathicWarning, match='"Wave 1" was read, and not "Cover", "Wave 2"'):
        assert len(read(book, "t.xlsx")) == 2
    assert [len(read(book, "t.xlsx", sheet=sheet)) for sheet in ("wave 2", 3)] == [1, 1]
    assert len(read_table(f"{tmp_path}/t.xlsx#Wave 2")) == 1
    with pytest.raises(InputError, match=r'no sheet "9".*"Cover"'):
        read(book, "t.xlsx", sheet=9)


@pytest.fixture(params=["sav", "dta"])
def labelled(request, tmp_path):
    def write_and_read(codes, labels, /, missing=None, **options):
        path, frame = tmp_path / f"t.{request.param}", pd.DataFrame({"q": codes})
        about = {"column_labels": ["How moved were you?"], "variable_value_labels": {"q": labels}}
        if request.param == "sav":
            pyreadstat.write_sav(
                frame, path, missing_ranges={"q": [missing]} if missing else None, **about
            )
        else:
            frame = frame.astype(object).replace(missing, "a") if missing else frame
            pyreadstat.write_dta(
                frame, path, missing_user_values={"q": ["a"]} if missing else None, **about
            )
        return read_table(path, **options)

    return write_and_read


def ratings_in(table, missing=()):
    return list(read_ratings(table, "q", None, missing)[0])


def test_labelled_cells_show_their_labels_and_count_as_their_codes(labelled):
    table = labelled([1, 4, 7, 99], {1: "Not at all", 7: "Very much"}, missing=99)
    assert table["q"].tolist() == ["Not at all", 4, "Very much", None]
    assert ratings_in(table) == pytest.approx([1, 4, 7, np.nan], nan_ok=True)
    assert origin_of(table).questions == {"q": "How moved were you?"}


def test_an_undeclared_dont_know_is_not_averaged_in(labelled):
    table = labelled([1, 3, 5, 6], {1: "Little", 5: "Much", 6: "Don't know"})
    with pytest.raises(InputError, match="row 4"):
        ratings_in(table)
    assert (
        np.nanmean(ratings_in(table, ["6"])) == np.nanmean(ratings_in(table, ["Don't know"])) == 3
    )


def test_codes_in_alphabetical_order_are_not_taken_for_a_scale(labelled):
    assert ratings_in(labelled([1, 2, 3], {1: "high", 2: "low", 3: "medium"})) == [3, 1, 2]
    german = {1: "hoch", 2: "mittel", 3: "niedrig"}
    with pytest.raises(InputError, match="follow the alphabet"):
        ratings_in(labelled([1, 2, 3], german))
    assert ratings_in(
        labelled([1, 2, 3], german, labels={"hoch": 3, "Mittel": 2, "niedrig": 1})
    ) == [3, 2, 1]
    assert ratings_in(labelled([1, 2, 3], german, codes=True)) == [1, 2, 3]


@pytest.mark.parametrize("codes", [(1, 4, 5, 6), (4, 3, 2, 1)])
def test_codes_that_contradict_a_well_known_scale_are_refused(labelled, codes):
    words = ("Strongly disagree", "Disagree", "Agree", "Strongly agree")
    with pytest.raises(InputError, match="don't rise evenly"):
        ratings_in(labelled(codes, dict(zip(codes, words, strict=True))))


def test_a_labelled_code_beyond_the_labelled_end_is_questioned_in_any_language(labelled):
    with pytest.raises(InputError, match='row 4, column "q": "En tiedä"'):
        ratings_in(labelled([1, 4, 7, 8], {1: "Ei lainkaan", 7: "Erittäin", 8: "En tiedä"}))


def test_a_header_merged_over_two_rows_is_one_header(read):
    def fill(book):
        sheet = sheet_of(book, [[], [None, "empathy", "distress"], ["Sad", 5, 4]])
        sheet.merge_range("A1:A2", "text")
        sheet.merge_range("B1:C1", "Ratings")

    assert read(workbook(fill), "t.xlsx").to_dict("records") == [
        {"text": "Sad", "empathy": 5, "distress": 4}
    ]


def test_a_folder_of_texts(tmp_path):
    for name, text in {
        "p10.txt": "ten\n",
        "p2.TXT": "café",
        "p3.txt": "",
        "x.pdf": "no",
        ".hidden.txt": "no",
    }.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert read_table(tmp_path).to_numpy().tolist() == [
        ["p2.TXT", "café"],
        ["p3.txt", None],
        ["p10.txt", "ten"],
    ]


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"\xd0\xcf\x11\xe0" + bytes(99), "old or password-protected"),
        (b"<!DOCTYPE html><p>Log in", "web page"),
        (zipped(a="x", b="y"), "holds 2 files"),
    ],
    ids=["xls", "html", "zip"],
)
def test_what_is_not_read_says_what_it_is(read, content, advice):
    with pytest.raises(InputError, match=advice):
        read(content)


@pytest.mark.parametrize(
    ("name", "content", "limit"),
    [
        (
            "t.csv",
            "a,b\n1," + "x" * 1_000_001,
            'row 2, column "b" is over the limit of 1,000,000 characters',
        ),
        ("t.csv", "a," * 20_001 + "a\n1", "20,000 columns"),
        ("t.csv", "a," * 19_999 + "a\n" + "1,2\n" * 10_001, "200,000,000 cells"),
        ("t.json", "[" * 100_000, "50 levels"),
        ("t.jsonl", '{"a":' * 60 + "1" + "}" * 60, "50 levels"),
        ("t.jsonl", '{"a":' + "[" * 60 + "]" * 60 + "}", "50 levels"),
    ],
    ids=range(6),
)
def test_limits(read, name, content, limit):
    with pytest.raises(InputError, match=limit):
        read(content, name)


@pytest.mark.parametrize("name", ["t.csv.gz", "t.zip", "t.xlsx", "t.parquet"])
def test_the_limit_on_decompressed_size(read, monkeypatch, name):
    monkeypatch.setitem(LIMITS, "bytes when decompressed", 20)
    with pytest.raises(InputError, match="20 bytes when decompressed"):
        read(FILES[name], name)


def test_the_limit_on_file_size(read, monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes", 20)
    with pytest.raises(InputError, match="20 bytes"):
        read(LINES)
