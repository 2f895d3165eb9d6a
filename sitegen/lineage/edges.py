"""The results of tracing. These values are written to `lineage.json`."""

from collections.abc import Mapping
from typing import Literal

import msgspec
from msgspec import Struct

Status = Literal["traced", "partial", "untraced"]
Kind = Literal["passthrough", "rename", "transform", "aggregate", "constant"]
Role = Literal["filter", "join", "group", "sort"]
Clause = Literal["where", "having", "qualify", "join"]

OUTSIDE = "outside."  # id prefix of a table that SQL names but the project does not declare


class ColumnRef(Struct, frozen=True, order=True, gc=False):
    node: str
    column: str  # spelled as the parent's relation spells it


def column_key(node_id: str, column: str) -> ColumnRef:
    """Return a lookup key that ignores case and quotes, which differ between YAML, SQL and the warehouse."""
    return ColumnRef(node_id, column.strip('"`').lower())


class IndirectEdge(Struct, frozen=True, order=True, gc=False):
    """A parent column that chooses, matches, groups or orders rows."""

    node: str
    column: str
    role: Role


class ColumnLineage(Struct, gc=False, omit_defaults=True):
    kind: Kind
    expression: str  # the formula, resolved through CTEs; its literals are not masked
    inputs: list[ColumnRef]
    line: int | None = None  # of the compiled SQL
    fingerprint: str = ""  # a digest of the formula that ignores layout, case, comments and aliases
    nested_type: str | None = None  # the fields of a struct, for a node whose relation is not known


class RowCondition(Struct, gc=False, omit_defaults=True):
    """One operand of AND in a clause that chooses rows, such as `status <> 'cancelled'`."""

    clause: Clause
    expression: str  # written as a column's formula is; its literals are not masked
    inputs: list[ColumnRef]
    line: int | None = None  # of the compiled SQL
    # The only outputs whose rows it chooses: those from an outer join or a subquery. Empty means all.
    columns: list[str] = []
    some_rows: bool = False  # it is in only some branches of a UNION, or one form of an incremental model


class NodeLineage(Struct, kw_only=True):
    status: Status
    reason: str | None = None  # a phrase: why it is not fully traced
    columns: dict[str, ColumnLineage] = {}  # in output order; a column that is absent has unknown inputs
    indirect: list[IndirectEdge] = []
    conditions: list[RowCondition] = []  # by line, without the keys of joins
    reads: list[ColumnRef] = []  # every parent column whose removal would break or reshape the node
    # The `reads` that affect which rows exist but have no indirect edge: through DISTINCT, UNION,
    # UNNEST, UNPIVOT, a unique key, or a query that the node's template sends.
    reshapes: list[ColumnRef] = []
    tables: list[str] = []  # the nodes and outside tables that the SQL selects from, with or without `ref`
    all_columns: bool = False  # whether the SQL gives no columns beyond `columns`
    all_queries: bool = True  # whether `reads` covers every query that its template sent
    # The input whose unknown columns, if they are the only ones, it gives unchanged.
    passes_on: str | None = None
    # Of inputs whose columns are not all known: names that must be theirs.
    inferred_reads: list[ColumnRef] = []
    misfit: str | None = None  # why a warehouse would refuse the SQL, given its parents' columns
    # Digests of the clauses: one for each role in use, and "rows" for all that decides which rows exist.
    fingerprints: dict[str, str] = {}


def encode_lineage(nodes: Mapping[str, NodeLineage]) -> bytes:
    """The content of `lineage.json`."""
    return msgspec.json.encode({"version": 1, "nodes": nodes})
