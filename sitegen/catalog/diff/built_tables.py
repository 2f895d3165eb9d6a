"""The columns that a base read from a warehouse, for a head that has no warehouse."""

from msgspec.structs import replace

from sitegen.catalog.diff.baseline import WITHHELD, Baseline, NodeState, key_of
from sitegen.catalog.diff.states import setting_digests, source_settings
from sitegen.manifest.facts import Facts
from sitegen.manifest.nodes import Manifest, Node
from sitegen.manifest.results import Table, TableColumn
from sitegen.manifest.source_places import place_of


def built_tables(base: Baseline, manifest: Manifest) -> dict[str, Table]:
    """Those whose columns the base shows, except the sources that now point to another table."""
    return {
        key: Table(kind="table", columns=[TableColumn(column.name, column.type) for column in old.columns])
        for key, old in base.nodes.items()
        if old.is_built and old.shows_all_columns and (node := manifest.nodes.get(key))
        if node.resource_type != "source" or _is_the_same_table(node, old)
    }


def with_base_columns(facts: Facts, base: Baseline) -> Facts:
    """Fill in from the base the columns that an offline compile cannot determine."""
    tables = dict(facts.tables or {})
    for node_id, table in built_tables(base, facts.manifest).items():
        node, compiled = facts.manifest.nodes[node_id], facts.compiled.get(node_id)
        is_opaque = node.language != "sql" or compiled is None
        is_unchanged = node.raw_code.strip() == base.nodes[node_id].source_sql.strip()
        if (
            node.resource_type == "source"
            or (is_opaque and is_unchanged)
            or (compiled and compiled.is_doubtful)
        ):
            tables.setdefault(node_id, table)
    return replace(facts, tables=tables)


def _is_the_same_table(source: Node, old: NodeState) -> bool:
    settings = source_settings(source)
    digests = setting_digests(settings)
    return (
        old.table == key_of(source.alias)
        and old.place in ("", place_of(source))
        and all(old.settings.get(key) in (digests.get(key), WITHHELD) for key in settings)
    )
