"""Which table a source points to, in a form that is the same with and without a profile."""

from sitegen.manifest.nodes import Manifest, Node


def place_of(source: Node) -> str:
    """`database.schema.table` in lower case, without the database where that is just the target's."""
    return _place(source, source.database, source.schema, source.alias or source.name)


def is_at(source: Node, database: str | None, schema: str, table: str) -> bool:
    return _place(source, database, schema, table) == place_of(source)


def moved_sources(before: Manifest, after: Manifest) -> set[str]:
    return {
        old.unique_id
        for old in before.of_type("source")
        if (new := after.nodes.get(old.unique_id)) and place_of(old) != place_of(new)
    }


def _place(source: Node, database: str | None, schema: str, table: str) -> str:
    parts = [database or "", schema, table] if source.details.get("unrendered_database") else [schema, table]
    return ".".join(part.strip('"`[]') for part in parts).lower()
