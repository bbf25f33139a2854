import pandas as pd
import pytest

from empathic import EmpathicWarning, InputError
from empathic.tables.origin import name_of

CLEAN = (
    'id,text,rating\n007,"I’m sad, café",5\n7,NA,2\n123456789012345678901234,"None\nof ""it""",7\n'
)
ROWS = [
    ["007", "I’m sad, café", "5"],
    ["7", "NA", "2"],
    ["123456789012345678901234", 'None\nof "it"', "7"],
]


def separated(separator):
    return CLEAN.replace(", ", "\0").replace(",", separator).replace("\0", ", ")


@pytest.mark.filterwarnings("ignore:.*read as cp1252")
@pytest.mark.parametrize(
    "content",
    [
        *(
            CLEAN.encode(e)
            for e in ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ),
        *map(separated, ";\t|"),
        separated(", "),
        "sep=;\n" + separated(";"),
        "My study\n\n" + CLEAN,
        "My study, wave 2\nExported,2026-01-01,\n,,\n" + CLEAN,
        CLEAN.replace("\n7,", "\n\n,,\n  \n7,") + "\n\n",
        CLEAN.replace("id,text,", " id , text ,"),
        CLEAN.replace("rating\n", "rating,\n")
        .replace("5\n", "5,\n")
        .replace("2\n", "2,\n")
        .replace("7\n", "7,\n"),
    ],
)
def test_variants_read_as_the_clean_file(read, content):
    table = read(content)
    assert list(table.columns) == ["id", "text", "rating"]
    assert table.to_numpy().tolist() == ROWS


def test_a_row_of_column_groups_above_the_header_is_skipped(read):
    table = read("Who,,What,,Score,\nperson,age,text,words,empathy,distress\np,30,Sad,1,5,4\n")
    assert table.to_dict("list")["empathy"] == ["5"]


def test_the_index_is_the_row_number_that_a_spreadsheet_shows(read):
    assert list(read("Title\n\n" + CLEAN.replace("\n7,", "\n\n7,")).index) == [4, 6, 7]


def test_one_column_keeps_its_commas(read):
    assert list(read("story\nSad, very\nFine, thanks\n")["story"]) == ["Sad, very", "Fine, thanks"]


def test_decimal_commas_do_not_pass_for_separators(read):
    assert read("a;b\n1,5;2,5\n3,5;4,5\n").to_numpy().tolist() == [["1,5", "2,5"], ["3,5", "4,5"]]


def test_tsv_without_quoting_keeps_its_quotation_marks(read):
    assert list(read('id\ttext\n1\t"No," she said\n2\tfine\n')["text"]) == [
        '"No," she said',
        "fine",
    ]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Мне было очень грустно читать эту историю о семье, которая потеряла дом."),
        ("cp932", "この話を読んで、とても悲しい気持ちになりました。家族のことを考えています。"),
        (
            "cp1250",
            "Było mi bardzo smutno, gdy czytałam tę historię o rodzinie, która straciła dom.",
        ),
        ("cp1252", "Größe, déjà vu, ¿qué pasó? Não sei."),
    ],
)
def test_a_guessed_encoding_gets_a_warning(read, encoding, text):
    with pytest.warns(EmpathicWarning, match=f"read as {encoding}.*--encoding"):
        assert read(f'id,text\n1,"{text}"\n'.encode(encoding))["text"].item() == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('a,b,c\n1,2,3\n1,"open,3\n4,5,6\n', "row 3: a quotation mark"),
        ("a,b,c\n1,2,3\n1,sad, very,3\n4,5,6\n", "row 3: there are 4 cells"),
        ("a,b\n1,é\n2,é\n".encode() + b"3,\xe9\n", "line 4.*mixes encodings"),
        (b"a,b\n1,one\x00two and more\n", "line 2.*NUL"),
        (" \n\n", "is empty"),
    ],
)
def test_what_would_be_misread_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_short_row_gets_a_warning(read):
    with pytest.warns(EmpathicWarning, match="row 3"):
        assert read("a,b,c\n1,2,3\n4,5\n6,7,8\n")["c"].tolist() == ["3", None, "8"]


def test_in_one_column_an_empty_cell_keeps_its_row(read):
    assert read('text\na\n""\n\nb\n')["text"].tolist() == ["a", None, None, "b"]


def test_a_file_without_a_header_gets_a_warning(read):
    with pytest.warns(EmpathicWarning, match="looks like data"):
        read("1,I felt so sorry for that family.\n2,It did not move me at all.\n")


def test_a_header_with_unnamed_columns_is_not_taken_for_a_title(read):
    table = read("id,response,,\np1,I felt sad.,x,y\np2,It was fine.,x,y\n")
    assert list(table["id"]) == ["p1", "p2"]
    with pytest.raises(InputError, match="row 2: there are 2 cells"):
        read("response\nSad, and very much so.\nFine, thank you.\n")
    with pytest.warns(EmpathicWarning, match="row 2 was taken as the header"):
        assert list(read("My study\nid,Q1,Q2\n1,2,3\n").columns) == ["id", "Q1", "Q2"]


def test_stray_quotation_marks_that_swallow_rows_get_a_warning(read):
    with pytest.warns(EmpathicWarning, match="row 2: a cell in quotation marks holds lines"):
        read('id\ttext\n1\t"Why me\n2\tfine\n3\tshe said no"\n')


def test_pandas_can_save_a_table_and_two_files_do_not_share_an_origin(read, tmp_path):
    table = read(CLEAN)
    table.to_parquet(tmp_path / "t.parquet")
    assert pd.read_parquet(tmp_path / "t.parquet").to_numpy().tolist() == ROWS
    assert name_of(table[:1]).endswith("t.csv")
    assert name_of(pd.concat([table, read(CLEAN, "other.csv")])) == "The table"
