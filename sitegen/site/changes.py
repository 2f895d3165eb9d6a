"""The Changes page: a comparison's report, with a diff of each edited node's SQL."""

import difflib
from collections import defaultdict

from msgspec import Struct
from msgspec.structs import replace

from sitegen.catalog.diff.baseline import Baseline, NodeState
from sitegen.catalog.diff.report import Affected, Change, Downstream, Report
from sitegen.catalog.entries import Catalog, Entry
from sitegen.site.data_changes import data_section
from sitegen.site.language.messages import _, ngettext, pgettext
from sitegen.site.links import Link, Links
from sitegen.site.pages.page import Additions, paginated
from sitegen.site.text.phrase_words import in_words
from sitegen.site.text.review_words import HEADINGS

URL = "changes.html"
NODES_PER_PAGE = 40
LISTED = 12
MAX_DIFF_LINES = 400
MAX_COMPARED_LINES = 20_000
_CONTEXT = 3


class Line(Struct, array_like=True):
    kind: str  # added, removed, same or gap
    old_number: int | None
    new_number: int | None
    text: str


class SqlDiff(Struct):
    title: str
    lines: list[Line]


class Listed(Struct):
    """The first few of a list that can be as long as the project."""

    title: str
    entries: list[tuple[Link | None, str]]
    more: int


class ChangeCard(Struct):
    change: Change  # without its lists
    lists: list[Listed]


class NodeChanges(Struct):
    link: Link
    cards: list[ChangeCard]
    diffs: list[SqlDiff]


def change_additions(report: Report, base: Baseline, compared: Catalog, catalog: Catalog) -> Additions:
    """Build the page and the change marks.

    `compared` is the report's newer state; `catalog` is the site's.
    """
    report, links = in_words(report), Links(catalog)
    by_node: defaultdict[str, list[Change]] = defaultdict(list)
    for change in report.changes:
        by_node[change.node].append(change)
    rows = [
        NodeChanges(
            links[node_id]
            if node_id in links
            else Link(name=changes[0].name, caption=_("Removed") if node_id in base.nodes else _("Project")),
            [_card(change, links) for change in changes],
            _diffs(base.nodes.get(node_id), compared.entries.get(node_id)),
        )
        for node_id, changes in by_node.items()
    ]
    values = {
        "base": report.base,
        "counts": report.counts,
        "headings": dict(HEADINGS),
        "notes": report.notes,
        "data": report.data and data_section(report.data, catalog.entries, links, URL),
        "not_compared": [(links[affected.id], affected.how) for affected in report.not_compared],
    }
    marks = {node_id: "changed" if node_id in base.nodes else "added" for node_id in by_node}
    for change in report.changes:
        if change.severity == "breaking":
            marks |= dict.fromkeys([change.node, *(affected.id for affected in change.breaks)], "breaking")
    return Additions(pages=list(paginated(URL, URL, rows, values, NODES_PER_PAGE)), marks=marks)


def _card(change: Change, links: Links) -> ChangeCard:
    def linked(nodes: list[Affected]) -> list[tuple[Link | None, str]]:
        return [(links[n.id], n.how) if n.id in links else (None, f"{n.name} {n.how}".strip()) for n in nodes]

    below = change.downstream
    groups: dict[str, list[tuple[Link | None, str]]] = {
        _("Breaks"): linked(change.breaks),
        _("Columns"): [(None, name) for name in below.columns],
        _("Models"): linked(change.models_below),
        _("Metrics"): linked(below.metrics),
        _("Tests"): [(None, name) for name in below.tests],
        _("Exposures"): linked(below.exposures),
        _("Owners"): [(None, name) for name in below.owners],
    }
    lists = [Listed(title, items[:LISTED], len(items[LISTED:])) for title, items in groups.items() if items]
    return ChangeCard(replace(change, breaks=[], downstream=Downstream()), lists)


def _diffs(old: NodeState | None, new: Entry | None) -> list[SqlDiff]:
    """Diff the source, or the compiled SQL if the source is unchanged, as when only a macro changed."""
    if old is None or new is None or new.code is None or old.hidden:
        return []
    if lines := _lines(old.source_sql, new.code.source):
        return [SqlDiff(pgettext("SQL as it was written", "Source"), lines)]
    lines = _lines(old.compiled_sql, new.code.compiled) if old.compiled_sql and new.code.compiled else []
    return [SqlDiff(_("Compiled SQL"), lines)] if lines else []


def _lines(before: str, after: str) -> list[Line]:
    old, new = before.strip().splitlines(), after.strip().splitlines()
    if len(old) + len(new) > MAX_COMPARED_LINES:
        return [Line("gap", None, None, _("Too long to compare here"))] if old != new else []
    lines: list[Line] = []
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        lines += [Line("gap", None, None, "")] if lines else []
        for tag, start, end, new_start, new_end in group:
            if tag == "equal":
                lines += [Line("same", n + 1, n + 1 + new_start - start, old[n]) for n in range(start, end)]
            else:
                lines += [Line("removed", n + 1, None, old[n]) for n in range(start, end)]
                lines += [Line("added", None, n + 1, new[n]) for n in range(new_start, new_end)]
    if len(lines) > MAX_DIFF_LINES:
        more = ngettext("{count} more line", "{count} more lines", len(lines) - MAX_DIFF_LINES)
        lines[MAX_DIFF_LINES:] = [Line("gap", None, None, more)]
    return lines
