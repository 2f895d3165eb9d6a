"""Data as classic scripts, the one form that a page opened from `file://` can load."""

from collections.abc import Hashable
from typing import TypeVar

import msgspec

from sitegen.site.urls import column_anchor

T = TypeVar("T", bound=Hashable)


def data_script(name: str, value: object) -> dict[str, bytes]:
    """The file that `loadData(name)` reads. Browsers parse JSON faster as a string than as code."""
    text = msgspec.json.encode(value).replace(b"\\", b"\\\\").replace(b"'", b"\\'")
    return {f"data/{name}.js": b"provideData(\"%b\",'%b');\n" % (name.encode(), text)}


def unusual_anchor(column: str) -> str:
    """A column's anchor, or "" where scripts can make it by putting `c-` before the name."""
    anchor = column_anchor(column)
    return "" if anchor == f"c-{column}" else anchor


class Interner(dict[T, int]):
    """Numbers each value as it is first looked up, so that a file holds it once."""

    def __missing__(self, value: T) -> int:
        self[value] = number = len(self)
        return number
