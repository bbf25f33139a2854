import logging
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from empathic import InputError, read_table
from empathic.tables.write import write_table

RISKY = ["=1+1", "+SUM(A1)", "-cmd", "@me", " =2", "\t=3"]
TABLE = pd.DataFrame(
    {
        "=name": [*RISKY, "-5", "a;=1"],
        "id": ["007", *"1234567"],
        "age": ["30", None, *"123456"],
        "score": -1.5,
    }
)


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
def test_text_that_would_run_is_escaped_and_counted_unless_raw(tmp_path, caplog, suffix):
    path = tmp_path / f"t{suffix}"
    with caplog.at_level(logging.INFO, "empathic"):
        write_table(TABLE, path)
    assert "7 cells would run as a formula" in caplog.text
    assert list(read_table(path)["'=name"]) == [*(f"'{text}" for text in RISKY), "-5", "a;=1"]
    assert '"a;=1"' in path.read_text()  # one cell in a spreadsheet that splits at semicolons
    write_table(TABLE, path, raw=True)
    assert list(read_table(path)["=name"]) == list(TABLE["=name"])


def test_xlsx_types_text_as_text_and_plain_numbers_as_numbers(tmp_path):
    write_table(TABLE, tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert {cell.data_type for column in "AB" for cell in sheet[column]} == {"s"}
    assert [cell.value for cell in sheet[2]] == ["=1+1", "007", 30, -1.5]


def test_what_a_sheet_cannot_hold_is_refused_and_the_old_file_stays(tmp_path):
    (tmp_path / "t.xlsx").write_text("earlier")
    with pytest.raises(InputError, match="longer than an Excel cell"):
        write_table(pd.DataFrame({"text": ["x" * 40_000]}), tmp_path / "t.xlsx")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_file_that_excel_holds_open_gets_a_plain_message(tmp_path, monkeypatch):
    def locked(*_):  # only Windows locks files this way
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(InputError, match="open in Excel"):
        write_table(TABLE, tmp_path / "t.csv")
    assert list(tmp_path.iterdir()) == []
