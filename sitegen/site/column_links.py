"""Lists of links to columns. A big project has hundreds of thousands, so they are not left to a template."""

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
    """`model.column` for each ref, then `filters model` for each shape. A long list is folded."""
    items = []
    for ref in refs[:LISTED]:
        link = links[ref.node]
        if ref.column:
            label = f"{escape(link.name)}<wbr>.<b>{escape(ref.column)}</b>"
            items.append(_item(root, link, f"#{column_anchor(ref.column)}", label))
        else:
            items.append(_item(root, link, "", escape(link.name)))
    verbs: dict[str, list[str]] = {}
    for node_id, role in shapes:
        verbs.setdefault(node_id, []).append(_VERBS[role])
    for node_id in list(verbs)[: LISTED - len(items)]:
        link = links[node_id]
        items.append(_item(root, link, "#lineage", f"<i>{', '.join(verbs[node_id])}</i> {escape(link.name)}"))
    total = len(refs) + len(verbs)
    if total <= unfolded + 1:
        return Markup(f'<span class="refs">{"".join(items)}</span>' if items else "")
    if total > len(items):
        items.append(f"<span>and {total - len(items):,} more, in the explorer</span>")
    return Markup(
        f'<span class="refs">{"".join(items[:unfolded])}</span><details class="refs">'
        f"<summary>{total - unfolded:,} more</summary>{''.join(items[unfolded:])}</details>"
    )


def _item(root: str, link: Link, anchor: str, label: str) -> str:
    return f'<a href="{root}{link.url}{anchor}">{label}</a>' if link.url else f"<span>{label}</span>"
