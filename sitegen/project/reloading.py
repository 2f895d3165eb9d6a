"""Under `--watch`, the manifest after a save that changed only descriptions, without linking it again."""

from collections.abc import Mapping
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from sitegen.errors import SitegenError
from sitegen.manifest.dbt_writer import encode
from sitegen.manifest.descriptions import described_as, undescribed
from sitegen.manifest.nodes import Node
from sitegen.project.families import Family, read_parts
from sitegen.project.file_stamps import FileStamps
from sitegen.project.loader import Loaded, Reading, begin_loading
from sitegen.project.nodes.declarations import Declarations
from sitegen.project.nodes.properties import PropertiesFile
from sitegen.project.parse_cache import ParseCache, ParsedFamily
from sitegen.project.settings.project import Project
from sitegen.templating.flags import Flags
from sitegen.templating.invocation import Warnings

NewParts = dict[tuple[str, int], PropertiesFile]  # by the file's location, and the lines before the old part


class _OtherChange(Exception):
    """More than descriptions has changed."""


def reload_descriptions(
    project: Project, flags: Flags, warnings: Warnings, last: Loaded, stamps: FileStamps
) -> Loaded | None:
    """None after any other change or an error, which are left to `load_manifest`.

    The nodes that were not saved are the same objects as in `last`.
    """
    with suppress(_OtherChange, SitegenError, msgspec.ValidationError):
        return _reload(project, flags, warnings, last, stamps)
    return None


def _reload(project: Project, flags: Flags, warnings: Warnings, last: Loaded, stamps: FileStamps) -> Loaded:
    reading = last.reading
    assert reading
    new_parts = _read_saved(stamps.saved_since(reading.stamps), reading, project)
    begun, invocation, collector = begin_loading(project, flags, warnings, strict=False)
    parser = ParseCache(project, invocation, begun.docs, collector)
    _require(parser.settings_digest == last.settings_digest)

    nodes, families = last.manifest.nodes.copy(), reading.families.copy()
    are_docs_same = begun.docs == last.manifest.docs
    for number, old in enumerate(families):
        parts = [new_parts.get((part.file.location, part.lines_before), part) for part in old.properties]
        # Nearly all are unchanged, so this test must be quick.
        is_unobserved = are_docs_same and not (old.observed.environment or any(old.observed.clock.values()))
        if (
            parts == old.properties
            and old.is_cached
            and (is_unobserved or old.observed.still_holds(begun.docs, invocation))
        ):
            continue
        family = Family.of_content(old.content, project).with_properties(parts, project)
        found, families[number] = parser.declared(family, reading.cache)
        nodes |= _redescribed(old, found, nodes)
    collector.raise_any()
    _require(set(collector.faults) == reading.faults_before_linking)
    # These name a line, which may have moved.
    linking_faults = set(last.manifest.faults) - reading.faults_before_linking
    _require({fault.path for fault in linking_faults}.isdisjoint(part.shown for part in new_parts.values()))

    manifest = replace(last.manifest, nodes=nodes, macros=begun.macros, docs=begun.docs)
    return Loaded(
        manifest, invocation, last.settings_digest, reading._replace(stamps=stamps, families=families)
    )


def _read_saved(locations: set[str], reading: Reading, project: Project) -> NewParts:
    """The parts that differ. Each file must be YAML that still names the same nodes, in the same parts."""
    old_parts: dict[str, list[PropertiesFile]] = {location: [] for location in locations}
    for family in reading.families:
        for part in family.properties:
            if part.file.location in locations:
                old_parts[part.file.location].append(part)
    _require(all(old_parts.values()))
    found: NewParts = {}
    for location, parts in old_parts.items():
        parts.sort(key=lambda part: part.lines_before)
        new_parts = read_parts(project.packages_by_name[parts[0].package.name], parts[0].file, reading.cache)
        _require([part.names for part in new_parts] == [part.names for part in parts])
        for old, new in zip(parts, new_parts, strict=True):
            if (old.text, old.lines_before) != (new.text, new.lines_before):
                found[location, old.lines_before] = new
    return found


def _redescribed(old: ParsedFamily, found: Declarations, linked: Mapping[str, Node]) -> dict[str, Node]:
    """The linked nodes of a family that differ, with their new descriptions."""
    before = msgspec.json.decode(old.encoded, type=Declarations)
    _require(_without_descriptions(before) == _without_descriptions(found))
    changed = {}
    for was, node in zip(before.nodes, found.nodes, strict=True):
        if encode(was) != encode(node):
            enabled = linked.get(node.unique_id) if node.config.enabled else None
            if enabled is None or enabled.original_file_path != node.original_file_path:
                raise _OtherChange
            changed[node.unique_id] = described_as(enabled, node)
    return changed


def _without_descriptions(found: Declarations) -> bytes:
    return encode(replace(found, nodes=list(map(undescribed, found.nodes)), observed=None, origin=0))


def _require(is_unchanged: bool) -> None:
    if not is_unchanged:
        raise _OtherChange
