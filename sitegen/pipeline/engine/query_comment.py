"""`query-comment`: the project's label on each statement, for a server's query history."""

import re
from collections.abc import Callable
from functools import cache

from sitegen.errors import SitegenError
from sitegen.manifest.dbt_shapes import node_json
from sitegen.manifest.typed_mapping import JsonObject
from sitegen.pipeline.engine.inline import inline_node
from sitegen.pipeline.parse import ParsedProject
from sitegen.sqltext import without_final_semicolon
from sitegen.templating.context import Context, Overrides
from sitegen.templating.jinja.basics import MacroReturn
from sitegen.templating.runtime import copied

_KEY = "query-comment"
_DEFAULT = """{{ tojson(dict(
    {'node_id': node.unique_id} if node else {'connection_name': connection_name},
    app='sitegen', dbt_version=dbt_version, profile_name=target.profile_name, target_name=target.name
)) }}"""
_WITHIN_A_DELIMITER = re.compile(r"(?<=\*)(?=/)|(?<=/)(?=\*)")


class _NodeShape(JsonObject):
    def __missing__(self, key: str) -> str:
        """As in dbt, so that one template serves every type of node."""
        return ""


def commenter(parsed: ParsedProject) -> Callable[[str, str], str] | None:
    """A function from a session's label and a statement to what is sent, if there is a comment."""
    settings, warehouse = parsed.project.own.settings, parsed.project.warehouse
    if not settings.get(_KEY) or warehouse.is_local:
        return None
    given = (
        settings.mapping(_KEY) if isinstance(settings.get(_KEY), dict) else {"comment": settings.text(_KEY)}
    )
    template = str(given.get("comment", _DEFAULT) or "")
    appends = warehouse.drops_leading_comments if given.get("append") is None else given["append"]

    @cache
    def warn(cause: str) -> None:
        parsed.progress.warn(str(settings.error(f"The query comment is left out. {cause}", _KEY)))

    @cache
    def comment(label: str) -> str:
        try:
            text = _rendered(template, label, parsed)
        except SitegenError as error:
            warn(error.cause)
            return ""
        # On one line, so that the server's line numbers still fit the statement.
        return _WITHIN_A_DELIMITER.sub(" ", " ".join(text.splitlines())).strip()

    def commented(label: str, sql: str) -> str:
        if not (text := comment(label)):
            return sql
        return (
            f"{without_final_semicolon(sql, warehouse.type)}\n/* {text} */"
            if appends
            else f"/* {text} */ {sql}"
        )

    return commented


def _rendered(template: str, label: str, parsed: ParsedProject) -> str:
    node = parsed.manifest.nodes.get(label)
    names = {"connection_name": label, "node": node and _NodeShape(copied(node_json(node)))}
    holder = inline_node(parsed, _KEY, parsed.manifest.project_name)
    context = Context(parsed.invocation, holder, overrides=Overrides(names=names))
    try:
        return str(parsed.invocation.templates.render(template, context.scope))
    except MacroReturn as returned:
        return str(returned.value or "")
