"""Writing sheets of text as an .xlsx file."""

import io
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING

from sitegen.site.dictionary.sheets import Sheet

if TYPE_CHECKING:
    from xlsxwriter import Workbook

_WIDE = 40  # a column of this width holds long text, which wraps
_LINE_HEIGHT, _HIGHEST_ROW = 15, 405  # in points
# The Text format keeps what is typed into a cell from being taken for a formula or a date.
_TEXT = {"num_format": 49, "valign": "top"}


def workbook(sheets: Sequence[Sheet]) -> bytes:
    """Its date is fixed, so the same sheets give the same bytes."""
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(1980, 1, 1)})
        for sheet in sheets:
            _add_sheet(book, sheet)
    return content.getvalue()


def _add_sheet(book: "Workbook", sheet: Sheet) -> None:
    """The headings stay in view, and have filters. Hidden columns are inside those, and so sort along."""
    from xlsxwriter.exceptions import XlsxInputError

    try:
        page = book.add_worksheet(sheet.name)
    except XlsxInputError:  # a translation that Excel refuses as a name
        page = book.add_worksheet()
    page.freeze_panes(1, 0)
    page.autofilter(0, 0, len(sheet.rows), len(sheet.widths) - 1)
    bold = book.add_format(_TEXT | {"bold": True, "bg_color": "#E8EAF6"})
    for column, (heading, width) in enumerate(zip(sheet.headings, sheet.widths, strict=True)):
        style = book.add_format(_TEXT | {"text_wrap": width >= _WIDE})
        page.set_column(column, column, width or 20, style, {"hidden": not width})
        page.write_string(0, column, heading, bold)
    wide = [(column, width) for column, width in enumerate(sheet.widths) if width >= _WIDE]
    height_of = cache(_height)
    for number, row in enumerate(sheet.rows, 1):
        if (height := max(height_of(row[column], width) for column, width in wide)) > _LINE_HEIGHT:
            page.set_row(number, height)
        for column, text in enumerate(row):
            if text:  # an empty cell takes its column's format
                page.write_string(number, column, text)


def _height(text: str, width: int) -> int:
    """An estimate, since LibreOffice does not fit a row to its wrapped text when it opens the file.

    A Korean or Japanese letter takes three bytes and the room of two. Long names wrap early.
    """
    rooms = ((len(line) + len(line.encode())) // 2 for line in text.split("\n"))
    lines = sum(1 + room * 5 // (4 * width) * (room > width) for room in rooms)
    return min(_LINE_HEIGHT * lines, _HIGHEST_ROW)
