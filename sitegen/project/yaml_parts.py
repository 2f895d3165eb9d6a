"""Cutting a large YAML file into parts that can be parsed, and cached, one at a time.

Lines are only looked at, not parsed. A cut inside a quoted or bracketed value leaves a part that does not
parse, and the caller then reads the file whole.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

SMALLEST_CUT = 20_000  # characters; a smaller file is parsed in a few milliseconds
# Each entry of these is a part. Any other section is one part.
_CUT_BY_ENTRY = frozenset({"models", "seeds", "snapshots", "sources", "unit_tests", "exposures"})
_TOP_LINE = re.compile(r"^(?![ #\n]|-\s|\Z)(?:(\w+):(?=\s|\Z))?", re.M)
_START = re.compile(r"(?: *(?:#.*)?\n)*(?:--- *\n)?")
_LIST_HEADING = re.compile(r"\w+: *(?: #.*)?\n(?: *(?:#.*)?\n)*(?=( *)-\s)")
# An anchor reaches into other entries, and YAML counts these other characters as line breaks.
_UNCUTTABLE = re.compile(r"&(?<![^\s\[{,]&)[\w-]|[\x85\u2028\u2029]")


class Part(NamedTuple):
    text: str  # an entry comes after a line that names its section
    lines_before: int


def yaml_parts(text: str) -> list[Part]:
    """Empty for a file that is small, or that is not a plain list of sections."""
    start = _START.match(text)
    if len(text) < SMALLEST_CUT or _UNCUTTABLE.search(text) or not start:
        return []
    tops = list(_TOP_LINE.finditer(text, start.end()))
    keys = [top[1] for top in tops]
    if (
        not (tops and all(keys))
        or len(set(keys)) < len(keys)
        or not _START.fullmatch(text, 0, tops[0].start())
    ):
        return []
    parts, counted, lines = [], 0, 0
    for top, end in zip(tops, [*(top.start() for top in tops[1:]), len(text)], strict=True):
        for heading, first, last in _spans(text, top[1], top.start(), end):
            counted, lines = first, lines + text.count("\n", counted, first)
            parts.append(Part(heading + text[first:last], lines - heading.count("\n")))
    return parts


def _spans(text: str, section: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """The heading to put before each part of a section, and where the part starts and ends."""
    heading = _LIST_HEADING.match(text, start, end) if section in _CUT_BY_ENTRY else None
    if heading is None:
        yield "", start, end
        return
    entries = re.compile(rf"^{heading[1]}-\s", re.M).finditer(text, heading.end(), end)
    for first, last in pairwise([*(entry.start() for entry in entries), end]):
        yield f"{section}:\n", first, last
