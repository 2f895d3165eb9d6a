"""What tracing finds. These are the values written to `lineage.json`."""

from typing import Literal

from msgspec import Struct

Status = Literal["traced", "partial", "untraced"]
Kind = Literal["passthrough", "rename", "transform", "aggregate", "constant"]
Role = Literal["filter", "join", "group", "sort"]

OUTSIDE = "outside."  # starts the id of a table that is named in SQL but is no node of the project


class ColumnRef(Struct, frozen=True, order=True, gc=False):
    node: str
    column: str  # spelled as the parent's relation spells it


class IndirectEdge(Struct, frozen=True, order=True, gc=False):
    """A parent column that chooses, matches, groups or orders rows."""

    node: str
    column: str
    role: Role


class ColumnLineage(Struct, gc=False):
    kind: Kind
    expression: str  # the formula, resolved through CTEs; its literals are not masked
    inputs: list[ColumnRef]
    line: int | None = None  # of the compiled SQL


class NodeLineage(Struct, kw_only=True):
    status: Status
    reason: str | None = None
    columns: dict[str, ColumnLineage] = {}  # in output order
    indirect: list[IndirectEdge] = []
    reads: list[ColumnRef] = []  # every parent column whose removal would break or reshape the node
