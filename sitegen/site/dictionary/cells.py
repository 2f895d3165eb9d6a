"""The headings and encodings on which writing a dictionary and reading it back must agree."""

import re
import zlib

from sitegen.site.language.messages import Np_

TABLE = Np_("dictionary", "Table")
COLUMN = Np_("dictionary", "Column")
DESCRIPTION = Np_("dictionary", "Description")
ID, CHECK = "ID", "Check"  # for sitegen to read, and so never translated
LONGEST_CELL = 32_767 // 2  # Excel's limit, which counts an emoji twice

_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
# Excel also starts a formula with the full-width signs.
_SIGNS = "=+-@＝＋－＠"
_GUARDED = re.compile(f"'+[{re.escape(_SIGNS)}]")


def cell_text(text: str) -> str:
    """Return the text as any spreadsheet can hold it."""
    if not text.isprintable():
        text = _NOT_IN_XML.sub("", text)
    text = text.strip()
    return text if len(text) <= LONGEST_CELL else text[: LONGEST_CELL - 1] + "…"


def check_of(description: str) -> str:
    """A checksum, which shows later whether the cell was edited. The letter keeps it from being a number."""
    return f"k{zlib.crc32(' '.join(description.split()).encode()):08x}" if description else ""


def guarded(text: str) -> str:
    """A CSV file has no types, so an apostrophe keeps a spreadsheet from running the text as a formula."""
    return f"'{text}" if _GUARDED.match(f"'{text}") else text


def unguarded(text: str) -> str:
    return text[1:] if _GUARDED.match(text) else text
