"""Adding the file, the line and a hint to the error of a failed node."""

from contextlib import suppress
from difflib import SequenceMatcher

from sitegen.errors import SitegenError
from sitegen.manifest.nodes import Node
from sitegen.templating.runtime import Runtime
from sitegen.warehouse.connection import DatabaseError
from sitegen.warehouse.session import Session


def explain(
    error: SitegenError, node: Node, sql: str | None, runtime: Runtime, session: Session
) -> SitegenError:
    """Point the error at the node's file and line. `sql` is the node's compiled SQL, if it got that far."""
    has_code_file = not node.original_file_path.endswith((".yml", ".yaml"))
    if isinstance(error, DatabaseError) and sql:
        session.rollback()
        missing = None if node.resource_type == "unit_test" else _missing_parent(node, runtime, session)
        error.hint = error.hint or (_missing_parent_hint(missing, node) if missing else None)
        if has_code_file and error.path is None and (line := _line_in(sql, error)):
            error.line = source_line(node.raw_code, sql, line)
            error.at(node.original_file_path, text=node.raw_code)
            error.line += node.line - 1
    if error.path is None and (not has_code_file or node.language == "sql"):
        error.line = None if has_code_file else node.line
    return error.at(node.original_file_path)


def _line_in(sql: str, error: DatabaseError) -> int | None:
    """The error's line within `sql`. The database counts from the start of the statement that wraps it."""
    start = error.sql.find(sql)
    if start < 0 or not error.sql_line:
        return None
    line = error.sql_line - error.sql.count("\n", 0, start)
    return min(line, sql.count("\n") + 1) if line > 0 else None


def source_line(code: str, sql: str, line: int) -> int:
    """The line of the template `code` that gave this line of the compiled `sql`, by a diff of the two."""
    compiled, written = ([each.strip() for each in text.split("\n")] for text in (sql, code))
    for _, start, end, source_start, source_end in SequenceMatcher(
        None, compiled, written, False
    ).get_opcodes():
        if start < line <= end:
            return max(1, min(source_start + line - start, source_end))
    return 1


def _missing_parent(node: Node, runtime: Runtime, session: Session) -> Node | None:
    """The first parent whose table or view does not exist."""
    with suppress(DatabaseError):
        for parent in (runtime.manifest.nodes[parent_id] for parent_id in node.depends_on.nodes):
            relation = session.warehouse.relation_of(parent)
            is_stored = (
                parent.has_relation and not relation.external and parent.unique_id not in runtime.deferred
            )
            if is_stored and not session.warehouse.columns(session, relation):
                return parent
    return None


def _missing_parent_hint(parent: Node, node: Node) -> str:
    if parent.resource_type == "source":
        place = f"{parent.original_file_path}, line {parent.line}"
        return (
            f"The source '{parent.display_name}' ({place}) is not loaded: there is no {parent.relation_name}."
        )
    return f"'{parent.name}' has not been built. Try `sitegen build --select +{node.name}`."
