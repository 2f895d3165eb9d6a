"""Tests as readers see them, and the foreign keys that tests and constraints declare."""

import re
from collections.abc import Iterator, Mapping

from sitegen.catalog.columns import ColumnsByName
from sitegen.catalog.details import as_text
from sitegen.catalog.entries import Entry, Relationship, ResultEntry, Test
from sitegen.catalog.privacy.sql_guard import SqlGuard
from sitegen.manifest.failure_units import failure_unit, is_at_limit
from sitegen.manifest.nodes import Manifest, Node
from sitegen.phrases import phrase

_IMPLIED_ARGUMENTS = ("model", "column_name")
_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n){2,}")
_QUOTED = re.compile(r"""['"]([^'"]+)['"]""")


def subjects_of(test: Node, parents: list[str], manifest: Manifest) -> list[str]:
    """Return the nodes that a test checks. The target of a `relationships` test is not one of them."""
    if test.attached_node in manifest.nodes:
        return [test.attached_node]
    if test.test_metadata is None or len(parents) < 2:
        return parents
    names = ".".join(_QUOTED.findall(str(test.test_metadata.kwargs.get("model", ""))))
    return [parent for parent in parents if manifest.nodes[parent].display_name == names] or parents[-1:]


def make_test(
    node: Node, number: int, subjects: list[str], outcome: ResultEntry, guard: SqlGuard, sealed: bool
) -> Test:
    """Build a test's entry.

    A `sealed` test is hidden or reads a hidden node, and shows only its kind and result.
    """
    generic = node.test_metadata
    if generic:
        kind = f"{generic.namespace}.{generic.name}" if generic.namespace else generic.name
    else:
        kind = "unit" if node.resource_type == "unit_test" else "singular"
    test = Test(id=node.unique_id, name=node.name, kind=kind, nodes=subjects, outcome=outcome)
    test.column = node.column_name or ""
    test.severity = node.config.severity.lower()
    test.unit, test.at_limit = failure_unit(node), is_at_limit(node, outcome.failures)
    if node.is_hidden or (generic and (sealed or node.environment_keys)):
        # dbt puts a generic test's arguments in its name and id. A hash of them could be brute-forced.
        test.id, test.name = f"test.{number}", kind
    if sealed:
        test.sql_note = phrase("test_sql_withheld")
        return test
    test.description = node.description
    arguments = generic.kwargs if generic else {}
    test.arguments = {
        key: as_text(value) for key, value in arguments.items() if key not in _IMPLIED_ARGUMENTS
    }
    if where := node.config.where:
        test.arguments["where"] = str(where)
    if kind != "unit":
        sql, test.sql_note = guard.compiled(node.unique_id)
        test.sql = _BLANK_LINES.sub("\n\n", sql).strip() or ("" if generic else node.raw_code)
    return test


def foreign_keys(
    manifest: Manifest, entries: Mapping[str, Entry], columns: Mapping[str, ColumnsByName]
) -> list[Relationship]:
    def spelled(node_id: str, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(column.name if (column := columns[node_id].find(name)) else name for name in names)

    targets = {_bare(entry.relation): entry.id for entry in entries.values() if entry.relation}
    targets |= {entry.name.lower(): entry.id for entry in entries.values() if entry.id in columns}
    found: dict[object, Relationship] = {}
    for entry in entries.values():
        if entry.hidden:
            continue
        for key in (*_tested_keys(entry, manifest), *_constrained_keys(manifest.nodes[entry.id], targets)):
            if key.parent in columns:
                ends = (
                    key.child,
                    spelled(key.child, key.child_columns),
                    key.parent,
                    spelled(key.parent, key.parent_columns),
                )
                found.setdefault(ends, Relationship(*ends, key.status))
    return list(found.values())


def _tested_keys(entry: Entry, manifest: Manifest) -> Iterator[Relationship]:
    for test in entry.tests:
        node = manifest.nodes.get(test.id)
        if node and test.column and "relationships" in test.kind and "field" in test.arguments:
            parent = next((other for other in node.depends_on.nodes if other != entry.id), entry.id)
            yield Relationship(
                entry.id, (test.column,), parent, (test.arguments["field"],), test.outcome.status
            )


def _constrained_keys(node: Node, targets: Mapping[str, str]) -> Iterator[Relationship]:
    declared = [(constraint, constraint.get("columns") or []) for constraint in node.constraints]
    declared += [(each, [column.name]) for column in node.columns.values() for each in column.constraints]
    for constraint, names in declared:
        if constraint.get("type") != "foreign_key":
            continue
        # Either `to: ref('x')` with `to_columns`, or the older `expression: schema.x (id)`.
        table, _, listed = str(constraint.get("expression") or "").rpartition("(")
        to = str(constraint.get("to") or table)
        to_columns = constraint.get("to_columns") or re.findall(r"\w+", listed)
        parts = _QUOTED.findall(to) if "(" in to else _bare(to).split(".")
        spellings = [_bare(to), ".".join(parts).lower(), *(part.lower() for part in parts[-1:])]
        if parent := next(filter(None, map(targets.get, spellings)), None):
            yield Relationship(node.unique_id, tuple(names), parent, tuple(to_columns), None)


def _bare(relation: str) -> str:
    return re.sub(r'["`\s]', "", relation).lower()
