"""Explaining a node's failure in terms of its own file."""

from contextlib import suppress
from difflib import SequenceMatcher

from sitegen.errors import SitegenError
from sitegen.manifest.nodes import Node
from sitegen.templating.invocation import Runtime
from sitegen.warehouse.connection import DatabaseError
from sitegen.warehouse.session import Session


def explain(
    error: SitegenError, node: Node, sql: str | None, runtime: Runtime, session: Session
) -> SitegenError:
    is_own_file = not node.original_file_path.endswith((".yml", ".yaml"))
    if isinstance(error, DatabaseError) and sql:
        session.rollback()
        missing = _missing_parent(node, runtime, session)
        error.hint = error.hint or (_how_to_get(missing, node) if missing else None)
        if is_own_file and error.path is None and (line := _line_in(sql, error)):
            error.line = source_line(node.raw_code, sql, line)
            error.at(node.original_file_path, text=node.raw_code)
            error.line += node.line - 1
    if error.path is None and (not is_own_file or node.language == "sql"):
        error.line = None if is_own_file else node.line
    return error.at(node.original_file_path)


def _line_in(sql: str, error: DatabaseError) -> int | None:
    """The line of the node's SQL, which stands somewhere inside the statement that failed."""
    start = error.sql.find(sql)
    if start < 0 or not error.sql_line:
        return None
    line = error.sql_line - error.sql.count("\n", 0, start)
    return min(line, sql.count("\n") + 1) if line > 0 else None


def source_line(code: str, sql: str, line: int) -> int:
    """Lines that rendering left alone anchor those around them."""
    compiled, written = ([each.strip() for each in text.split("\n")] for text in (sql, code))
    for _, start, end, source_start, source_end in SequenceMatcher(
        None, compiled, written, False
    ).get_opcodes():
        if start < line <= end:
            return max(1, min(source_start + line - start, source_end))
    return 1


def _missing_parent(node: Node, runtime: Runtime, session: Session) -> Node | None:
    with suppress(DatabaseError):
        for parent in (runtime.manifest.nodes[parent_id] for parent_id in node.depends_on.nodes):
            relation = session.warehouse.relation_of(parent)
            is_stored = (
                parent.has_relation and not relation.external and parent.unique_id not in runtime.deferred
            )
            if is_stored and not session.warehouse.columns(session, relation):
                return parent
    return None


def _how_to_get(parent: Node, node: Node) -> str:
    if parent.resource_type == "source":
        place = f"{parent.original_file_path}, line {parent.line}"
        return (
            f"The source '{parent.display_name}' ({place}) is not loaded: there is no {parent.relation_name}."
        )
    return f"'{parent.name}' has not been built. Try `sitegen build --select +{node.name}`."
