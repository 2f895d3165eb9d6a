"""Finding the top-level `{% macro %}`, `{% docs %}` and similar blocks of a file without compiling it."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from sitegen.errors import SitegenError

_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_OPENING = re.compile(r"\{[%#{]")
_TAG = re.compile(rf"\{{%[-+]?\s*(\w*)((?:{_STRING}|[^%]|%(?!\}}))*+)%\}}", re.S)
_EXPRESSION = re.compile(rf"\{{\{{(?:{_STRING}|[^}}]|\}}(?!\}}))*+\}}\}}", re.S)
_END_RAW = re.compile(r"\{%[-+]?\s*endraw\s*[-+]?%\}")
_NAME = re.compile(r"\s*([^\W\d][\w-]*)")


class Block(NamedTuple):
    kind: str
    name: str
    text: str  # from the opening tag through the closing one, with the whitespace that they strip
    body: str
    line: int
    body_line: int


def find_blocks(text: str, kinds: Collection[str], path: str) -> list[Block]:
    blocks: list[Block] = []
    opening: re.Match[str] | None = None
    depth, line, counted = 0, 1, 0
    for tag in _tags(text, path):
        if opening is None and tag[1] in kinds:
            opening, depth = tag, 1
            line, counted = line + text.count("\n", counted, tag.start()), tag.start()
        elif opening is not None:
            depth += (tag[1] == opening[1]) - (tag[1] == f"end{opening[1]}")
            if depth == 0:
                blocks.append(_block(text, opening, tag, line, path))
                opening = None
    if opening is not None:
        hint = f"Close it with {{% end{opening[1]} %}}."
        raise SitegenError(f"This `{opening[1]}` block never ends.", hint=hint).at(path, line, text)
    return blocks


def _block(text: str, opening: re.Match[str], closing: re.Match[str], line: int, path: str) -> Block:
    name = _NAME.match(opening[2])
    if not name:
        raise SitegenError(f"This `{opening[1]}` block needs a name.").at(path, line, text)
    start, end = opening.start(), closing.end()
    before = text[:start].rstrip() if opening[0].startswith("{%-") else text[:start]
    start = start if before.endswith("-%}") else len(before)
    end = len(text) - len(text[end:].lstrip()) if closing[0].endswith("-%}") else end
    return Block(
        kind=opening[1],
        name=name[1].rstrip("-"),
        text=text[start:end],
        body=text[opening.end() : closing.start()],
        line=line,
        body_line=line + opening[0].count("\n"),
    )


def _tags(text: str, path: str) -> Iterator[re.Match[str]]:
    """Every `{% ... %}` outside comments, expressions and raw blocks."""
    position = 0
    while opening := _OPENING.search(text, position):
        start = opening.start()
        if opening[0] == "{#":
            position = text.find("#}", start + 2) + 2
        elif opening[0] == "{{":
            expression = _EXPRESSION.match(text, start)
            position = expression.end() if expression else 0
        elif (tag := _TAG.match(text, start)) and tag[1] == "raw":
            end = _END_RAW.search(text, tag.end())
            position = end.end() if end else 0
        elif tag:
            position = tag.end()
            yield tag
        if position <= start + 1:
            line = text.count("\n", 0, start) + 1
            raise SitegenError(f"This `{opening[0]}` is never closed.").at(path, line, text)
