"""Read Parquet files, numpy arrays and DataFrames, whose numbers stay numbers."""

import io

import numpy as np
import pandas as pd

from greedybounds.data.cells import as_cells
from greedybounds.data.layout import NO_HEADER, joined_name
from greedybounds.data.source import Source, reading
from greedybounds.data.table import Table


def read_parquet(source: Source) -> Table:
    from pyarrow import BufferReader, parquet

    with reading(source, "a Parquet file"):
        about = parquet.read_metadata(BufferReader(source.data))
        source.check_size(about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        source.check_bytes(sum(group.total_byte_size for group in groups))
        # Nullable types keep long integer ids exact in a column that has missing cells.
        frame = pd.read_parquet(BufferReader(source.data), dtype_backend="numpy_nullable")
    return read_frame(frame, source)


def read_frame(frame: pd.DataFrame, source: Source | None = None) -> Table:
    """A missing value is a blank cell."""
    if any(frame.index.names) or not isinstance(frame.index, pd.RangeIndex):
        names = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    cells = np.full(frame.shape, "", dtype=object)
    for place, (_, column) in enumerate(frame.items()):
        present = column.dropna().astype(str) if column.dtype.kind in "mM" else column.dropna()
        cells[column.notna(), place] = as_cells(np.asarray(present))
    header = list(map(joined_name, frame.columns.to_frame().to_numpy(object)))
    return Table(source or Source("the DataFrame", b""), header, cells, range(1, len(cells) + 1))


def read_array(source: Source) -> Table:
    with reading(source, "a .npy array"):
        array = np.atleast_1d(np.load(io.BytesIO(source.data), allow_pickle=False))
        fields = array.dtype.names or ()
        if array.ndim > (1 if fields else 2) or any(array[name].ndim > 1 for name in fields):
            raise ValueError(f"it has too many dimensions for a table (shape {array.shape})")
        source.check_size(len(array), len(fields) or array[:1].size)
    parts = [array[name] for name in fields] or [array]
    cells = np.column_stack([as_cells(part.flat).reshape(part.shape) for part in parts])
    if not fields:
        source.notes.append(NO_HEADER)
    header = [joined_name([name]) for name in fields or range(1, cells.shape[1] + 1)]
    return Table(source, header, cells, range(1, len(cells) + 1))
