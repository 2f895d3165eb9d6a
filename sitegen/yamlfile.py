"""Parsing YAML into plain values, with line numbers and limits on size and depth."""

import operator
from functools import lru_cache
from typing import Any

import yaml

from sitegen.errors import SitegenError
from sitegen.yaml_spaces import misplaced_space, refuse_structure_read_as_text

YamlMapping = dict[Any, Any]  # a YAML key may be a number, a date, a boolean or null

MAX_VALUES = 2_000_000
MAX_DEPTH = 100
_TEXT, _MERGE = "tag:yaml.org,2002:str", "tag:yaml.org,2002:merge"


class MappingWithLines(YamlMapping):
    """A mapping that knows its own line and the line of each key."""

    __slots__ = ("line", "lines")
    line: int
    lines: dict[Any, int]


def line_of(mapping: object, key: object = None) -> int:
    """The line of a key in a mapping, or of the mapping itself; 0 when unknown."""
    return mapping.lines.get(key, mapping.line) if isinstance(mapping, MappingWithLines) else 0


class _Loader(yaml.CSafeLoader):
    """Replaces three methods that the C parser calls for every value. In Python they take half its time."""

    resolve = staticmethod(lru_cache(maxsize=4096)(yaml.resolver.Resolver().resolve))  # type: ignore[assignment]
    # These only serve path resolvers, which we do not use, so any C function of the right arity will do.
    descend_resolver, ascend_resolver = staticmethod(operator.is_), staticmethod(tuple)  # type: ignore[assignment]


def parse_yaml(text: str, path: str, lines_before: int = 0) -> Any:
    """`lines_before` is added to the lines of its mappings, where the text is a part of the file."""
    loader = _Loader(text)
    try:
        _refuse_deep_nesting(text)
        root = loader.get_single_node()
        refuse_structure_read_as_text(text)
        return None if root is None else _Builder(loader, lines_before).build(root, 0)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        near = [each.line + step for each in (mark, error.context_mark) if each for step in (1, 0)]
        if unseen := misplaced_space(text, near):
            raise unseen.at(path) from None
        hint = "Check the indentation, and quote any value that holds ': ' or starts with '{{'."
        cause = f"This is not valid YAML: {error.problem}."
        raise SitegenError(cause, hint=hint).at(path, mark.line + 1 if mark else None, text) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        cause = f"This is not valid YAML: it holds the control character U+{error.character:04X}."
        hint = "Delete it." if error.character else "The file may be UTF-16. Save it as UTF-8."
        raise SitegenError(cause, path, line, hint) from None
    except SitegenError as error:
        raise error.at(path, text=text) from None
    finally:
        loader.dispose()


def parse_mapping(text: str, path: str, lines_before: int = 0) -> YamlMapping:
    """Parse a file whose top level is `key: value` pairs. An empty file gives {}."""
    content = parse_yaml(text, path, lines_before)
    if not isinstance(content, dict | None):
        raise SitegenError("The top level of this file must be `key: value` pairs.").at(path, 1, text)
    return content or {}


def _refuse_deep_nesting(text: str) -> None:
    """Check the depth first, since libyaml's composer recurses without a limit and would crash."""
    if text.count("[") + text.count("{") + text.count("- ") + text.count("? ") < 5_000:
        return
    depth = 0
    for event in yaml.parse(text, yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise _too_deep(event.start_mark.line + 1 if event.start_mark else 1)


def _too_deep(line: int) -> SitegenError:
    return SitegenError(f"The YAML nests past the limit of {MAX_DEPTH} levels.", line=line)


class _Builder:
    """Builds a fresh copy for every alias, counting values so that an alias bomb stops early."""

    def __init__(self, loader: yaml.CSafeLoader, lines_before: int) -> None:
        self.loader, self.first_line = loader, lines_before + 1
        self.values = 0

    def build(self, node: yaml.Node, depth: int) -> Any:
        self.values += 1
        if node.tag == _TEXT and node.value.__class__ is str:
            return node.value
        line = node.start_mark.line + self.first_line
        if isinstance(node, yaml.ScalarNode):
            try:
                return self.loader.construct_object(node)
            except (ValueError, LookupError, AttributeError):
                kind = node.tag.rpartition(":")[2]
                raise SitegenError(
                    f"'{node.value}' is not a valid {kind}.", line=line, hint="Put it in quotes."
                ) from None
        if depth > MAX_DEPTH:
            raise _too_deep(line)
        if self.values > MAX_VALUES:
            raise SitegenError(f"The YAML expands past the limit of {MAX_VALUES:,} values.", line=line)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, depth + 1) for item in node.value]
        return self._mapping(node, line, depth + 1)

    def _mapping(self, node: yaml.Node, line: int, depth: int) -> MappingWithLines:
        mapping = MappingWithLines()
        mapping.line, mapping.lines = line, {}
        for key_node, value_node in node.value:
            key_line = key_node.start_mark.line + self.first_line
            value = self.build(value_node, depth)
            if key_node.tag == _MERGE:
                for merged in value if isinstance(value, list) else [value]:
                    if not isinstance(merged, dict):
                        raise SitegenError("`<<` can only merge mappings.", line=key_line)
                    mapping.update({k: v for k, v in merged.items() if k not in mapping})
            elif isinstance(key_node, yaml.ScalarNode):
                key = self.build(key_node, depth)
                mapping[key], mapping.lines[key] = value, key_line
            else:
                hint = "Put quotes around a value that starts with '{{'."
                raise SitegenError("A YAML key must be plain text.", line=key_line, hint=hint)
        return mapping
