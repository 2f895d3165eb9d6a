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
# What a spreadsheet takes for a number, a date, a time, a truth value or the error of a formula.
_VALUE = r"[(.$¥₩]?\d[\d .,:/%()+\-e年月日時分년월일시분]*|true|false|#n/a|#[a-z/0]+[!?]"
_GUARDED = re.compile(rf"'+([{re.escape(_SIGNS)}]|({_VALUE})\Z)", re.I)


def cell_text(text: str) -> str:
    """Return the text as any spreadsheet can hold it."""
    if not text.isprintable():
        text = _NOT_IN_XML.sub("", text)
    text = text.strip()
    return text if len(text) <= LONGEST_CELL else text[: LONGEST_CELL - 1] + "…"


def check_of(description: str) -> str:
    """A checksum, which shows later whether the cell was edited. The letter keeps it from being a number."""
    return f"k{zlib.crc32(' '.join(description.split()).encode()):08x}" if description else ""


def reads_as_value(text: str) -> bool:
    return bool(re.fullmatch(_VALUE, text, re.I))


def guarded(text: str) -> str:
    """A CSV file has no types. An apostrophe keeps `=1+1` from being run, and `007` from becoming 7."""
    return f"'{text}" if _GUARDED.match(f"'{text}") else text


def unguarded(text: str) -> str:
    return text[1:] if _GUARDED.match(text) else text
