"""The result of a comparison. Like the Catalog, it holds only what may be published.

Its sentences are phrases until `site/text/phrase_words.py` has put them into words.
"""

from collections import Counter
from typing import Literal

from msgspec import Struct, field

from sitegen.catalog.data_diff.report import DataReport, Verdict

# breaking: something stops working. values: the data changes. unknown: it could be any of the others.
# same: it could change the data, but `--data` found that it does not today.
Severity = Literal["breaking", "values", "unknown", "same", "safe"]
WORST_FIRST: tuple[Severity, ...] = ("breaking", "values", "unknown", "same", "safe")
# What decided a change's severity: the project's text, a database binding its SQL, or the rows.
RestsOn = Literal["text", "binder", "data"]
# Kinds of change.
COLUMN_MOVES = frozenset({"column_added", "column_removed", "column_renamed"})
NODE_RENAMES = frozenset({"model_renamed", "seed_renamed", "snapshot_renamed"})


class Affected(Struct, frozen=True, gc=False):
    id: str
    name: str
    how: str = ""  # "filters on orders.status"
    is_computed: bool = False  # it only computes columns from the change


class Downstream(Struct, kw_only=True, gc=False):
    """What a change affects, nearest first."""

    columns: list[str] = []
    models: list[Affected] = []
    metrics: list[Affected] = []  # with semantic models and saved queries
    tests: list[str] = []
    exposures: list[Affected] = []
    owners: list[str] = []


class Change(Struct, kw_only=True, gc=False):
    kind: str  # column_removed, formula_changed, test_lost, ...
    severity: Severity
    rests_on: RestsOn = "text"
    data: Verdict = ""
    node: str
    name: str
    column: str = ""
    renamed_to: str = ""
    summary: str  # follows the subject in a sentence: "was removed"
    before: str = ""
    after: str = ""
    notes: list[str] = []
    breaks: list[Affected] = []  # what fails directly
    downstream: Downstream = field(default_factory=Downstream)

    @property
    def subject(self) -> str:
        return f"{self.name}.{self.column}" if self.column else self.name

    @property
    def models_below(self) -> list[Affected]:
        """The downstream models that are not in `breaks`, with `how` only if `columns` does not show it."""
        named = {affected.id for affected in self.breaks}
        below = (model for model in self.downstream.models if model.id not in named)
        return [Affected(m.id, m.name) if m.is_computed else m for m in below]

    def cannot_be_safe(self, reason: str) -> None:
        self.notes.append(reason)
        if self.severity == "safe":
            self.severity = "unknown"


class Report(Struct, kw_only=True):
    base: str
    changes: list[Change] = []  # worst first, and then parents first
    not_compared: list[Affected] = []  # nodes that may have changed unnoticed; `how` is the reason
    notes: list[str] = []
    data: DataReport | None = None

    @property
    def counts(self) -> dict[Severity, int]:
        counts = Counter(change.severity for change in self.changes)
        return {severity: counts[severity] for severity in WORST_FIRST if self.data or severity != "same"}

    def reaches(self, severity: Severity) -> bool:
        """Whether any change has this severity or a worse one."""
        levels = WORST_FIRST[: WORST_FIRST.index(severity) + 1]
        if "unknown" in levels and (self.not_compared or (self.data and self.data.has_unknowns)):
            return True
        return any(change.severity in levels for change in self.changes)


def in_order(changes: list[Change]) -> list[Change]:
    """Return them worst first. What is added to a node that fails is no change of its own, let alone safe."""
    broken = {change.node for change in changes if change.kind in ("sql_broken", "build_failed")}
    kept = (
        change
        for change in changes
        if change.node not in broken
        or change.severity in ("breaking", "values")
        or not (change.kind.endswith("_added") or change.kind == "sql_changed")
    )
    return sorted(kept, key=lambda change: WORST_FIRST.index(change.severity))
