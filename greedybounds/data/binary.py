"""Read workbooks, Parquet files, numpy arrays and DataFrames, whose numbers stay numbers."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

import numpy as np
import pandas as pd

from greedybounds.data.cells import UNSAVED, Cells, as_cells, is_number
from greedybounds.data.layout import NO_HEADER, Row, data_table, find_layout, joined_name
from greedybounds.data.source import Source, TooLarge
from greedybounds.data.table import Table, listed

_TOP_ROWS = 1000


def read_workbook(source: Source) -> Table:
    """Read the first visible sheet that holds a number, or else the largest."""
    from openpyxl import load_workbook

    with _reading(source, "an .xlsx workbook"):
        file = io.BytesIO(source.data)
        source.check_bytes(sum(part.file_size for part in ZipFile(file).infolist()))
        workbook = load_workbook(file, read_only=True, data_only=True)
        sheets = {}
        for sheet in (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"):
            cells = sheets[sheet.title] = _sheet_cells(source, sheet)
            if any(is_number(str(cell)) for cell in cells.flat):
                sheets = {sheet.title: cells}
                break
        title, cells = max(sheets.items(), key=lambda item: item[1].size)
    if others := [repr(name) for name in workbook.sheetnames if name != title]:
        source.notes.append(f"Read the sheet {title!r}, and not {listed(others)}.")
        source.name += f" (sheet {title})"
    if not cells.size:
        raise ValueError(f"{source.name} is empty")
    # A table may begin to the right of column A.
    cells = cells[:, (cells != "").any(axis=0).argmax() :]
    rows = [Row(n, n + 1, row) for n, row in enumerate(cells.tolist())]
    # The header is found from a copy of the top rows as text.
    end = (cells != "").any(axis=1).argmax() + _TOP_ROWS
    top = [row._replace(cells=list(map(str, row.cells))) for row in rows[:end]]
    layout = find_layout(source, [",".join(row.cells) for row in top], top, ",")
    return data_table(source, layout, rows[layout.end :], object)


def _sheet_cells(source: Source, sheet: Any) -> Cells:
    """Return the cells from A1 to the last row and column that hold something."""
    from openpyxl.utils import coordinate_to_tuple, range_boundaries

    sheet.reset_dimensions()  # The size that a sheet declares may be too small or too large.
    filled = (cell for row in sheet.rows for cell in row if cell.value is not None)
    values = {(cell.row, cell.column): cell.value for cell in filled}
    merged = []
    # Only the XML tells of merged cells and unsaved formulas, unless every sheet is loaded whole.
    for _, element in iterparse(sheet._get_source()):
        if element.tag.endswith("}mergeCell"):
            merged.append(range_boundaries(element.attrib["ref"]))
        elif element.tag.endswith("}row"):
            element.clear()
        elif len(element) and element[0].tag.endswith("}f") and "r" in element.attrib:
            unsaved = "" if element.get("t") == "str" else UNSAVED  # "str" saved an empty text.
            values.setdefault(coordinate_to_tuple(element.attrib["r"]), unsaved)

    values = {place: value for place, value in values.items() if str(value).strip()}
    rows, columns = np.array(list(values), dtype=int).reshape(-1, 2).T
    source.check_size(*(shape := (rows.max(initial=0), columns.max(initial=0))))
    cells = np.full(shape, "", dtype=object)
    cells[rows - 1, columns - 1] = as_cells(values.values())
    # A merged cell counts in each of its rows. Spread sideways, a title would pass for a header.
    for left, top, _, bottom in merged:
        cells[top:bottom, left - 1 : left] = cells[top - 1 : top, left - 1 : left]
    return cells


def read_parquet(source: Source) -> Table:
    from pyarrow import BufferReader, parquet

    with _reading(source, "a Parquet file"):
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
    with _reading(source, "a .npy array"):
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


@contextmanager
def _reading(source: Source, kind: str) -> Iterator[None]:
    """Give one ValueError for the many kinds of error that a damaged file raises in a library."""
    try:
        # openpyxl warns about styles and extensions, which have no bearing on the cells.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    except (TooLarge, ImportError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise ValueError(f"{source.name} cannot be read as {kind}: {cause}") from None
