"""The data's part of a comparison's report. It holds only what may be published."""

from collections import Counter
from typing import Literal

from msgspec import Struct

from sitegen.manifest.row_diff import RowSample

# failed: it no longer builds. unstable: it differs from itself between two builds, and in nothing else.
Status = Literal["failed", "changed", "unstable", "not_compared", "added", "same"]
WORST_FIRST: tuple[Status, ...] = ("failed", "changed", "unstable", "not_compared", "added", "same")
# Why a model was not compared.
Obstacle = Literal[
    "",
    "base_failed",
    "both_failed",
    "skipped",
    "refused",
    "missing_input",
    "no_rows",
    "empty_input",
    "no_columns",
    "unreadable",
    "missing_here",
    "missing_there",
    "same_relation",
    "behind",
    "other_code_here",
    "other_code_there",
]
# What the data said of one finding.
Verdict = Literal["", "same", "differs", "unstable", "not_compared", "incremental_untried", "branch_untried"]


class Cause(Struct, frozen=True):
    """The finding that a difference goes back to."""

    node: str
    subject: str
    kind: str
    summary: str


class ColumnFigures(Struct, kw_only=True):
    name: str  # empty where it is not public
    changed: int
    is_least: bool  # without a key to match all rows, `changed` is the fewest that must have
    share: float  # of the rows that could be matched
    nulls_before: int
    nulls_after: int
    sum_change: float | None = None  # relative; None for no number, no difference, or a sum of zero before
    type_before: str = ""  # both empty unless the type changed
    type_after: str = ""
    causes: list[Cause] = []  # the nearest, if there are many
    more_causes: int = 0


class RowFigures(Struct, kw_only=True):
    before: int
    after: int
    added: int
    removed: int
    changed: int  # always 0 without a key, where a changed row is one removed and one added
    noise: int  # rows that differ only by floating-point noise, and count as the same
    key: list[str]
    repeated_keys: int

    @property
    def share(self) -> float:
        """How much moved, from 0 to 1."""
        moved = self.changed + max(self.added, self.removed)
        return moved / max(self.before, self.after, 1)


class ModelData(Struct, kw_only=True):
    """A hidden node has only its name and status."""

    id: str
    name: str
    status: Status
    obstacle: Obstacle = ""
    error: str = ""  # one of the fixed sentences
    rows: RowFigures | None = None
    columns: list[ColumnFigures] = []  # those that differ, or have another type
    added_columns: list[str] = []
    removed_columns: list[str] = []
    renamed_columns: list[tuple[str, str]] = []
    unstable_columns: list[str] = []  # left out of the figures
    causes: list[Cause] = []  # the nearest, if there are many
    more_causes: int = 0
    samples: list[RowSample] = []


class FailingTest(Struct, kw_only=True):
    id: str
    name: str
    node: str  # what it tests
    status: str  # fail, warn or error
    failures: int | None
    is_new: bool  # the base has no such test


class DataReport(Struct, kw_only=True):
    against: str = ""  # the other target; empty for two trials
    models: list[ModelData] = []  # worst first, and then parents first
    failing_tests: list[FailingTest] = []
    skipped: int = 0  # models below an edit that lineage shows cannot have changed
    unverified: int = 0  # relations with no record of the code that built them, which were taken as they are
    failed_hooks: int = 0
    is_all_the_same: bool = False  # every model was compared and is the same, and no finding is left open

    @property
    def counts(self) -> dict[Status, int]:
        counts = Counter(model.status for model in self.models)
        return {status: counts[status] for status in WORST_FIRST if counts[status]}

    @property
    def not_compared(self) -> set[str]:
        return {model.id for model in self.models if model.status == "not_compared"}

    @property
    def has_unknowns(self) -> bool:
        return not self.counts.keys().isdisjoint({"unstable", "not_compared"})
