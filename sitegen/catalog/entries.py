"""The Catalog: everything that may be published, and nothing else. Times are Unix seconds.

Notes, reasons and summaries are phrases, which `site/text/catalog_words.py` puts into words.
"""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from sitegen.catalog.conditions import Condition
from sitegen.catalog.faults import FaultEntry
from sitegen.catalog.metrics.definitions import MetricEntry
from sitegen.catalog.past.entries import Chart, CheckKind, Event, News, Timeline
from sitegen.catalog.readers.uses import Readers
from sitegen.lineage.edges import ColumnRef, IndirectEdge
from sitegen.manifest.failure_units import FailureUnit
from sitegen.manifest.functions import Signature
from sitegen.manifest.history.records import History
from sitegen.manifest.results import ColumnProfile, Sample
from sitegen.phrases import phrase

# Only "pass" means healthy. "outdated" is a result that no longer applies to the current code or data;
# "untested" is a relation that was built, but that nothing checks.
Status = Literal["error", "fail", "warn", "skipped", "outdated", "not_run", "untested", "pass"]
WORST_FIRST: tuple[Status, ...] = (
    "error",
    "fail",
    "warn",
    "skipped",
    "outdated",
    "not_run",
    "untested",
    "pass",
)
TROUBLE: frozenset[Status] = frozenset({"error", "fail", "warn"})
# A status as lists show it: a source's failed or warning freshness check has a name of its own.
State = Status | Literal["stale", "ageing"]
STATES: tuple[State, ...] = ("error", "fail", "stale", "warn", "ageing", *WORST_FIRST[3:])
FRESHNESS_STATES: dict[Status, State] = {"fail": "stale", "warn": "ageing"}
# Where the warehouse did not list a relation's columns: all or some are inferred, or as last seen.
ColumnsKnown = Literal["", "inferred", "some", "earlier", "unreadable"]
# Why a pass is outdated, what has changed since a failure, or why there is no result. See docs/statuses.md.
Reason = Literal[
    "",
    "edited",
    "other_sql",
    "unverified",
    "empty",
    "sample",
    "window",
    "deferred",
    "inherited",
    "damaged",
    "missing",
    "behind",
    "rebuilt",
    "rows_changed",
    "columns_changed",
    "replaced",
    "failed_in_trial",
    "aged",
    "reused",
    "overwritten",
    "not_checked",
]


class ResultEntry(Struct, kw_only=True, frozen=True, gc=False):
    """How a build, test or freshness check ended."""

    status: Status
    at: float | None = None
    seconds: float | None = None
    failures: int | None = None
    note: str = ""  # the class of its error, and what `reason` means for it
    reason: Reason = ""
    about: str = ""  # the node that gives the reason, where it is another
    since: float | None = None  # when its trouble began
    last_good: float | None = None  # when it last passed
    flaky: bool = False
    timeline: Timeline | None = None


class Owner(Struct, frozen=True, gc=False):
    name: str
    emails: list[str] = []
    contacts: dict[str, str] = {}  # its other keys, such as `slack`


class Code(Struct, kw_only=True, gc=False):
    language: str = "sql"
    source: str = ""
    compiled: str = ""
    note: str = ""  # why the compiled text is missing, masked or doubtful
    from_rows: bool = False  # its template read rows, and may have written their values into the SQL


class Test(Struct, kw_only=True, gc=False):
    id: str
    name: str
    kind: str  # unique, dbt_utils.equality, ...; "singular" or "unit" for tests that are not generic
    nodes: list[str]  # what it tests
    column: str = ""  # spelled as the entry spells it
    description: str = ""
    arguments: dict[str, str] = {}
    severity: str = "error"
    sql: str = ""
    sql_note: str = ""
    outcome: ResultEntry
    sample: Sample | None = None
    unit: FailureUnit = "row"  # of `outcome.failures`
    at_limit: bool = False  # its `limit` stopped the count
    owners: list[Owner] = []  # its own, then those of what it tests

    @property
    def title_phrase(self) -> str:
        """`unique on order_id`, or the name that its author gave it."""
        if self.kind in ("singular", "unit"):
            return self.name
        return phrase("test_on_column", kind=self.kind, column=self.column) if self.column else self.kind

    @property
    def title(self) -> str:
        """The same in English, for projects' themes. Ours use the filter `test_title`."""
        return (
            self.title_phrase
            if self.kind in ("singular", "unit") or not self.column
            else f"{self.kind} on {self.column}"
        )


class ColumnEntry(Struct, kw_only=True, gc=False):
    """A column that exists, is documented, or both. A hidden node's columns are all called ""."""

    name: str
    type: str = ""  # the warehouse's, or else the declared one
    declared_type: str = ""  # set only where it disagrees with the warehouse's
    missing: bool = False  # documented, but known not to exist
    inferred: bool = False  # known only because a child's SQL names it
    description: str = ""  # Markdown
    inherited_from: ColumnRef | None = None
    tags: list[str] = []
    meta: dict[str, object] = {}
    constraints: list[str] = []
    pii: bool = False  # marked as personal data, or derived from a column that is
    pii_origins: list[ColumnRef] = []  # those marked columns
    kind: str = ""  # a `lineage.edges.Kind`; empty when the column is not traced
    formula: str = ""
    line: int | None = None  # of the compiled SQL
    inputs: list[ColumnRef] = []
    outputs: list[ColumnRef] = []  # the columns that are computed from this one
    # (node, role): it filters, joins, groups or sorts that node's rows, or that node's SQL only "read"s it
    shapes: list[tuple[str, str]] = []
    profile: ColumnProfile | None = None


class FreshnessEntry(Struct, kw_only=True, gc=False):
    outcome: ResultEntry
    age: float | None = None  # in seconds, when it was checked
    warn_after: float | None = None
    error_after: float | None = None
    loaded_at: float | None = None  # of the newest row that the check saw
    expires_at: float | None = None  # when that row passes its next threshold


class HookEntry(Struct, gc=False):
    """An `on-run-start` or `on-run-end` hook. Its SQL is never published."""

    name: str  # `shop-on-run-end-0`
    outcome: ResultEntry


class Problem(Struct, frozen=True, gc=False):
    """A failed build or hook, a failing test or a stale source."""

    node: str  # empty for a hook, or a test of no node
    kind: CheckKind
    status: Status
    summary: str  # "Test unique on order_id fails"
    test: str = ""
    nodes: list[str] = []  # `node`, and any other that the same test checks
    since: float | None = None
    last_good: float | None = None  # None if no pass is recorded
    owners: list[Owner] = []
    hook: str = ""  # its name

    @property
    def state(self) -> State:
        return FRESHNESS_STATES.get(self.status, self.status) if self.kind == "freshness" else self.status


class Health(Struct, kw_only=True, gc=False):
    status: Status = "not_run"  # of the node's own build, tests and freshness
    problems: list[Problem] = []
    upstream: list[Problem] = []  # the worst few problems upstream, worst first
    upstream_count: int = 0
    is_of_freshness: bool = False  # its freshness check has that status
    since: float | None = None  # when the earliest of its own problems began
    last_good: float | None = None
    checked_at: float | None = None  # of the oldest result that gives the status
    expires_at: float | None = None  # when a pass or a warning stops speaking of the present

    @property
    def state(self) -> State:
        return FRESHNESS_STATES.get(self.status, self.status) if self.is_of_freshness else self.status


class Reach(Struct, frozen=True, gc=False):
    """How much is downstream of a node."""

    models: int = 0  # and snapshots
    exposures: int = 0
    first_exposures: tuple[str, ...] = ()
    metrics: int = 0
    others: dict[str, int] = {}  # by type

    @property
    def total(self) -> int:
        return self.models + self.exposures + self.metrics + sum(self.others.values())


class Verdict(Struct, kw_only=True, gc=False):
    """Whether an exposure's data can be trusted, from everything upstream of it."""

    # "fail" or "warn"; "not_run" when something has no current result; "untested" when all is built and
    # nothing is checked; "pass"; or "outdated" for either of those two once it has expired.
    status: Status
    problems: int = 0  # upstream, and `hooks`
    hooks: list[Problem] = []
    unknown: int = 0  # nodes whose build or checks have no current result
    first_unknown: tuple[str, ...] = ()
    unchecked: int = 0  # relations that nothing checks
    since: float | None = None  # when the earliest problem began
    data_as_of: float | None = None
    as_of_basis: Literal["rows", "build", ""] = ""  # a source's newest row, or a build
    checked_at: float | None = None  # of the oldest check or, with none, the oldest build
    expires_at: float | None = None


class Totals(Struct, kw_only=True, gc=False):
    """The project's results, hidden nodes' included. A check is a test or a freshness check."""

    builds: dict[Status, int] = {}
    tests: dict[Status, int] = {}
    sources: dict[Status, int] = {}
    checks: int = 0
    passed: int = 0
    unknown: int = 0  # checks with no current result
    unbuilt: int = 0  # relations that are missing or have no current build
    absences: dict[Reason, int] = {}  # results that are absent for a known reason
    oldest_pass: float | None = None
    newest_result: float | None = None
    expires_at: float | None = None  # when the first pass stops speaking of the present
    sources_expire_at: list[float] = []  # of each source that is fresh


class Entry(Struct, kw_only=True, gc=False):
    """A node of the DAG other than a test. A hidden one keeps only its name, type, edges and health."""

    id: str
    type: str  # model, seed, snapshot, source, exposure, metric, semantic_model, analysis, ...
    name: str  # as a user types it: `orders`, `orders.v2`, `shop.payments`
    package: str
    layer: str  # source, seed, snapshot, staging, intermediate, mart, model, exposure or metric
    hidden: bool = False
    parents: list[str] = []
    children: list[str] = []
    health: Health = field(default_factory=Health)
    reach: Reach = Reach()
    verdict: Verdict | None = None  # an exposure's
    fault: FaultEntry | None = None  # why it can be described but not built
    change: str = ""  # against a base, where one was given: added, changed or breaking

    label: str = ""
    fqn: list[str] = []
    path: str = ""  # of its file, inside its package
    line: int = 0
    properties_path: str = ""
    description: str = ""  # Markdown
    source_description: str = ""  # of the source that a table belongs to
    tags: list[str] = []
    meta: dict[str, object] = {}
    group: str = ""
    access: str = ""
    version_age: str = ""  # of a versioned model: latest, old or prerelease
    owner: str = ""  # the first of `owners`
    owner_email: str = ""
    owners: list[Owner] = []
    url: str = ""  # an exposure's; only ever http or https
    deprecation_date: str = ""
    details: dict[str, str] = {}  # what else this type of node declares, by fixed keys
    macros: list[str] = []  # those that it calls and that the catalog holds

    materialized: str = ""
    schema: str = ""
    relation: str = ""  # as SQL names it
    from_trial: bool = False  # its table and results are from a build on a copy of the database
    exists: bool | None = None  # None when the warehouse was not read, or the node has no relation
    row_count: int | None = None
    size_bytes: int | None = None
    build: ResultEntry | None = None  # None for what is never built
    freshness: FreshnessEntry | None = None  # None when no threshold is set
    charts: dict[str, Chart] = {}  # of its past: "rows", "seconds" to build, and a source's "age"
    columns: list[ColumnEntry] = []
    columns_known: ColumnsKnown = ""
    columns_withheld: int = 0  # columns left out because their names may come from the environment
    tests: list[Test] = []
    code: Code | None = None

    lineage_status: str = ""  # traced, partial or untraced; empty for a node that has no SQL
    lineage_reason: str = ""
    indirect: list[IndirectEdge] = []
    reads: list[ColumnRef] = []
    reshapes: list[ColumnRef] = []  # inputs that merge or multiply rows, as under DISTINCT
    conditions: list[Condition] = []  # that choose its rows
    metric: MetricEntry | None = None
    signatures: list[Signature] = []  # of a function

    @property
    def has_status(self) -> bool:
        """Few functions have tests, so for one that has none only trouble is shown."""
        return self.is_checked or (self.type == "function" and self.health.status != "untested")

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def is_checked(self) -> bool:
        """Whether this type of node has a health status of its own."""
        return self.type in ("model", "seed", "snapshot", "source")

    @property
    def is_view(self) -> bool:
        return self.materialized == "view"

    @property
    def feeds_columns(self) -> bool:
        return any(column.outputs or column.shapes for column in self.columns)

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]


class Argument(Struct, gc=False):
    name: str
    type: str
    description: str


class MacroEntry(Struct, kw_only=True, gc=False):
    id: str
    name: str
    package: str
    path: str
    line: int
    description: str
    arguments: list[Argument]
    source: str
    calls: list[str]
    used_by: list[str]  # entries and macros
    tests: list[str] = []  # that call it, as a generic test calls its own macro


class Relationship(Struct, frozen=True, gc=False):
    """A foreign key, from a `relationships` test or a constraint."""

    child: str
    child_columns: tuple[str, ...]
    parent: str
    parent_columns: tuple[str, ...]
    status: Status | None  # its test's; None for a constraint


class RunStep(Struct, gc=False):
    """The execution of one node or test within a run."""

    node: str  # an entry's id; for a test, that of what it tests
    test: str  # the test's name, if it is one
    status: Status
    thread: int
    start: float  # seconds into the run
    seconds: float


class RunEntry(Struct, kw_only=True, gc=False):
    command: str
    started_at: float
    seconds: float | None  # None when it was interrupted
    counts: dict[Status, int]
    steps: list[RunStep]
    trial: bool  # it ran on a copy of the database
    damaged: bool = False  # its record is


class Former(Struct):
    """The entries that would differ if the columns that are gone were still there, and their readers."""

    entries: dict[str, Entry] = {}
    readers: Readers = field(default_factory=Readers)


class Catalog(Struct, kw_only=True):
    project: str
    adapter: str
    generated_at: float
    warehouse_read: bool
    from_trial: bool = False  # the tables and results are from a build on a copy of the database
    overview: str = ""  # Markdown
    package_overviews: dict[str, str] = {}
    entries: dict[str, Entry]  # parents before children
    tests: list[Test]
    macros: dict[str, MacroEntry]
    problems: list[Problem]  # worst first
    relationships: list[Relationship]
    readers: Readers = field(default_factory=Readers)
    former: Former = field(default_factory=Former)
    runs: list[RunEntry]  # newest first
    totals: Totals = field(default_factory=Totals)
    hooks: list[HookEntry] = []
    events: list[Event] = []  # oldest first
    news: News | None = None
    history: History = field(default_factory=History)  # the part that the site carries for the next run

    def shown(self, *types: str) -> list[Entry]:
        """Return the entries that have a page, optionally only those of these types."""
        return [e for e in self.entries.values() if not e.hidden and (not types or e.type in types)]


def with_changes(catalog: Catalog, marks: Mapping[str, str]) -> Catalog:
    """Return a copy of the catalog with `Entry.change` set from `marks`, which is keyed by node id."""
    entries = {
        key: replace(e, change=marks[key]) if key in marks else e for key, e in catalog.entries.items()
    }
    return replace(catalog, entries=entries)
