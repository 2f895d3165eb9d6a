"""A snapshot of a project for later comparison. Every site includes its own as `baseline.json`.

Text comes only from the Catalog. In memory, the rest is held as digests, which can still be compared. A site
gets no digest of anything that it leaves out, since a guess could be tried against it.
"""

import hashlib
from functools import lru_cache
from typing import Literal

import msgspec
from msgspec import Struct

from sitegen.errors import SitegenError
from sitegen.phrases import phrase

BASELINE_FILE = "baseline.json"
FORMAT = 1
# Within a format, older files still compare. 2 added personal data, freshness and semantic definitions, and
# gave more spellings of one query the same fingerprints.
REVISION = 2

# offline: compiled by sitegen with no database. warehouse: by sitegen with one. artifacts: read from them.
Origin = Literal["offline", "warehouse", "artifacts"]

# Keys of `settings`: where the project asks for a table to be, and where it is under this target.
PLACE_SETTINGS = ("database", "schema", "alias")
PLACE = "place"
SIGNATURE = "signature"  # among a function's settings
WITHHELD = "withheld"  # in place of a setting's digest
NO_DIGESTS = phrase("no_digests")


class ColumnState(Struct, gc=False, array_like=True):
    name: str  # empty where it is not public
    private_key: str
    type: str  # the warehouse's
    declared_type: str
    formula: str
    fingerprint: str
    is_described: bool

    @property
    def key(self) -> str:
        return self.private_key or key_of(self.name)


class TestState(Struct, frozen=True, gc=False, array_like=True):
    kind: str  # or the name of a test that is not generic
    column: str
    only_warns: bool


class NodeState(Struct, kw_only=True, gc=False, omit_defaults=True):
    type: str
    name: str
    hidden: bool = False
    fault: str = ""  # its kind, if the node could not be fully read
    is_withheld: bool = False  # a site's: its SQL has no digests, and `columns` only the public ones
    parents: list[str] = []
    tables_spelled_out: list[str] = []  # the `table` of each node that its SQL names without `ref`
    is_described: bool = False
    tests: list[TestState] = []
    materialized: str = ""
    promise: str = ""  # "contract" or "public"
    table: str = ""  # a digest of the relation's own name
    place: str = ""  # the table that a source points to; not every dbt's artifacts tell it
    settings: dict[str, str] = {}  # digests
    freshness: list[float | None] = []  # of a source that is checked: seconds until it warns, and fails
    pii: list[str] = []  # the keys of the public columns that hold personal data
    pii_marked: list[str] = []  # those that have a mark of their own
    definition: str = ""  # a digest, for a semantic model, metric or saved query
    formula: str = ""  # a metric's

    code: str = ""  # a digest of its source and the macros that this reaches, or of a seed's rows
    branches: str = ""  # a digest of the Jinja branches that a render may skip
    recipe: str = ""  # a digest that also covers the vars of its hooks; only between offline compiles
    varying: str = ""  # a digest of the configs that depend on the target; likewise
    order: str = ""  # a digest of its last ORDER BY
    renders: list[str] = []  # digests of its SQL, with nodes' ids for their relations
    tokens: str = ""  # a digest of its SQL tokens, if it is not fully traced
    only_form: str = ""  # "full" or "incremental", where the other form of its SQL is not known
    is_guessed: bool = False
    source_sql: str = ""
    compiled_sql: str = ""

    status: str = ""  # the lineage status; empty if it has no SQL
    reason: str = ""
    is_misfit: bool = False  # its SQL does not fit its parents' columns
    is_built: bool = False  # the columns were read from its relation
    has_failed: bool = False  # its build did, or was skipped
    all_columns: bool = False
    columns: list[ColumnState] = []
    fingerprints: dict[str, str] = {}

    @property
    def lacks_digests(self) -> bool:
        return self.is_withheld or WITHHELD in self.settings.values()

    @property
    def shows_all_columns(self) -> bool:
        return all(column.name for column in self.columns)

    @property
    def is_traced(self) -> bool:
        return self.status in ("", "traced")


class Baseline(Struct, kw_only=True):
    format: int = FORMAT
    revision: int = 1
    project: str
    origin: Origin
    target: str | None = None  # where --target named one
    seen_at: float | None = None  # when a site read the warehouse
    hooks: str = ""  # a digest of on-run-start and on-run-end
    overrides: dict[str, str] = {}  # digests of the macros that replace a step of building, by name
    errors: list[str] = []  # the nodes and tests whose last run ended in an error
    nodes: dict[str, NodeState] = {}  # parents before children


class _FormatOnly(Struct):
    format: int


def decode_baseline(content: bytes, shown_as: str) -> Baseline:
    hint = "Generate that site again, or compare with the git ref that it was made from."
    try:
        if msgspec.json.decode(content, type=_FormatOnly).format != FORMAT:
            raise SitegenError("Another version of sitegen wrote this file.", shown_as, hint=hint)
        return msgspec.json.decode(content, type=Baseline)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise SitegenError(f"The file is damaged: {error}.", shown_as, hint=hint) from None


@lru_cache(maxsize=16_384)
def key_of(column: str) -> str:
    """Return a key that matches a column across two states, ignoring case and without revealing its name."""
    return digest(column.strip('"`').lower())


def digest(*parts: str) -> str:
    return hashlib.blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).hexdigest()
