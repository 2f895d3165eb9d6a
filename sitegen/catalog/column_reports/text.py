"""The reports as terminal text."""

import re
from collections.abc import Callable, Iterable, Iterator

from sitegen.catalog.column_reports.reports import (
    ColumnSummary,
    ImpactReport,
    LineageReport,
    NodeSummary,
    TouchedNode,
    TreeLine,
)
from sitegen.catalog.conditions import Condition
from sitegen.catalog.impact import TouchedConfig
from sitegen.catalog.metrics.definitions import SEMANTIC_TYPES
from sitegen.catalog.readers.uses import INFERRED_LIST, OF_TEMPLATES, OTHER_BRANCH, OWN_QUERY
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
_SETTINGS = {
    "loaded_at_field": "freshness: loaded_at_field",
    "loaded_at_query": "freshness: loaded_at_query",
    "freshness.filter": "freshness: filter",
    OWN_QUERY: "a query in its Jinja",
    INFERRED_LIST: "compiled from inferred columns",
    OTHER_BRANCH: "under another target or variable",
}
_DEEPEST_INDENTED = 16  # a deeper line of a tree is numbered instead
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def printable(text: str) -> str:
    """Replace control characters, so that a name or formula cannot move the cursor or start a line."""
    return _CONTROL.sub(" ", text)


def _plain(text: str, part: str) -> str:
    return text


def lineage_text(report: LineageReport, paint: Styler = _plain) -> str:
    writer = _Writer(report.nodes, paint)
    tree = writer.tree(report.columns)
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
            *writer.section("Fields in its filters", writer.tree(report.filter_fields)),
            *writer.section("Conditions", [writer.condition(c) for c in report.conditions if not c.is_aside]),
            *writer.section(
                "Conditions in other tables that it reads",
                [writer.condition(each) for each in report.conditions if each.is_aside],
            ),
            *writer.section(
                "Withheld in part, because the environment or --vars gave it",
                [writer.name(key) for key, node in report.nodes.items() if node.is_withheld],
            ),
            *writer.section("Not fully traced", writer.doubts(on_the_way)),
        ]
    )


def _branches(lines: list[TreeLine]) -> list[str]:
    """Return the tree prefix of each line. It works backwards, to know which branches continue below."""
    drawn: list[str] = []
    continued: dict[int, None] = {}  # the depths that have a later line, shallowest first
    for line in reversed(lines):
        while continued and next(reversed(continued)) > line.depth:
            continued.popitem()
        levels = range(1, min(line.depth, _DEEPEST_INDENTED))
        trunk = "".join("│  " if depth in continued else "   " for depth in levels)
        trunk += f"({line.depth}) " * (line.depth > _DEEPEST_INDENTED)
        drawn.append(trunk + ("├─ " if line.depth in continued else "└─ ") if line.depth else "")
        continued[line.depth] = None
    return drawn[::-1]


def impact_text(report: ImpactReport, paint: Styler = _plain) -> str:
    writer = _Writer(report.nodes, paint)
    subject = writer.name(report.node, report.column)
    semantic = [node for node in report.models if report.nodes[node.node].type in SEMANTIC_TYPES]
    metrics = [node for node in semantic if report.nodes[node.node].type == "metric"]
    unknown = {node.node: report.nodes[node.node].status for node in report.models if node.how == "unknown"}
    # A model that only its template or a hook may tie to the column is told of in that setting's line.
    by_setting = {each.node for each in report.configs if unknown.get(each.node) == "traced"}
    untraced = unknown.keys() - by_setting
    doubtful = [
        each
        for each in report.configs
        if not (each.is_certain or (each.node in untraced and each.setting in OF_TEMPLATES))
    ]
    in_doubt = sum(
        report.nodes[key].type != "metric" and status == "traced" for key, status in unknown.items()
    )
    counts = {
        "column": len(report.columns),
        "node": len(report.models) - len(metrics) - in_doubt,
        "metric": len(metrics),
        "config": sum(config.is_certain for config in report.configs),
        "test": len(report.tests),
        "exposure": len(report.exposures),
    }
    totals = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
    gone = [f"{subject} is gone. This is what relied on it."] if report.is_gone else []
    unlisted = [] if report.is_known else [f"{subject} is not a known column, but the list is incomplete."]
    if not (totals or doubtful or in_doubt):
        nothing = f"Nothing in the project depends on {subject}{', which is gone' * report.is_gone}."
        return "\n".join([*unlisted, nothing])
    possible = {"node": in_doubt, "config": sum(each.node not in by_setting for each in doubtful)}
    may = ", ".join(counted(count, noun) for noun, count in possible.items() if count)
    verdict = ", and ".join(filter(None, [totals and f"touches {totals}", may and f"may touch {may}"]))

    def touched(*hows: str) -> list[str]:
        return [
            writer.touch(node)
            for node in report.models
            if node.how in hows and report.nodes[node.node].type not in SEMANTIC_TYPES
            if node.node not in by_setting
        ]

    fields: dict[str, list[str]] = {}
    for field in report.fields:
        fields.setdefault(field.node, []).append(writer.column(field))
    semantic_lines = [
        line
        for node in sorted(semantic, key=lambda node: report.nodes[node.node].type != "semantic_model")
        for line in fields.get(node.node) or [writer.touch(node)]
    ]
    owners = [
        printable(f"{owner.name} <{owner.email}>" if owner.email not in ("", owner.name) else owner.name)
        + writer.aside(", ".join(report.nodes[node_id].name for node_id in owner.nodes))
        for owner in report.owners
    ]
    return "\n".join(
        [
            *gone,
            *unlisted,
            f"A change to {subject} {verdict}.",
            *writer.section("Columns computed from it", map(writer.column, report.columns)),
            *writer.section("Rows chosen by it", touched("filter", "join", "group", "sort")),
            *writer.section("Broken or reshaped without it", touched("reads")),
            *writer.section("Configs and hooks", [writer.config(c) for c in report.configs if c.is_certain]),
            *writer.section("Possibly touched", [*touched("unknown"), *map(writer.config, doubtful)]),
            *writer.section("Below those" if report.column else "Below it", touched("rows")),
            *writer.section("Metrics and their fields", semantic_lines),
            *writer.section("Tests", [writer.name(test.node) for test in report.tests]),
            *writer.section("Exposures", [writer.exposure(exposure.node) for exposure in report.exposures]),
            *writer.section("Owners", owners),
        ]
    )


class _Writer:
    def __init__(self, nodes: Nodes, paint: Styler) -> None:
        self._nodes, self._paint = nodes, paint

    def name(self, node_id: str, column: str | None = None) -> str:
        node = self._nodes[node_id]
        return printable(node.name + (f".{column}" if column and node.type != "metric" else ""))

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
        kind = node.type.replace("_", " ") if node.type in SEMANTIC_TYPES else column.kind
        return name + formula + self.aside(kind + place)

    def tree(self, lines: list[TreeLine]) -> list[str]:
        return [branch + self._tree_line(line) for branch, line in zip(_branches(lines), lines, strict=True)]

    def _tree_line(self, line: TreeLine) -> str:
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
        why = node.reason or f"The columns that this {node.type.replace('_', ' ')} uses are not traced."
        why = "" if node.status == "traced" else why
        return (
            name
            + self.aside(f"via {self.name(touched.via)}")
            + self.aside(why * (touched.how == "unknown"), "warning")
        )

    def config(self, config: TouchedConfig) -> str:
        owner = self._paint(self.name(config.node), "name")
        if self._nodes[config.node].type != "operation":  # whose name says which hook it is
            owner += printable(f" ({_SETTINGS.get(config.setting, config.setting)})")
        verb = "needs" if config.setting == "on_schema_change" else "names"
        return f"{owner} {verb if config.is_certain else 'may read'} {self.name(config.via, config.column)}"

    def condition(self, condition: Condition) -> str:
        notes = [f"line {condition.line}" if condition.line else "", "for some rows" * condition.some_rows]
        notes += [f"only for {', '.join(condition.columns)}"] if condition.columns else []
        clause = "joined on" if condition.clause == "join" else condition.clause
        text = (
            f"{self.name(condition.node)} {clause} {self._paint(printable(condition.expression), 'formula')}"
        )
        return text + self.aside(", ".join(filter(None, notes)))

    def exposure(self, node_id: str) -> str:
        node = self._nodes[node_id]
        return (
            self._paint(self.name(node_id), "name")
            + self.aside(node.owner or "")
            + self.aside(node.url or "")
        )
