"""Lists of links to columns. Written in Python, as a big project has too many for a template."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Protocol

from markupsafe import Markup

from sitegen.site.language.messages import Np_, Words, _, cached_by_language, number, pgettext
from sitegen.site.links import Link
from sitegen.site.text.formatting import join_list
from sitegen.site.urls import column_anchor

LISTED = 24  # the explorer and the JSON have them all
_VERBS = Words(
    {
        "filter": Np_("before a model's name", "filters"),
        "join": Np_("before a model's name", "joins"),
        "group": Np_("before a model's name", "groups"),
        "sort": Np_("before a model's name", "sorts"),
        "read": Np_("before a model's name", "read by"),
    }
)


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
        roles = _roles_by_node(shapes)
        total += len(roles)
        for node_id in list(roles)[: LISTED - len(items)]:
            label = f"<i>{_verbs(tuple(roles[node_id]))}</i> {escape(links[node_id].name)}"
            items.append(_item(root, links[node_id], "#lineage", label))
    if total <= unfolded + 1:
        return Markup(f'<span class="refs">{"".join(items)}</span>' if items else "")
    if total > len(items):
        rest = _("and {count} more, in the explorer", count=number(total - len(items)))
        items.append(f"<span>{escape(rest)}</span>")
    more = escape(_("{count} more", count=number(total - unfolded)))
    return Markup(
        f'<span class="refs">{"".join(items[:unfolded])}</span><details class="refs">'
        f"<summary>{more}</summary>{''.join(items[unfolded:])}</details>"
    )


def _roles_by_node(shapes: Sequence[tuple[str, str]]) -> dict[str, list[str]]:
    roles: dict[str, list[str]] = {}
    for node_id, role in shapes:
        roles.setdefault(node_id, []).append(role)
    return roles


@cached_by_language
def _verbs(roles: tuple[str, ...]) -> str:
    verbs = join_list(_VERBS[role] for role in roles)
    return escape(pgettext("before a model's name", "{verbs}", verbs=verbs))


def _column(root: str, link: Link, column: str) -> str:
    if not column:
        return _item(root, link, "", escape(link.name))
    model = link.name if link.name.isidentifier() else escape(link.name)
    shown = column if column.isidentifier() else escape(column)
    return _item(root, link, f"#{column_anchor(column)}", f"{model}<wbr>.<b>{shown}</b>")


def _item(root: str, link: Link, anchor: str, label: str) -> str:
    return f'<a href="{root}{link.url}{anchor}">{label}</a>' if link.url else f"<span>{label}</span>"
