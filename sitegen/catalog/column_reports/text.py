"""The reports as terminal text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sized

from sitegen.catalog.column_reports.reports import (
    ColumnSummary,
    ImpactReport,
    LineageReport,
    NodeSummary,
    TouchedNode,
    TreeLine,
)
from sitegen.plurals import counted

Styler = Callable[[str, str], str]  # a text and its part: "name", "aside", "formula" or "warning"
Nodes = dict[str, NodeSummary]

VERBS = {
    "filter": "filters on",
    "join": "joins on",
    "group": "groups by",
    "sort": "keeps the first rows by",
    "reads": "reads",
}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def printable(text: str) -> str:
    """Replace control characters, so that a name or formula cannot move the cursor or start a line."""
    return _CONTROL.sub(" ", text)


def _plain(text: str, part: str) -> str:
    return text


def lineage_text(report: LineageReport, paint: Styler = _plain) -> str:
    writer = _Writer(report.nodes, paint)
    tree = [
        branch + writer.tree_line(line)
        for branch, line in zip(_branches(report.columns), report.columns, strict=True)
    ]
    rows = [
        f"{writer.name(node_id)} {verb} {', '.join(names)}"
        for node_id, edges in report.indirect.items()
        for role, verb in VERBS.items()
        if (names := [writer.name(edge.node, edge.column) for edge in edges if edge.role == role])
    ]
    on_the_way = dict.fromkeys([report.node, *[line.node for line in report.columns]])
    return "\n".join(
        [
            *(tree or [f"The columns of {writer.name(report.node)} are not known."]),
            *writer.section("Rows", rows),
            *writer.section("Not fully traced", writer.doubts(on_the_way)),
        ]
    )


def _branches(lines: list[TreeLine]) -> list[str]:
    """Return the tree prefix of each line. It works backwards, to know which branches continue below."""
    drawn: list[str] = []
    continued: set[int] = set()
    for line in reversed(lines):
        continued = {depth for depth in continued if depth <= line.depth}
        trunk = "".join("│  " if depth in continued else "   " for depth in range(1, line.depth))
        drawn.append(trunk + ("├─ " if line.depth in continued else "└─ ") if line.depth else "")
        continued.add(line.depth)
    return drawn[::-1]


def impact_text(report: ImpactReport, paint: Styler = _plain) -> str:
    writer = _Writer(report.nodes, paint)
    subject = writer.name(report.node, report.column)
    counts: dict[str, Sized] = {
        "column": report.columns,
        "node": report.models,
        "test": report.tests,
        "exposure": report.exposures,
    }
    totals = [counted(len(found), noun) for noun, found in counts.items() if found]
    if not totals:
        return f"Nothing in the project depends on {subject}."

    def touched(*hows: str) -> list[str]:
        return [writer.touch(node) for node in report.models if node.how in hows]

    owners = [
        printable(f"{owner.name} <{owner.email}>" if owner.email not in ("", owner.name) else owner.name)
        + writer.aside(", ".join(report.nodes[node_id].name for node_id in owner.nodes))
        for owner in report.owners
    ]
    return "\n".join(
        [
            f"A change to {subject} touches {', '.join(totals)}.",
            *writer.section("Columns computed from it", map(writer.column, report.columns)),
            *writer.section("Rows chosen by it", touched("filter", "join", "group", "sort")),
            *writer.section("Broken or reshaped without it", touched("reads")),
            *writer.section("Possibly touched", touched("unknown")),
            *writer.section("Below those" if report.column else "Below it", touched("rows")),
            *writer.section("Tests", [writer.name(test.node) for test in report.tests]),
            *writer.section("Exposures", [writer.exposure(exposure.node) for exposure in report.exposures]),
            *writer.section("Owners", owners),
        ]
    )


class _Writer:
    def __init__(self, nodes: Nodes, paint: Styler) -> None:
        self._nodes, self._paint = nodes, paint

    def name(self, node_id: str, column: str | None = None) -> str:
        return printable(self._nodes[node_id].name + (f".{column}" if column else ""))

    def aside(self, text: str, part: str = "aside") -> str:
        return "  " + self._paint(printable(text), part) if text else ""

    def section(self, title: str, lines: Iterable[str]) -> list[str]:
        indented = [f"  {line}" for line in lines]
        return ["", self._paint(title, "name"), *indented] if indented else []

    def column(self, column: ColumnSummary) -> str:
        name, node = self._paint(self.name(column.node, column.column), "name"), self._nodes[column.node]
        if column.kind is None:
            return name + (self.aside("inputs unknown", "warning") if node.status else self.aside(node.type))
        shows_formula = column.kind not in ("passthrough", "rename")
        formula = f" = {self._paint(printable(column.expression or ''), 'formula')}" if shows_formula else ""
        place = f", line {column.line}" if column.line and shows_formula else ""
        return name + formula + self.aside(column.kind + place)

    def tree_line(self, line: TreeLine) -> str:
        if line.is_repeat:
            return self._paint(self.name(line.node, line.column), "name") + self.aside("see above")
        return self.column(line) + self.aside(
            "partial" * (self._nodes[line.node].status == "partial"), "warning"
        )

    def doubts(self, node_ids: Iterable[str]) -> Iterator[str]:
        for node_id in node_ids:
            if reason := self._nodes[node_id].reason:
                yield self.name(node_id) + self.aside(reason, "warning")

    def touch(self, touched: TouchedNode) -> str:
        name, node = self._paint(self.name(touched.node), "name"), self._nodes[touched.node]
        if touched.how in VERBS:
            return f"{name} {VERBS[touched.how]} {self.name(touched.via, touched.column)}"
        why = node.reason or f"The columns that a {node.type.replace('_', ' ')} uses are not traced."
        return (
            name
            + self.aside(f"via {self.name(touched.via)}")
            + self.aside(why * (touched.how == "unknown"), "warning")
        )

    def exposure(self, node_id: str) -> str:
        node = self._nodes[node_id]
        return (
            self._paint(self.name(node_id), "name")
            + self.aside(node.owner or "")
            + self.aside(node.url or "")
        )
