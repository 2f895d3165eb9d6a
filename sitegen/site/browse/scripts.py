"""Data files as classic scripts, the only form that a page opened from `file://` can load."""

from collections.abc import Hashable
from typing import TypeVar

import msgspec

from sitegen.site.urls import column_anchor

T = TypeVar("T", bound=Hashable)


def data_script(name: str, value: object) -> dict[str, bytes]:
    """Build the file that `loadData(name)` reads. Browsers parse JSON faster as a string than as code."""
    text = msgspec.json.encode(value).replace(b"\\", b"\\\\").replace(b"'", b"\\'")
    return {f"data/{name}.js": b"provideData(\"%b\",'%b');\n" % (name.encode(), text)}


def unusual_anchor(column: str) -> str:
    """Return a column's anchor, or "" if it is just `c-` and the name, which scripts can derive."""
    anchor = column_anchor(column)
    return "" if anchor == f"c-{column}" else anchor


class Interner(dict[T, int]):
    """Numbers each value when it is first looked up, so that a file stores it once."""

    def __missing__(self, value: T) -> int:
        self[value] = number = len(self)
        return number
