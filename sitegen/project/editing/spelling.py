"""Writing new values as YAML text. PyYAML's dumper cannot follow the style of a file."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import yaml

New = str | int | Mapping[str, "New"] | list[Mapping[str, "New"]] | None

_PLAIN = re.compile(r"[^\W\d]([^:#\[\]{},?]*[^\s:#\[\]{},?])?")
_PLAIN_IN_BLOCK = re.compile(r"[^\W\d](?!.*(: | #)).*[^\s:]")
_ESCAPED = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_RESOLVER = yaml.resolver.Resolver()


class Style(NamedTuple):
    step: int = 2  # how far a mapping is indented under its key
    dash: int = 2  # and the dash of a list's item


def inline(value: New, in_flow: bool = True) -> str:
    """Return the value on one line."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {inline(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    if isinstance(value, str) and _is_plain(value, in_flow):
        return value
    return _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def pair_lines(key: str, value: New, indent: int, style: Style) -> Iterator[str]:
    start = f"{' ' * indent}{key}:"
    if isinstance(value, Mapping):
        yield start
        for inner, each in value.items():
            yield from pair_lines(inner, each, indent + style.step, style)
    elif isinstance(value, list):
        yield start
        yield from item_lines(value, indent + style.dash, style, is_spaced=key != "columns")
    elif isinstance(value, str) and suits_a_block(value):
        yield f"{start} |-"
        yield from block_lines(value, indent + style.step)
    else:
        yield f"{start} {inline(value, in_flow=False)}"


def item_lines(items: list[Mapping[str, New]], dash: int, style: Style, is_spaced: bool) -> Iterator[str]:
    for number, item in enumerate(items):
        first, *rest = (line for key in item for line in pair_lines(key, item[key], dash + 2, style))
        yield from [""] * (is_spaced and number > 0)
        yield from (f"{' ' * dash}- {first.lstrip()}", *rest)


def suits_a_block(text: str) -> bool:
    return "\n" in text and text == text.strip() and all(line.isprintable() for line in text.split("\n"))


def block_lines(text: str, indent: int) -> list[str]:
    return [line and " " * indent + line for line in text.split("\n")]


def _is_plain(text: str, in_flow: bool) -> bool:
    """Whether it is read back as the same text without quotes, and not as `no` or `null`."""
    if not (
        text.isprintable() and (_PLAIN.fullmatch(text) or (not in_flow and _PLAIN_IN_BLOCK.fullmatch(text)))
    ):
        return False
    return bool(_RESOLVER.resolve(yaml.ScalarNode, text, (True, False)) == _RESOLVER.DEFAULT_SCALAR_TAG)
