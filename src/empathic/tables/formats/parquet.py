"""Read a Parquet file."""

import pandas as pd
import pyarrow
import pyarrow.parquet

from empathic.tables.formats.grid import unique_names
from empathic.tables.formats.limits import check_limit, check_shape
from empathic.tables.formats.source import library_errors
from empathic.tables.origin import Origin, with_origin


def read_parquet(data: bytes, name: str) -> pd.DataFrame:
    with library_errors(name, "a Parquet file"):
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        metadata, names = file.metadata, file.schema_arrow.names
        check_shape(name, metadata.num_rows, metadata.num_columns)
        declared = sum(
            metadata.row_group(n).total_byte_size for n in range(metadata.num_row_groups)
        )
        check_limit(name, "bytes when decompressed", declared)
        columns: list[list[object]] = [[] for _ in names]
        size = 0
        # In small batches, since a repeated text is stored once and grows only as it is read.
        for batch in file.iter_batches(batch_size=1000, use_threads=False):
            check_limit(name, "bytes when decompressed", size := size + batch.nbytes)
            for cells, column in zip(columns, batch.columns, strict=True):
                cells.extend(map(_cell, column.to_pylist()))  # as Python's, so no id loses a digit
    table = pd.DataFrame(dict(zip(unique_names(names), columns, strict=True)), dtype=object)
    table.index += 1
    return with_origin(table, Origin(name, "Parquet"))


def _cell(value: object) -> object:
    value = value.decode() if isinstance(value, bytes) else value
    return None if value == "" or value != value else value
