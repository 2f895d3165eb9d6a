"""The site's `dictionary.xlsx` and `dictionary.csv`."""

from functools import cache

from sitegen.site.dictionary.cells import guarded
from sitegen.site.dictionary.sheets import Sheet
from sitegen.site.dictionary.workbook import workbook

DICTIONARY_FILES = ("dictionary.xlsx", "dictionary.csv")


def dictionary_files(sheets: tuple[Sheet, Sheet]) -> dict[str, bytes]:
    return dict(zip(DICTIONARY_FILES, (workbook(sheets), _csv(sheets[0])), strict=True))


def _csv(sheet: Sheet) -> bytes:
    """Without the byte-order mark, Korean and Japanese Excel would read it in their own encodings."""
    field = cache(lambda text: '"' + guarded(text).replace('"', '""') + '"')  # most cells repeat
    lines = [",".join(map(field, row)) for row in (sheet.headings, *sheet.rows)]
    return "\r\n".join([*lines, ""]).encode("utf-8-sig")
