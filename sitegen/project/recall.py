"""Parsing only the families that have changed since the last command."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress

import msgspec

from sitegen.cache import Cache, digest
from sitegen.manifest.nodes import Doc
from sitegen.project.builder import NodeBuilder
from sitegen.project.declarations import Declarations, FamilyParser
from sitegen.project.entry import Mistakes
from sitegen.project.families import read_families
from sitegen.project.project import Project
from sitegen.templating.invocation import Invocation

# Parsing sees these only through `flags` and its kin, and a render that uses those is never kept.
_UNSEEN_FLAGS = frozenset(
    {"which", "invocation_command", "select", "exclude", "selector", "indirect_selection", "keep_unlinked"}
    | {"resource_types", "exclude_resource_types", "state", "fail_fast", "project_dir"}
)
_DECODER = msgspec.json.Decoder(Declarations)


def declarations(
    project: Project, invocation: Invocation, docs: Mapping[str, Doc], cache: Cache, mistakes: Mistakes
) -> Iterator[Declarations]:
    families = read_families(project, cache, mistakes)
    names = [node.name for family in families for node in family.nodes]
    surroundings = _surroundings(project, invocation)
    for family in families:
        key = digest(surroundings, family.content)
        if (kept := cache.get(key)) and (known := _DECODER.decode(kept)).observed.still_holds(docs):
            yield known
            continue
        earlier_mistakes = len(mistakes.errors)
        found = FamilyParser(NodeBuilder(project, invocation), docs, names, mistakes).parse(family)
        is_sound = found.observed.is_repeatable and len(mistakes.errors) == earlier_mistakes
        if is_sound and (encoded := _faithfully_encoded(found)):
            cache.put(key, encoded)
        yield found


def _surroundings(project: Project, invocation: Invocation) -> bytes:
    """A digest of all that any family may depend on, apart from what `Observed` records."""
    settings = [
        (each.root, each.prefix, each.settings.values, each.unrendered.values) for each in project.packages
    ]
    flags = {name: value for name, value in invocation.flags.items() if name not in _UNSEEN_FLAGS}
    macros = [macro for macros in invocation.macros.packages.values() for macro in macros.values()]
    facts = [settings, project.settings_observed, project.target, flags, time.tzname, time.timezone]
    return digest(ascii(facts).encode(), msgspec.json.encode(macros)).encode()


def _faithfully_encoded(found: Declarations) -> bytes | None:
    """None where JSON would change a value, such as a date or a tuple in a config."""
    with suppress(TypeError, ValueError, RecursionError, msgspec.MsgspecError):
        encoded = msgspec.json.encode(found)
        if _DECODER.decode(encoded) == found:
            return encoded
    return None
