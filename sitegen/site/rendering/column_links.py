"""Lists of links to columns. Written in Python, as a big project has too many for a template."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Protocol

from markupsafe import Markup

from sitegen.site.links import Link
from sitegen.site.urls import column_anchor

LISTED = 24  # the explorer and the JSON have them all
_VERBS = {"filter": "filters", "join": "joins", "group": "groups", "sort": "sorts", "read": "read by"}


class NamesColumn(Protocol):
    @property
    def node(self) -> str: ...
    @property
    def column(self) -> str: ...


def column_links(
    root: str,
    refs: Sequence[NamesColumn],
    links: Mapping[str, Link],
    shapes: Sequence[tuple[str, str]] = (),
    unfolded: int = 3,
) -> Markup:
    """Render `model.column` for each ref, then `filters model` for each shape. A long list is folded."""
    items = [_column(root, links[ref.node], ref.column) for ref in refs[:LISTED]]
    total = len(refs)
    if shapes:
        verbs = _verbs_by_node(shapes)
        total += len(verbs)
        for node_id in list(verbs)[: LISTED - len(items)]:
            label = f"<i>{', '.join(verbs[node_id])}</i> {escape(links[node_id].name)}"
            items.append(_item(root, links[node_id], "#lineage", label))
    if total <= unfolded + 1:
        return Markup(f'<span class="refs">{"".join(items)}</span>' if items else "")
    if total > len(items):
        items.append(f"<span>and {total - len(items):,} more, in the explorer</span>")
    return Markup(
        f'<span class="refs">{"".join(items[:unfolded])}</span><details class="refs">'
        f"<summary>{total - unfolded:,} more</summary>{''.join(items[unfolded:])}</details>"
    )


def _verbs_by_node(shapes: Sequence[tuple[str, str]]) -> dict[str, list[str]]:
    verbs: dict[str, list[str]] = {}
    for node_id, role in shapes:
        verbs.setdefault(node_id, []).append(_VERBS[role])
    return verbs


def _column(root: str, link: Link, column: str) -> str:
    if not column:
        return _item(root, link, "", escape(link.name))
    model = link.name if link.name.isidentifier() else escape(link.name)
    shown = column if column.isidentifier() else escape(column)
    return _item(root, link, f"#{column_anchor(column)}", f"{model}<wbr>.<b>{shown}</b>")


def _item(root: str, link: Link, anchor: str, label: str) -> str:
    return f'<a href="{root}{link.url}{anchor}">{label}</a>' if link.url else f"<span>{label}</span>"
