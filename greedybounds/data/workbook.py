"""Read an .xlsx workbook.

openpyxl streams the values. It tells of merged cells only if it loads every sheet whole, and it
gives an unsaved formula as an empty cell, so those two are read from the sheet's XML (ECMA-376).
"""

import io
import posixpath
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

import numpy as np

from greedybounds.data.cells import UNSAVED, Cells, as_cells, is_number
from greedybounds.data.layout import Row, data_table, find_layout
from greedybounds.data.source import Source, reading
from greedybounds.data.table import Table, listed
from greedybounds.data.units import has_known_unit

_TOP_ROWS = 1000
_RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_STRICT_RELATIONSHIPS = "http://purl.oclc.org/ooxml/officeDocument/relationships"


class _Relationship(NamedTuple):
    """A link from one file in the archive to another."""

    kind: str
    path: str


def read_workbook(source: Source) -> Table:
    """Read the first visible sheet that holds a number, or else the largest."""
    from openpyxl import load_workbook

    with reading(source, "an .xlsx workbook"):
        archive = ZipFile(io.BytesIO(source.data))
        source.check_bytes(sum(part.file_size for part in archive.infolist()))
        workbook_path = _workbook_path(archive)
        workbook = load_workbook(io.BytesIO(source.data), read_only=True, data_only=True)
        paths = _sheet_paths(archive, workbook_path)
        visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        if not visible:
            raise ValueError("it has no visible sheet of cells")
        sheets = {}
        for sheet in visible:
            cells = _sheet_cells(source, sheet, archive, paths[sheet.title])
            if any(is_number(text) or has_known_unit(text) for text in map(str, cells.flat)):
                sheets = {sheet.title: cells}
                break
            sheets[sheet.title] = cells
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


def _workbook_path(archive: ZipFile) -> str:
    """Return the path of the file that lists the sheets."""
    if "_rels/.rels" in archive.namelist():
        for kind, path in _relationships(archive, "").values():
            if kind == f"{_RELATIONSHIPS}/officeDocument":
                return path
            if kind == f"{_STRICT_RELATIONSHIPS}/officeDocument":
                raise ValueError(
                    'it is in the Strict Open XML format; save it as "Excel Workbook" or CSV'
                )
    raise ValueError(
        "it is another kind of zip archive, such as .zip, .ods or .npz; "
        "unpack it, or save the table as .xlsx or CSV"
    )


def _sheet_paths(archive: ZipFile, workbook_path: str) -> dict[str, str]:
    """Return the path of each sheet's XML, by the sheet's title."""
    links = _relationships(archive, workbook_path)
    sheets = fromstring(archive.read(workbook_path)).iterfind("{*}sheets/{*}sheet")
    ids = {sheet.attrib["name"]: sheet.get(f"{{{_RELATIONSHIPS}}}id", "") for sheet in sheets}
    return {title: links[link].path for title, link in ids.items() if link in links}


def _relationships(archive: ZipFile, path: str) -> dict[str, _Relationship]:
    """Return a file's links by their ids. The path "" stands for the archive itself."""
    folder, name = posixpath.split(path)
    links = {}
    for link in fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels"))):
        target = posixpath.normpath(posixpath.join(folder, link.attrib["Target"]))
        links[link.attrib["Id"]] = _Relationship(link.attrib["Type"], target.lstrip("/"))
    return links


def _sheet_cells(source: Source, sheet: Any, archive: ZipFile, path: str) -> Cells:
    """Return the cells from A1 to the last row and column that hold something."""
    from openpyxl.utils import coordinate_to_tuple, range_boundaries

    sheet.reset_dimensions()  # The size that a sheet declares may be too small or too large.
    filled = (cell for row in sheet.rows for cell in row if cell.value is not None)
    values = {(cell.row, cell.column): cell.value for cell in filled}
    merged = []
    with archive.open(path) as xml:
        for _, element in iterparse(xml):
            if element.tag.endswith("}mergeCell"):
                merged.append(range_boundaries(element.attrib["ref"]))
            elif element.tag.endswith("}row"):
                element.clear()
            elif _is_formula(element):
                unsaved = "" if element.get("t") == "str" else UNSAVED  # "str" saved an empty text.
                values.setdefault(coordinate_to_tuple(element.attrib["r"]), unsaved)

    values = {place: value for place, value in values.items() if str(value).strip()}
    rows, columns = np.array(list(values), dtype=int).reshape(-1, 2).T
    shape = (rows.max(initial=0), columns.max(initial=0))
    source.check_size(*shape)
    cells = np.full(shape, "", dtype=object)
    cells[rows - 1, columns - 1] = as_cells(values.values())
    # A merged cell counts in each of its rows. Spread sideways, a title would pass for a header.
    for left, top, _, bottom in merged:
        cells[top:bottom, left - 1 : left] = cells[top - 1 : top, left - 1 : left]
    return cells


def _is_formula(element: Element) -> bool:
    return len(element) > 0 and element[0].tag.endswith("}f") and "r" in element.attrib
