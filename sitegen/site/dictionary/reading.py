"""Reading the descriptions that people typed into a dictionary."""

import csv
import io
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sitegen.errors import SitegenError
from sitegen.files import MAX_SOURCE_BYTES, read_text
from sitegen.site.dictionary.cells import (
    CHECK,
    COLUMN,
    DESCRIPTION,
    ID,
    TABLE,
    cell_text,
    check_of,
    reads_as_value,
    unguarded,
)
from sitegen.site.language.messages import ENGLISH, Language, _, speaking

if TYPE_CHECKING:
    from openpyxl.cell import Cell, MergedCell

Rows = Sequence[Sequence[str]]
_ROWS_ABOVE_HEADINGS = 20
# What people call them in a spreadsheet of their own.
_OTHER_SPELLINGS = {
    TABLE: "model tablename modelname 테이블 테이블명 모델 テーブル テーブル名 モデル",
    COLUMN: "columnname field 컬럼 컬럼명 칼럼 열 カラム カラム名 列 列名",
    DESCRIPTION: "설명 説明",
}


class Typed(NamedTuple):
    place: str  # the file, its sheet and the row
    table: str  # its name
    node_id: str  # where the sheet still has it
    column: str  # empty for the table's own description
    description: str
    is_text: bool  # and not a number, date or error, which the spreadsheet may have computed or respelled


class _Headings:
    """Knows the headings in every language, since the site may have had another when the file was made."""

    def __init__(self, languages: Iterable[Language]) -> None:
        self._known = {other: key for key, others in _OTHER_SPELLINGS.items() for other in others.split()}
        for language in (*languages, ENGLISH):
            with speaking(language):
                self._known |= {_plain(_(key)): key for key in (TABLE, COLUMN, DESCRIPTION, ID, CHECK)}

    def of(self, text: str) -> str:
        return self._known.get(_plain(text), "")

    def row_in(self, rows: Rows) -> int:
        """Return its number, or 0."""
        first = enumerate(rows[:_ROWS_ABOVE_HEADINGS], 1)
        return next((number for number, row in first if {TABLE, DESCRIPTION} <= set(map(self.of, row))), 0)


def read_typed(path: Path, languages: Iterable[Language]) -> list[Typed]:
    """Leave out empty descriptions, and those that are still as the site wrote them."""
    known = _Headings(languages)
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        sheets = _workbook_sheets(path)
    elif path.suffix.lower() in (".csv", ".tsv", ".txt"):
        sheets = {str(path): _csv_rows(path, known)}
    else:
        raise SitegenError("Only .xlsx and .csv files are read.", str(path), hint="Save it as .xlsx.")
    if not any(map(known.row_in, sheets.values())):
        hint = "Start from the site's dictionary.xlsx, and keep its first row."
        raise SitegenError(f"No row has the headings {_(TABLE)} and {_(DESCRIPTION)}.", str(path), hint=hint)
    return [typed for place, rows in sheets.items() for typed in _typed(place, rows, known)]


def _typed(place: str, rows: Rows, known: _Headings) -> Iterator[Typed]:
    if not (start := known.row_in(rows)):
        return
    headings = list(map(known.of, rows[start - 1]))
    if twice := next((each for each in headings if each and headings.count(each) > 1), None):
        raise SitegenError(f"Two columns are headed {_(twice)}.", f"{place}, row {start}", hint="Rename one.")
    above = ""
    for number, row in enumerate(rows[start:], start + 1):
        cells = {heading: cell_text(text) for heading, text in zip(headings, row, strict=False)}
        # A CSV file that is saved as a workbook keeps its apostrophes.
        table, node_id, column, said = (unguarded(cells.get(h, "")) for h in (TABLE, ID, COLUMN, DESCRIPTION))
        if not table and column and not node_id:  # only the first of merged cells holds their text
            table = above
        above = table
        if said and cells.get(CHECK) not in (check_of(said), check_of(cells[DESCRIPTION])):
            if (known.of(table), known.of(said)) == (TABLE, DESCRIPTION):  # the headings, repeated
                continue
            is_text = not reads_as_value(cells[DESCRIPTION])
            yield Typed(f"{place}, row {number}", table, node_id, column, said, is_text)


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).lower()))


def _csv_rows(path: Path, known: _Headings) -> Rows:
    """Excel separates cells as the region does, so the separator is the one that gives the headings."""
    text = read_text(path, str(path))
    csv.field_size_limit(MAX_SOURCE_BYTES)
    top = text.split("\n", _ROWS_ABOVE_HEADINGS)[:_ROWS_ABOVE_HEADINGS]
    separator = next((s for s in ",;\t|" if known.row_in(list(csv.reader(top, delimiter=s)))), ",")
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = list(reader)
    except csv.Error as error:
        hint = "Check its quotation marks, or save it as .xlsx."
        raise SitegenError(f"This is not valid CSV: {error}.", str(path), reader.line_num, hint) from None
    start = known.row_in(rows)
    for number, row in enumerate(rows[start:] if start else (), start + 1):
        if any(row[len(rows[start - 1]) :]):  # a description would be cut short, or land on another column
            hint = f"Put quotation marks around text that holds '{separator}'."
            raise SitegenError(
                "It has more cells than there are headings.", f"{path}, row {number}", hint=hint
            )
    return rows


def _workbook_sheets(path: Path) -> dict[str, Rows]:
    import openpyxl

    content = io.BytesIO(path.read_bytes())
    try:
        with warnings.catch_warnings(action="ignore"):  # about features that it does not keep
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs record too few rows
            return {
                f"{path}, sheet {sheet.title}": [list(map(_text_of, row)) for row in sheet.rows]
                for sheet in book.worksheets
            }
    except Exception:  # openpyxl passes on whatever zipfile or the XML parser raises
        hint = "Save it again as an Excel workbook with no password."
        raise SitegenError("This is not a workbook that can be read.", str(path), hint=hint) from None


def _text_of(cell: "Cell | MergedCell") -> str:
    """As a CSV file would have it, where only an apostrophe tells the text `007` from a number."""
    text = "" if cell.value is None else str(cell.value).replace("_x000D_", "")  # Excel's carriage return
    return f"'{text}" if cell.data_type == "s" and reads_as_value(text) else text
