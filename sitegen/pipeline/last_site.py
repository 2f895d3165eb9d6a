"""Leaving the site and the artifacts as they are, when writing them again would change only their time.

The facts are always found afresh. What was written stands while the facts, the settings, the theme and the
linked assets are the same, no result has aged, and nobody has touched a file.
"""

import os
from functools import partial

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sitegen.cache import digest
from sitegen.catalog.clock import Clock
from sitegen.catalog.descriptions import with_descriptions
from sitegen.files import file_stamp
from sitegen.lineage.run_clock import stand_ins, with_stand_ins
from sitegen.manifest.dbt_shapes import compiled_path
from sitegen.manifest.dbt_writer import encode
from sitegen.manifest.facts import Facts, RunClock
from sitegen.manifest.results import Compiled
from sitegen.parallel import Workers
from sitegen.pipeline.find_facts import Found
from sitegen.pipeline.options import DocsRequest
from sitegen.pipeline.outline import make_outline
from sitegen.pipeline.parse import ParsedProject
from sitegen.pipeline.paths import Paths
from sitegen.pipeline.select import COMPILED
from sitegen.pipeline.site_report import SiteContent, SiteReport, SiteSummary
from sitegen.pipeline.trace import Tracer
from sitegen.pipeline.write_site import read_templates, theme_digest
from sitegen.secrecy import metadata_variables
from sitegen.site.assets import Assets
from sitegen.site.output import own_files
from sitegen.site.settings import Settings
from sitegen.site.theme import read_look

_CACHE = "last-site"
_ARTIFACTS = ("manifest.json", "catalog.json", "run_results.json", "lineage.json")


class _Record(Struct):
    outputs: str
    generated_at: float
    clock: Clock
    summary: SiteSummary


def note_site(
    found: Found, facts: Facts, request: DocsRequest, settings: Settings, clock: Clock, site: SiteReport
) -> None:
    """Call it once everything is written. `facts` has the history as the next command will read it."""
    if not (parsed := _keepable(found, request)):
        return
    record = _Record(_outputs_digest(parsed), facts.generated_at, clock, site.summary)
    records = parsed.paths.cache(_CACHE)
    records.put(_inputs_digest(parsed, facts, settings), encode(record))
    records.save(parsed.secrets)


def unchanged_site(found: Found, facts: Facts, request: DocsRequest, settings: Settings) -> SiteReport | None:
    if found.run.results or not (parsed := _keepable(found, request)):
        return None
    paths, records = parsed.paths, parsed.paths.cache(_CACHE)
    if records.is_empty or not (encoded := records.get(_inputs_digest(parsed, facts, settings))):
        return None
    record = msgspec.json.decode(encoded, type=_Record)
    if not (
        record.clock.still_holds(facts.judged_at)
        and _has_same_files(record.summary, settings, paths)
        and record.outputs == _outputs_digest(parsed)
    ):
        return None
    content = partial(_make_content, replace(facts, generated_at=record.generated_at), settings, paths)
    return SiteReport(folder=paths.site, summary=record.summary, make_content=content, is_unchanged=True)


def _keepable(found: Found, request: DocsRequest) -> ParsedProject | None:
    """None for a site that is made from more than a project, and under `--watch`."""
    return None if request.base or request.data or request.against or request.is_save else found.parsed


def _inputs_digest(parsed: ParsedProject, facts: Facts, settings: Settings) -> str:
    """Of every field of the facts but the times. The order of keys counts in the manifest and the history."""
    manifest = replace(facts.manifest, nodes={})
    apart = ("manifest", "history", "not_compiled", "generated_at", "judged_at", "clock")
    rest = {name: value for name, value in msgspec.structs.asdict(facts).items() if name not in apart}
    rest["compiled"] = {key: _at_fixed_time(each, facts.clock) for key, each in facts.compiled.items()}
    metadata = {key: os.environ[name] for key, name in metadata_variables().items()}
    return digest(
        b"".join(parsed.node_digests.values()),
        encode([manifest, facts.history]),
        msgspec.json.encode(rest, order="deterministic"),
        ascii(sorted(facts.not_compiled.items())).encode(),  # a reason may quote what JSON cannot hold
        ascii([settings, parsed.paths.site, parsed.options.target, parsed.secrets, metadata]).encode(),
    )


def _at_fixed_time(compiled: Compiled, clock: RunClock | None) -> Compiled:
    """SQL that quotes the run's time or id stands too, and goes on showing those of the run that wrote it."""
    if not (fixed := stand_ins(compiled.sql, clock)):
        return compiled
    other = compiled.other_sql and with_stand_ins(compiled.other_sql, fixed)
    return replace(compiled, sql=with_stand_ins(compiled.sql, fixed), other_sql=other)


def _has_same_files(summary: SiteSummary, settings: Settings, paths: Paths) -> bool:
    """Whether the theme and the linked assets are as they were."""
    assets = Assets(paths.root, settings.asset_paths)
    for target in summary.assets:
        assets.url_of(target)
    theme = theme_digest(read_templates(settings), read_look(settings, paths.root))
    return (theme, assets.digests()) == (summary.theme, summary.assets)


def _outputs_digest(parsed: ParsedProject) -> str:
    site, target = str(parsed.paths.site), str(parsed.paths.target)
    artifacts = [*_ARTIFACTS, *map(compiled_path, parsed.manifest.of_type(*COMPILED))]
    stamps = [file_stamp(f"{site}/{name}") for name in own_files(parsed.paths.site)]
    return digest(encode(stamps + [file_stamp(f"{target}/{name}") for name in artifacts]))


def _make_content(facts: Facts, settings: Settings, paths: Paths) -> SiteContent:
    """For a caller of the Python API that asks for the catalog or the lineage."""
    outline = make_outline(facts, settings.pii_markers, Tracer(paths.cache("lineage"), Workers(0)), None)
    return SiteContent(with_descriptions(outline.catalog, facts.manifest, outline.lineage), outline.lineage)
