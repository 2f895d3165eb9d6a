"""Parsing only the families that have changed since the last command."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

import msgspec

from sitegen.cache import Cache, digest
from sitegen.manifest.dbt_writer import encode
from sitegen.manifest.nodes import Doc
from sitegen.project.families import Content, Family, read_families
from sitegen.project.nodes.builder import NodeBuilder
from sitegen.project.nodes.declarations import Declarations, FamilyParser
from sitegen.project.nodes.properties import PropertiesFile
from sitegen.project.settings.project import Project
from sitegen.project.yaml_entry import ErrorCollector
from sitegen.templating.invocation import Invocation
from sitegen.templating.jinja.observed import Observed

# Left out of the cache key. They affect parsing only if a template reads the flags, which `Observed` records.
_FLAGS_NOT_IN_KEY = frozenset(
    {
        "which",
        "invocation_command",
        "select",
        "exclude",
        "selector",
        "indirect_selection",
        "keep_unlinked",
        "offline",
    }
    | {"resource_types", "exclude_resource_types", "state", "fail_fast", "project_dir"}
)
_DECODER = msgspec.json.Decoder(Declarations)


class CachedParse(NamedTuple):
    """A parsed family, as the cache holds it."""

    key: str
    encoded: bytes


class ParsedFamily(NamedTuple):
    """What a later save is compared with. Linking changes the nodes themselves, so they are kept encoded."""

    content: Content
    properties: list[PropertiesFile]
    observed: Observed
    encoded: bytes  # its `Declarations`
    is_cached: bool  # else it is parsed every time


# Parses families in worker processes. It yields, in order, each one's result, or None if it is not cacheable.
ParseInWorkers = Callable[[list[Content]], Iterator[CachedParse | None]]


class ParseCache:
    def __init__(
        self, project: Project, invocation: Invocation, docs: Mapping[str, Doc], collector: ErrorCollector
    ) -> None:
        self._project, self._invocation, self._docs, self._collector = project, invocation, docs, collector
        self.settings_digest = settings_digest(project, invocation)

    def declarations(
        self, cache: Cache, parse_in_workers: ParseInWorkers
    ) -> Iterator[tuple[Declarations, ParsedFamily]]:
        families = read_families(self._project, cache, self._collector)
        names = [node.name for family in families for node in family.nodes]
        contents = [family.content for family in families]
        keys = list(map(self._key, contents))
        new = {key: content for key, content in zip(keys, contents, strict=True) if key not in cache}
        from_workers = parse_in_workers(list(new.values()))
        for key, content, family in zip(keys, contents, families, strict=True):
            if key in new and (parsed := next(from_workers, None)):
                cache.put(*parsed)
            yield self._declared(family, content, key, cache, names)

    def declared(self, family: Family, cache: Cache) -> tuple[Declarations, ParsedFamily]:
        content = family.content
        return self._declared(family, content, self._key(content), cache, [])

    def parse_for_cache(self, content: Content) -> CachedParse | None:
        encoded = self._parse(Family.of_content(content, self._project), [])[1]
        return CachedParse(self._key(content), encoded) if encoded else None

    def _key(self, content: Content) -> str:
        return digest(self.settings_digest, content.encoded)

    def _declared(
        self, family: Family, content: Content, key: str, cache: Cache, node_names: list[str]
    ) -> tuple[Declarations, ParsedFamily]:
        found = _DECODER.decode(encoded) if (encoded := cache.get(key)) else None
        if found and found.origin != content.origin:
            found = _moved(found, family)
            encoded = msgspec.json.encode(found)
        if not (found and found.observed.still_holds(self._docs, self._invocation)):
            found, encoded = self._parse(family, node_names)
            if encoded:
                cache.put(key, encoded)
        return found, ParsedFamily(
            content, family.properties, found.observed, encoded or encode(found), bool(encoded)
        )

    def _parse(self, family: Family, node_names: list[str]) -> tuple[Declarations, bytes | None]:
        """Return the family's declarations, and their encoding if they may be cached."""
        builder = NodeBuilder(self._project, self._invocation, self._collector.strict)
        earlier = self._collector.count
        found = FamilyParser(builder, self._docs, node_names, self._collector).parse(family)
        is_cacheable = found.observed.is_repeatable and self._collector.count == earlier
        return found, _encode_losslessly(found) if is_cacheable else None


def settings_digest(project: Project, invocation: Invocation) -> bytes:
    """Digest the settings, flags and macros: all that a render depends on, besides nodes and `Observed`."""
    settings = [
        (each.root, each.prefix, each.settings.values, each.unrendered.values) for each in project.packages
    ]
    flags = {name: value for name, value in invocation.flags.items() if name not in _FLAGS_NOT_IN_KEY}
    macros = [macro for macros in invocation.macros.packages.values() for macro in macros.values()]
    facts = [settings, project.settings_observed, project.target, flags, time.tzname, time.timezone]
    return digest(ascii(facts).encode(), msgspec.json.encode(macros)).encode()


def _moved(found: Declarations, family: Family) -> Declarations | None:
    """With its YAML's lines as they are now. None if it has warnings, whose text holds their lines."""
    by, path = family.origin - found.origin, family.properties[0].file.path
    for node in found.nodes:
        node.line += by if node.line and node.original_file_path == path else 0
        node.patch_line += by if node.patch_line else 0
        for column in node.columns.values():
            column.line += by if column.line else 0
    found.origin = family.origin
    return None if found.ignored_keys else found


def _encode_losslessly(found: Declarations) -> bytes | None:
    """Encode as JSON, or return None if that would change a value, such as a date or a tuple in a config."""
    with suppress(TypeError, ValueError, RecursionError, msgspec.MsgspecError):
        encoded = msgspec.json.encode(found)
        if _DECODER.decode(encoded) == found:
            return encoded
    return None
