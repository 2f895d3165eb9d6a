"""Cutting a template into pieces that many templates share, since compiling Jinja is most of parsing.

`select * from {{ ref('orders') }}` becomes the text `select * from ` and the template `{{ ref(_0) }}` with
`_0` set to 'orders'. Jinja still compiles and runs every tag, but only once for each distinct one.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from sitegen.errors import SitegenError
from sitegen.templating.jinja.blocks import markup

_SELF_CONTAINED = ("if", "for", "call", "filter")
_STATELESS = frozenset({*_SELF_CONTAINED, *(f"end{name}" for name in _SELF_CONTAINED), "elif", "else", "do"})
_STRING = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_PLAIN_CALL = re.compile(r"\{\{-?\s*(ref|source|doc|var)\(((?:\s*_\d\s*,)*\s*_\d\s*)\)\s*-?\}\}")
_UNLIFTABLE = re.compile(r"""\\|['"]\s*['"]""")  # escapes, and strings that Jinja would join


class Piece(NamedTuple):
    offset: int  # in the whole text
    template: str
    strings: Mapping[str, str]
    function: str | None = None  # where the piece only calls this with its strings, and so needs no template


def split(text: str) -> list[str | Piece] | None:
    """None where one piece could affect another, as with `set`, or where the text is not well formed."""
    try:
        marks = list(markup(text))
    except SitegenError:
        return None
    if "\r" in text or any(mark.name not in _STATELESS for mark in marks if mark.kind == "%"):
        return None
    pieces: list[str | Piece] = []
    depth = start = end = 0
    for mark in marks:
        if depth == 0:
            start = mark.start
            pieces.append(_trimmed(text, end, start))
        depth += (mark.name in _SELF_CONTAINED) - mark.name.startswith("end")
        if depth == 0:
            end = mark.end
            if mark.kind != "#":
                pieces.append(Piece(start, *_lifted(text[start:end])))
    pieces.append(_trimmed(text, end, len(text)).removesuffix("\n"))
    return None if depth else [piece for piece in pieces if piece]


def _trimmed(text: str, start: int, end: int) -> str:
    """The text between two tags, less the whitespace that their minus signs take."""
    between = text[start:end]
    if start and text[start - 3] == "-":
        between = between.lstrip()
    return between.rstrip() if text[end + 2 : end + 3] == "-" else between


@lru_cache(maxsize=4096)
def _lifted(template: str) -> tuple[str, Mapping[str, str], str | None]:
    strings: dict[str, str] = {}

    def lift(literal: re.Match[str]) -> str:
        name = f"_{len(strings)}"
        strings[name] = literal[0][1:-1]
        return f" {name} " + "\n" * literal[0].count("\n")

    if template.startswith("{{") and not _UNLIFTABLE.search(template):
        template = _STRING.sub(lift, template)
    call = _PLAIN_CALL.fullmatch(template)
    return template, strings, call[1] if call and call[2].count("_") == len(strings) else None
