"""Finding the top-level `{% macro %}`, `{% docs %}` and similar blocks of a file without compiling it."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from sitegen.errors import SitegenError

_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_OPENING = re.compile(r"\{[%#{]")
_ENDS = {
    "%": re.compile(rf"\{{%[-+]?\s*(\w*)(?:{_STRING}|[^%]|%(?!\}}))*+%\}}", re.S),
    "{": re.compile(rf"\{{\{{(?:{_STRING}|[^}}]|\}}(?!\}}))*+\}}\}}", re.S),
    "#": re.compile(r"\{#.*?#\}", re.S),
}
_END_RAW = re.compile(r"\{%[-+]?\s*endraw\s*[-+]?%\}")
_NAME = re.compile(r"\{%[-+]?\s*\w+\s+([^\W\d][\w-]*)")


class Block(NamedTuple):
    kind: str
    name: str
    text: str  # from the opening tag through the closing one, with the whitespace that they strip
    body: str
    line: int
    body_line: int


class Mark(NamedTuple):
    kind: str  # `%` for a tag, `{` for an expression and `#` for a comment
    name: str  # of a tag
    start: int
    end: int


def markup(text: str) -> Iterator[Mark]:
    """Yield every tag, expression and comment. A whole `raw` block counts as one tag."""
    position = 0
    while opening := _OPENING.search(text, position):
        start, kind, name = opening.start(), opening[0][1], ""
        found = _ENDS[kind].match(text, start)
        if found and kind == "%" and (name := found[1]) == "raw":
            found = _END_RAW.search(text, found.end())
        if not found:
            raise SitegenError(f"This `{opening[0]}` is never closed.", line=text.count("\n", 0, start) + 1)
        position = found.end()
        yield Mark(kind, name, start, position)


def find_blocks(text: str, kinds: Collection[str], path: str) -> list[Block]:
    try:
        return list(_blocks(text, kinds))
    except SitegenError as error:
        raise error.at(path, text=text) from None


def _blocks(text: str, kinds: Collection[str]) -> Iterator[Block]:
    opening: Mark | None = None
    depth, line, counted = 0, 1, 0
    for mark in markup(text):
        if opening is None and mark.name in kinds:
            opening, depth = mark, 1
            line, counted = line + text.count("\n", counted, mark.start), mark.start
        elif opening is not None:
            depth += (mark.name == opening.name) - (mark.name == f"end{opening.name}")
            if depth == 0:
                yield _block(text, opening, mark, line)
                opening = None
    if opening is not None:
        hint = f"Close it with {{% end{opening.name} %}}."
        raise SitegenError(f"This `{opening.name}` block never ends.", line=line, hint=hint)


def _block(text: str, opening: Mark, closing: Mark, line: int) -> Block:
    name = _NAME.match(text, opening.start, opening.end)
    if not name:
        raise SitegenError(f"This `{opening.name}` block needs a name.", line=line)
    start, end = opening.start, closing.end
    if text[start + 2] == "-" and not (before := text[:start].rstrip()).endswith("-%}"):
        start = len(before)
    if text[end - 3] == "-":
        end = len(text) - len(text[end:].lstrip())
    return Block(
        kind=opening.name,
        name=name[1].rstrip("-"),
        text=text[start:end],
        body=text[opening.end : closing.start],
        line=line,
        body_line=line + text.count("\n", opening.start, opening.end),
    )
