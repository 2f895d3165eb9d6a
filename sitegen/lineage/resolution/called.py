"""What a call of one of the project's functions adds to the lineage of its arguments."""

from collections.abc import Callable
from typing import NamedTuple

from sitegen.lineage.edges import ColumnRef, IndirectEdge, NodeLineage
from sitegen.lineage.request import ARGUMENTS, Called, Request
from sitegen.lineage.resolution.values import Derivation, Value, digest_of
from sitegen.phrases import phrase


class Body(NamedTuple):
    value: Value  # its inputs are the columns of the tables that it reads
    indirect: list[IndirectEdge]
    reads: list[ColumnRef]
    tables: list[str]
    doubt: str | None


def trace_body(function: Called, trace: Callable[[Request], NodeLineage]) -> Body:
    forms = list(map(trace, function.forms))
    results = [column for form in forms for column in form.columns.values()]
    inputs = frozenset(ref for column in results for ref in column.inputs if ref.node != ARGUMENTS)
    reads = [ref for form in forms for ref in form.reads if ref.node != ARGUMENTS]
    tables = [table for form in forms for table in form.tables if table != ARGUMENTS]
    is_aggregate = function.is_aggregate or (not tables and any(c.kind == "aggregate" for c in results))
    digests = [function.definition]
    for request, form in () if function.is_compared_by_text else zip(function.forms, forms, strict=True):
        own = [*form.fingerprints.values(), *(column.fingerprint for column in form.columns.values())]
        digests += own if form.status == "traced" else [request.sql]
    is_known = not function.may_read_more and all(form.status == "traced" for form in forms)
    return Body(
        Value(
            inputs,
            Derivation.AGGREGATE if is_aggregate else Derivation.TRANSFORM,
            digest_of(digests),
        ),
        [edge for form in forms for edge in form.indirect if edge.node != ARGUMENTS],
        reads,
        tables,
        None if is_known else phrase("function_untraced"),
    )
