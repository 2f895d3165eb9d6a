"""What a page needs in order to link to a node."""

from urllib.parse import quote

from msgspec import Struct

from sitegen.catalog.entries import TROUBLE, Catalog, Entry, Problem, State, Status
from sitegen.site.drawing.diagram import Box, label_width
from sitegen.site.language.messages import _
from sitegen.site.text.long_names import short_names
from sitegen.site.text.node_words import CHANGE_WORDS, KIND_WORDS
from sitegen.site.urls import anchor_of_test, node_urls


class Link(Struct, kw_only=True, frozen=True, gc=False, array_like=True):
    name: str
    short_name: str = ""  # for one that is too long for a box
    url: str = ""  # empty for what has no page
    layer: str = "model"
    caption: str = ""
    status: Status = "not_run"
    state: State = "not_run"
    trouble: str = ""  # "fail" or "warn": the worst problem of the node or upstream
    change: str = ""
    width: int = 0  # of its name or caption, in pixels

    def box(self, focus: bool = False) -> Box:
        status = self.status if self.status in TROUBLE else ""
        return Box(
            title=self.name,
            short_title=self.short_name,
            caption=f"{self.caption} · {CHANGE_WORDS[self.change].lower()}" if self.change else self.caption,
            url=self.url,
            layer=self.layer,
            status=status,
            state=self.state if status else "",
            change=self.change,
            focus=focus,
        )


class Links(dict[str, Link]):
    """Links by id, for entries, macros and tables outside the project."""

    def __init__(self, catalog: Catalog) -> None:
        self.urls = node_urls(catalog)
        short = short_names(entry.title for entry in catalog.entries.values())
        for entry in catalog.entries.values():
            self[entry.id] = _link(entry, self.urls.get(entry.id, ""), short.get(entry.title, ""))
        for macro in catalog.macros.values():
            self[macro.id] = Link(name=macro.name, url=self.urls[macro.id], layer="macro", caption=_("Macro"))

    def __missing__(self, node_id: str) -> Link:
        return Link(name=node_id.partition(".")[2], layer="source", caption=_("Outside the project"))


def problem_anchor(problem: Problem) -> str:
    if problem.test:
        return f"#{anchor_of_test(problem.test)}"
    return "#freshness" if problem.kind == "freshness" else ""


def explorer_url(node_id: str, column: str = "") -> str:
    return f"lineage.html#node={url_part(node_id)}" + (f"&column={url_part(column)}" if column else "")


def source_explorer_url(source: str) -> str:
    return f"lineage.html#select=source:{url_part(source)}+&colour=health"


def url_part(text: str) -> str:
    return text if text.isascii() and text.replace(".", "").isidentifier() else quote(text, safe="")


def _link(entry: Entry, url: str, short_name: str) -> Link:
    kind = KIND_WORDS[entry.layer if entry.type == "model" else entry.type]
    how = entry.materialized.replace("_", " ") or entry.details.get("Type")
    statuses = [problem.status for problem in (*entry.health.problems, *entry.health.upstream)]
    caption = _("Hidden") if entry.hidden else " · ".join(filter(None, [kind, how]))
    return Link(
        name=entry.title,
        short_name=short_name,
        url=url,
        layer=entry.layer,
        caption=caption,
        width=label_width(short_name or entry.title, caption),
        status=entry.health.status,
        state=entry.health.state,
        trouble="fail" if {"fail", "error"} & set(statuses) else "warn" if statuses else "",
        change=entry.change,
    )
