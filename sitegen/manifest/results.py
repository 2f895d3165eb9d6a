"""What compiling, running and looking at the warehouse found out. Times are Unix seconds."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct

# dbt's words. A build ends in success, error, skipped, no-op or partial success; a test in pass, warn, fail,
# error or skipped; a freshness check in pass, warn, error or runtime error.
RunStatus = Literal[
    "success", "error", "skipped", "no-op", "partial success", "pass", "warn", "fail", "runtime error"
]
FAILED: frozenset[RunStatus] = frozenset({"error", "fail", "runtime error", "partial success"})
# Why a result covers only some rows: `--empty`, `--sample`, an event-time window, `--defer`, or an input
# that was itself built with fewer rows.
Scope = Literal["", "empty", "sample", "window", "deferred", "inherited"]


class Compiled(Struct, kw_only=True, gc=False):
    """A node's rendered code. Ephemeral parents are inlined as CTEs named `__dbt__cte__<alias>`."""

    sql: str
    # An incremental model's `sql` follows the state of the warehouse, as in dbt. `other_sql` is its
    # render under the opposite `is_incremental()`, where that differs and is known.
    incremental: bool = False
    other_sql: str | None = None
    # An ephemeral model's `sql` without the others that it inlines, if they are many. It is traced and shown
    # instead, or a chain would cost the square of its length.
    own_sql: str | None = None
    read_environment: bool = False  # the text may hold values from `env_var`
    read_rows: bool = False  # the text may hold values from a query
    queries: list[str] = []  # those that its template sent, as with `run_query`; they are never published
    has_unseen_queries: bool = False  # it may have sent others: dbt rendered it, or one form failed to render
    read_nodes: Literal["", "own", "whole graph"] = ""  # its template used `model`, or `graph`
    listed_columns: bool = False  # its template asked for a relation's columns
    guessed: str | None = None  # why the text may be made up: it looked into a missing relation
    inferred: Literal["", "all", "some"] = ""  # it was given a relation's columns by inference: all, or some
    foreign_key_targets: dict[str, str] = {}  # the relation that each constraint's `to` stands for

    @property
    def is_doubtful(self) -> bool:
        """Whether the real SQL may name other columns."""
        return bool(self.guessed) or self.inferred == "some"


class Freshness(Struct, kw_only=True, gc=False):
    max_loaded_at: float | None  # None for a table with no rows
    checked_at: float

    @property
    def age(self) -> float | None:
        return None if self.max_loaded_at is None else self.checked_at - self.max_loaded_at


class Result(Struct, kw_only=True, gc=False, omit_defaults=True):
    """How one node's run ended."""

    unique_id: str
    status: RunStatus
    started_at: float = 0.0
    seconds: float = 0.0
    thread: str = ""
    message: str | None = None  # may quote row values, credentials and machine paths
    failures: int | None = None
    rows_affected: int | None = None
    freshness: Freshness | None = None
    failed_batches: list[str] = []  # of a microbatch model: their start times

    # The evidence: what the result speaks of.
    run_id: str = ""
    trial_id: str = ""  # set when it ran on a trial's copy of the database
    fingerprint: str = ""  # the node's, when it ran; empty where a published history withheld it
    query: str = ""  # a digest of the SQL that ran and of `reads`; format 1 has none
    reads: list[str] = []  # the variables and properties that its templates read
    inputs: list[str] = []  # the relations that its SQL names
    scope: Scope = ""
    batches: list[str] = []  # those that it added to an existing table
    relation: str = ""  # that it built
    is_view: bool = False
    rows: int | None = None  # of the whole relation, just after its build
    may_have_committed: bool = False  # although it failed
    is_reused: bool = False  # dbt found the relation up to date, and left it
    is_published: bool = False  # it came with a published history
    note: str = ""  # stands in for `message` in a published history

    @property
    def failed(self) -> bool:
        return self.status in FAILED

    @property
    def is_trouble(self) -> bool:
        return self.status in FAILED or self.status == "warn"

    @property
    def is_build(self) -> bool:
        return self.unique_id.startswith(("model.", "seed.", "snapshot.", "function."))

    @property
    def reads_rows(self) -> bool:
        """Whether `--empty` or `--sample` can change its outcome."""
        return self.unique_id.startswith(("model.", "snapshot.", "test."))

    @property
    def has_fewer_rows(self) -> bool:
        """Whether its build left the relation with only some of its rows."""
        return self.scope in ("empty", "sample", "inherited")

    @property
    def may_have_changed_rows(self) -> bool:
        has_built = self.status in ("success", "partial success") or self.may_have_committed
        return has_built and self.is_build and not self.is_reused


class Run(Struct, kw_only=True):
    """One command that ran nodes. It was interrupted if it has no `finished_at`."""

    run_id: str
    command: str
    started_at: float
    finished_at: float | None = None
    results: list[Result] = []
    trial_id: str = ""
    mode: Scope = ""
    is_save: bool = False  # under --watch
    is_damaged: bool = False  # some or all of its record cannot be read

    @property
    def trial(self) -> bool:
        """Whether it ran on a copy of the database."""
        return bool(self.trial_id)


def mode_of(flags: Mapping[str, object]) -> Scope:
    """The flags are dbt's, under their own names."""
    if flags.get("empty") is True:
        return "empty"
    if flags.get("sample"):
        return "sample"
    return "window" if flags.get("event_time_start") or flags.get("event_time_end") else ""


class TableColumn(Struct, frozen=True, gc=False, omit_defaults=True):
    name: str  # nested fields, where the warehouse lists them, as `address.zip`
    type: str
    comment: str | None = None
    pii_origins: tuple[tuple[str, str], ...] = ()  # in a history: the marked (node, column)s that it held
    place: str = ""  # in a history: the table that its source pointed to


class Table(Struct, kw_only=True, gc=False):
    """A relation as the warehouse reports it."""

    kind: str  # table, view, materialized view, external, ...
    columns: list[TableColumn]
    row_count: int | None = None
    size_bytes: int | None = None
    comment: str | None = None


class Sample(Struct, gc=False):
    """A few failing rows of a test, as text. Gathered only on request."""

    columns: list[str]
    rows: list[list[str | None]]


class ColumnProfile(Struct, kw_only=True, gc=False):
    """Gathered only on request."""

    rows: int
    nulls: int
    distinct: int | None = None
    minimum: str | None = None
    maximum: str | None = None


def threshold_seconds(threshold: dict[str, Any] | None) -> float | None:
    """`{"count": 2, "period": "hour"}` in seconds; None when it is not set."""
    if not threshold or threshold.get("count") is None or not threshold.get("period"):
        return None
    return float(threshold["count"]) * {"minute": 60, "hour": 3600, "day": 86400}[threshold["period"]]
