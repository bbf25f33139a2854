import faulthandler
import io
import zipfile
from random import Random

import pandas as pd
import pyreadstat
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from empathic import InputError, read_table
from empathic.reports.inspection import Inspection
from empathic.tables.write import write_table

pytestmark = pytest.mark.filterwarnings("ignore::empathic.EmpathicWarning")
SEEDED = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=300,
    suppress_health_check=list(HealthCheck),
)
WRITTEN = [".csv", ".tsv", ".xlsx", ".parquet", ".jsonl"]
AWKWARD = [
    "007",
    "NA",
    "null",
    "1e5",
    "5,5",
    "5.50",
    "-0",
    "12",
    "0.5",
    "=1",
    "1" * 24,
    '"',
    '""',
    "'",
    " ",
    *",;\t|\r\n",
    "_x0041_",
]
CELLS = st.none() | st.lists(
    st.sampled_from(AWKWARD)
    | st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=8),
    min_size=1,
    max_size=3,
).map("".join)
NAMES = st.lists(
    st.sampled_from(["text", "Q1", "a, b", "é;", 'say "x"', "=c", "1"]),
    min_size=1,
    max_size=4,
    unique=True,
)


@pytest.fixture(autouse=True)
def _no_hang():
    faulthandler.dump_traceback_later(300, exit=True)  # this also ends a loop inside a C library
    yield
    faulthandler.cancel_dump_traceback_later()


@pytest.mark.parametrize("suffix", WRITTEN)
@SEEDED
@given(data=st.data(), names=NAMES)
def test_writing_and_reading_keeps_every_cell(tmp_path, suffix, data, names):
    rows = data.draw(
        st.lists(st.lists(CELLS, min_size=len(names), max_size=len(names)), min_size=1, max_size=5)
    )
    rows = [[f"r{number}", *row] for number, row in enumerate(rows)]  # an empty row is only layout
    write_table(
        pd.DataFrame(rows, columns=["id", *names], dtype=object), tmp_path / f"t{suffix}", raw=True
    )
    table = read_table(tmp_path / f"t{suffix}")
    assert list(table.columns) == ["id", *names]
    assert [
        [None if cell is None else str(cell) for cell in row] for row in table.to_numpy()
    ] == rows


def reads_or_refuses(path, content):
    path.write_bytes(content)
    try:
        table = read_table(path)
    except InputError as error:
        return path.name in str(error)
    return Inspection(table, {}, ()).to_dict()["rows"] > 0


@pytest.mark.parametrize("suffix", [".csv", ".json"])
@SEEDED
@given(
    content=st.lists(
        st.binary(max_size=12)
        | st.sampled_from(
            [
                *(
                    b"\xff\xfe",
                    b"\x1f\x8b",
                    b"PK\x03\x04",
                    b"PAR1",
                    b"$FL2",
                    b"<stata_dta>",
                    b"sep=",
                ),
                *(b"text", b"rating", b"Q1", b"5", b'"columns"', b'"data"', b"null", b'"a":'),
                *(bytes([byte]) for byte in b',;\t\n\r"[]{}:'),
            ]
        ),
        max_size=30,
    ).map(b"".join)
)
def test_arbitrary_bytes_give_a_table_or_our_own_error(tmp_path, suffix, content):
    assert reads_or_refuses(tmp_path / f"t{suffix}", content)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    table = pd.DataFrame({"text": ["sad", "café, too", "fine"], "rating": [1.0, 5.0, 7.0]})
    for suffix in WRITTEN:
        write_table(table, folder / f"t{suffix}")
    labels = {"variable_value_labels": {"rating": {1: "None", 7: "Much"}}}
    pyreadstat.write_sav(table, folder / "t.sav", **labels)
    pyreadstat.write_dta(table, folder / "t.dta", **labels)
    return {path.suffix: path.read_bytes() for path in folder.iterdir()}


def damaged(content, random):
    content = bytearray(content)
    for _ in range(random.randint(1, 4)):
        start, removed = random.randrange(len(content)), random.choice([1, 1, 1, 0, 5])
        content[start : start + removed] = random.choice(
            [b"\0", b"\xff", b"\x7f", b"9", random.randbytes(1)]
        )
    return bytes(content)


@pytest.mark.parametrize("suffix", [".sav", ".dta"])
@settings(SEEDED, max_examples=40)  # each starts a process
@given(seed=st.integers(0))
def test_a_damaged_labelled_file_gives_a_table_or_our_own_error(tmp_path, samples, suffix, seed):
    assert reads_or_refuses(tmp_path / f"t{suffix}", damaged(samples[suffix], Random(seed)))


@pytest.mark.parametrize("suffix", WRITTEN)
@SEEDED
@given(seed=st.integers(0))
def test_a_damaged_file_gives_a_table_or_our_own_error(tmp_path, samples, suffix, seed):
    random = Random(seed)
    content = damaged(samples[suffix], random)
    if suffix == ".xlsx":  # inside the archive, or its checksums would stop nearly every case
        source, packed = zipfile.ZipFile(io.BytesIO(samples[suffix])), io.BytesIO()
        victim = random.choice([name for name in source.namelist() if name.startswith("xl/")])
        with zipfile.ZipFile(packed, "w") as archive:
            for name in source.namelist():
                archive.writestr(
                    name,
                    damaged(source.read(name), random) if name == victim else source.read(name),
                )
        content = random.choice([content, *[packed.getvalue()] * 4])
    assert reads_or_refuses(tmp_path / f"t{suffix}", content)
