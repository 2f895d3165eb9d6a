"""What dbt's results speak of. dbt records little of it, and a folder may hold several commands' files."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

import msgspec

from sitegen.cache import digest
from sitegen.manifest.dbt_reader.project_files import ProjectFiles
from sitegen.manifest.dbt_reader.provenance import Reads
from sitegen.manifest.dbt_reader.runs import RecordedRun
from sitegen.manifest.functions import behaviour_of
from sitegen.manifest.graph import Graph
from sitegen.manifest.inputs import Inputs
from sitegen.manifest.nodes import REFABLE, TESTS, Manifest, Node
from sitegen.manifest.private_names import vars_named
from sitegen.manifest.reach import MacroReach
from sitegen.manifest.results import Result, threshold_seconds

_ONLY_DESCRIBES = ("meta", "tags", "docs", "group", "access")
_VARIES = Reads.ROWS | Reads.COLUMNS | Reads.MOMENT
_ANY_SQL = "any"  # the query of SQL that is never the same twice, or that dbt did not keep
_EARLIER = "earlier"  # the fingerprint of a node that has been edited since
_vars_named = lru_cache(maxsize=1024)(vars_named)  # many nodes share a hook and its macros


def vars_around(node: Node, reach: MacroReach) -> set[str]:
    """The vars that a build reads in its hooks and materialization, and so shows in no SQL."""
    code = reach.code_around(node) if node.resource_type in REFABLE else []
    return set().union(*map(_vars_named, code))


def fingerprint_of(node: Node, reach: MacroReach, nodes: Mapping[str, Node], files: ProjectFiles) -> str:
    """It is the same whether or not dbt compiled or ran the node. Call it for parents first."""
    macros = [macro.macro_sql for macro in reach.named_in(node) if not reach.is_built_in(macro)]
    config = {key: value for key, value in node.config.items() if key not in _ONLY_DESCRIBES}
    parents = (nodes[key] for key in node.depends_on.nodes if key in nodes)
    inlined = sorted(p.fingerprint for p in parents if p.is_ephemeral or node.resource_type in TESTS)
    place = node.relation_name if node.has_relation else None
    own: list[object] = [
        node.raw_code,
        node.checksum,
        place,
        config,
        node.test_metadata,
        node.freshness,
        node.loaded_at_field,
    ]
    own += behaviour_of(node) if node.resource_type == "function" else []
    own += files.values_of_vars(vars_around(node, reach))
    return digest(msgspec.json.encode([*own, macros, inlined], order="sorted"))[:20]


def query_of(node: Node, sql: str | None, reads: Reads) -> str:
    if not sql or reads & _VARIES or node.config.batch_size:
        return _ANY_SQL
    return digest(" ".join(sql.split()).encode(errors="replace"))[:20]


def database_of(manifest: Manifest) -> str:
    """A digest of the target's database and schema. Tests show the schema best, since few have their own."""
    nodes = manifest.of_type("test") or manifest.of_type("model", "seed", "snapshot")
    places = Counter((node.database, node.schema.lower().removesuffix("_dbt_test__audit")) for node in nodes)
    place = [place for place, _ in places.most_common(1)]
    return digest(msgspec.json.encode([manifest.adapter_type, place]))[:12]


def add_evidence(
    recorded: RecordedRun,
    manifest: Manifest,
    compiled: Mapping[str, str],
    parsed_at: Mapping[str, float],
    reads: Mapping[str, Reads],
) -> None:
    """Also drops the results of nodes that are gone. `compiled` and `parsed_at` are the manifest's."""
    run, nodes, inputs = recorded.run, manifest.nodes, Inputs(manifest)
    # dbt 2 reports ephemeral models as skipped.
    run.results = [r for r in run.results if r.unique_id in nodes and not nodes[r.unique_id].is_ephemeral]
    order = {key: place for place, key in enumerate(Graph(manifest).in_order())}
    run.results.sort(key=lambda result: (result.started_at, order[result.unique_id]))
    for result in run.results:
        key, node = result.unique_id, nodes[result.unique_id]
        ran = recorded.compiled_code.get(key)
        result.query, result.inputs = (
            query_of(node, ran, reads[key]),
            inputs.named_in(key, ran if node.language == "sql" else None),
        )
        if recorded.defers and node.resource_type == "test" and ran:
            own = (
                nodes[each].relation_name or ""
                for each in result.inputs
                if nodes[each].resource_type != "source"
            )
            result.scope = "" if all(name in ran for name in own) else "deferred"
        result.is_view = result.is_build and node.is_view
        is_whole_table = node.materialized == "table" and not node.config.post_hooks
        if is_whole_table and manifest.adapter_type == "postgres":  # its catalog.json has no counts
            result.rows = result.rows_affected
        result.may_have_committed = result.failed and bool(node.config.post_hooks)
        is_same: bool | None = True
        if criteria := recorded.criteria.get(key):
            is_same = thresholds(criteria) == thresholds(node.freshness or {})
        elif parsed_at.get(key, 0) > recorded.finished_at and not (
            key in compiled and result.query != _ANY_SQL
        ):
            is_same = _is_unedited(node, result, ran, compiled.get(key), nodes)
        result.fingerprint = {True: node.fingerprint, False: _EARLIER, None: ""}[is_same]


def thresholds(freshness: Mapping[str, dict[str, object] | None]) -> list[float | None]:
    return [threshold_seconds(freshness.get(key)) for key in ("warn_after", "error_after")]


def _is_unedited(
    node: Node, result: Result, ran: str | None, compiled: str | None, nodes: Mapping[str, Node]
) -> bool | None:
    """For a node that dbt parsed again after it ran, as it does after any edit to its file or its YAML."""
    if not ran:
        return True if result.status == "skipped" else None
    if compiled and compiled.split() == ran.split():
        return True
    if _is_plain_test(node):  # its id covers its arguments, but not `where`
        return str(node.config.where) in ran if node.config.where else "dbt_subquery" not in ran
    from sitegen.manifest.dbt_reader.plain_render import plain_renders  # Jinja is slow to import

    renders = plain_renders(node, nodes)
    return ran.split() in map(str.split, renders) if renders else None


def _is_plain_test(node: Node) -> bool:
    """One of dbt's own generic tests, with no threshold of its own."""
    is_own = all(macro.startswith("macro.dbt.") for macro in node.depends_on.macros)
    thresholds = {node.config.error_if, node.config.warn_if, node.config.fail_calc}
    return bool(node.test_metadata) and is_own and thresholds <= {"!= 0", "count(*)"}
