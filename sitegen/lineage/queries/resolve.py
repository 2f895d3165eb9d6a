"""The resolver's entry point: any query to its result, including WITH and recursive CTEs."""

from msgspec.structs import replace
from sqlglot import exp

from sitegen.lineage.expressions.evaluation import evaluate
from sitegen.lineage.queries.joins import read_joined
from sitegen.lineage.queries.pivots import resolve_pivot
from sitegen.lineage.queries.selects import has_limit, order_and_limit, resolve_select
from sitegen.lineage.queries.set_operations import resolve_set_operation
from sitegen.lineage.queries.sources import with_column_list, with_distinct_names
from sitegen.lineage.request import EPHEMERAL_PREFIX
from sitegen.lineage.resolution.scope import Effects, NameScope, Source
from sitegen.lineage.resolution.values import Derivation, Rowset, Value, computed, either
from sitegen.lineage.syntax.parsing import Untraceable, line_of
from sitegen.phrases import phrase


def resolve_query(query: exp.Expr, outer: NameScope) -> Rowset:
    scope = _with_ctes(query, outer)
    if isinstance(query, exp.Select):
        return resolve_select(query, scope)
    if isinstance(query, exp.Subquery):
        result = resolve_query(query.this, scope)
    elif isinstance(query, exp.SetOperation):
        result = resolve_set_operation(query, scope)
    elif isinstance(query, exp.Values):
        result = _values(query, scope.inner())
    elif isinstance(query, exp.Pivot | exp.Table):
        inner = scope.inner()
        read_joined(query.this if isinstance(query, exp.Pivot) else query, [], inner)
        if isinstance(query, exp.Pivot):
            result = resolve_pivot(query, inner)
        else:
            result = inner.result(inner.fields, inner.tables)
    else:
        line = line_of(query)
        raise Untraceable(phrase("not_a_query_at", line=line) if line else phrase("not_a_query"))
    return _ordered(query, result, scope)


def _ordered(query: exp.Expr, result: Rowset, outer: NameScope) -> Rowset:
    if not (query.args.get("order") or has_limit(query)):
        return result
    scope = outer.inner()
    scope.add(Source("", result))
    tables = [column.args["table"] for column in _ordering_columns(query) if column.table]
    scope.sources += [Source(scope.key_of(table), result) for table in tables]
    scope.aliases = _names_in_branches(query, result, scope)
    scope.digests.append(result.digest)
    scope.conditions = result.conditions
    order = order_and_limit(query, result.fields, scope)
    return scope.result(result.fields, result.tables, order)


def _names_in_branches(query: exp.Expr, result: Rowset, scope: NameScope) -> dict[str, Value]:
    """Collect the column names of every UNION branch, since ORDER BY may use any of them."""
    names: dict[str, Value] = {}
    query = query.unnest()
    while isinstance(query, exp.SetOperation):
        branch, query = query.expression.unnest(), query.this.unnest()
        if isinstance(branch, exp.Select) and not branch.is_star:
            for item, field in zip(branch.expressions, result.fields, strict=False):
                names[scope.context.rules.key(item.output_name)] = field.value
    return {key: value for key, value in names.items() if key not in result.by_key}


def _ordering_columns(query: exp.Expr) -> list[exp.Column]:
    """Return the columns in ORDER BY, which after a UNION may still use a branch's table names."""
    order = query.args.get("order")
    return list(order.find_all(exp.Column)) if order else []


def _values(values: exp.Values, scope: NameScope) -> Rowset:
    rows = [row.expressions if isinstance(row, exp.Tuple) else [row] for row in values.expressions]
    prefix, first = scope.context.rules.first_values_column
    fields = []
    for number, cells in enumerate(zip(*rows, strict=False), first):
        value = either([evaluate(cell, scope) for cell in cells])
        fields.append(scope.field(scope.context.rules.stored(f"{prefix}{number}", quoted=False), value))
    scope.digests.append(f"{len(rows)} values")
    return scope.result(fields, frozenset())


def _with_ctes(query: exp.Expr, outer: NameScope) -> NameScope:
    clause = query.args.get("with_")
    if not clause:
        return outer
    scope = outer.inner()
    is_recursive = bool(clause.args.get("recursive"))
    ctes = {
        scope.key_of(node.args["alias"].this): Cte(node, scope, is_recursive)
        for node in clause.expressions
        if not (_is_ephemeral_parent(node.alias, scope) or node.args.get("scalar"))
    }
    scalars = (node for node in clause.expressions if node.args.get("scalar"))  # ClickHouse's `with 1 as n`
    scope.definitions = {scope.key_of(node.args["alias"].this): node.this for node in scalars}
    if is_recursive and not scope.context.rules.is_duckdb:
        scope.ctes.update(ctes)  # each may name a later one
    for key, cte in ctes.items():
        scope.ctes[key] = cte
        if not key.lower().startswith(EPHEMERAL_PREFIX):  # skip indirect ephemeral ancestors
            cte.resolve()  # eagerly and in order, so that a long chain does not overflow the stack
    return scope


def _is_ephemeral_parent(name: str, scope: NameScope) -> bool:
    """Whether this CTE is an inlined ephemeral model, which is treated as a table."""
    return name.startswith(EPHEMERAL_PREFIX) and scope.context.tables.named([name]) is not None


class Cte:
    def __init__(self, node: exp.CTE, scope: NameScope, is_recursive: bool) -> None:
        self._node = node
        self._effects = Effects()
        self._scope = scope.inner(self._effects)
        self._may_recurse = is_recursive or scope.context.rules.implicit_recursion
        self._result: Rowset | None = None
        self._is_resolving = False
        self._so_far: Rowset | None = None  # the previous iteration's result

    def read(self, table: exp.Table, reader: NameScope) -> Rowset | None:
        if self._is_resolving:
            return self._read_itself(table)
        reader.effects.uses.append(self._effects)
        return self.resolve()

    def resolve(self) -> Rowset:
        if self._result is None:
            self._is_resolving = True
            self._scope.account_for(self._node)
            self._result = self._resolve_once(self._node.this)
            if self._so_far:
                self._result = self._fixed_point(self._result)
            self._is_resolving = False
        return self._result

    def _resolve_once(self, query: exp.Expr) -> Rowset:
        result = with_column_list(resolve_query(query, self._scope), self._node.args["alias"], self._scope)
        result = with_distinct_names(result, self._scope)
        if keys := self._node.args.get("key_expressions"):
            self._scope.account_within(*keys)
            keyed = [result.by_key.get(self._scope.key_of(key)) for key in keys]
            self._scope.inner().reshape_rows("key", self._scope.read_all(filter(None, keyed)))
        return self._with_search_columns(result) if query is self._node.this else result

    def _with_search_columns(self, result: Rowset) -> Rowset:
        """Add the columns of PostgreSQL's `search ... set position` and `cycle ... set ... using path`."""
        search = self._node.parent.args.get("search") if self._node.parent else None
        if not search or not self._so_far or not (key := result.by_key.get(self._scope.key_of(search.this))):
            return result
        self._scope.account_within(search.this)
        value = computed("search", [key.value], key.value.formula, line_of(search))
        names = [search.args.get(name) for name in ("expression", "using")]
        added = [self._scope.field(self._scope.name_of(name), value) for name in names if name]
        return result.with_fields(result.fields + added)

    def _read_itself(self, table: exp.Table) -> Rowset | None:
        """Resolve a recursive reference. The name means the CTE only after the first branch of its UNION."""
        anchor = body = self._node.this.unnest()
        while isinstance(anchor, exp.SetOperation):
            anchor = anchor.this
        if (
            not self._may_recurse
            or anchor is body
            or any(part is table for part in anchor.find_all(exp.Table))
        ):
            return None
        if self._so_far is None:
            around, self._scope = self._scope, _with_ctes(body, self._scope)
            self._so_far = self._by_name_only(self._resolve_once(anchor))
            self._scope = around
        return self._so_far

    def _by_name_only(self, relation: Rowset) -> Rowset:
        """Make formulas refer to the previous iteration's columns by name.

        None of them counts as constant.
        """
        spell = self._scope.context.rules.spell
        fields = [
            field
            if field.rest
            else replace(
                field,
                value=replace(
                    field.value,
                    formula=spell(field.name),
                    is_atom=True,
                    derivation=field.value.derivation or Derivation.TRANSFORM,
                ),
            )
            for field in relation.fields
        ]
        return relation.with_fields(fields)

    def _fixed_point(self, result: Rowset) -> Rowset:
        """Resolve the recursive CTE repeatedly until no column gains an input."""
        assert self._so_far is not None
        width = len(self._so_far.fields)
        while _inputs(result)[:width] != _inputs(self._so_far):
            self._so_far = self._by_name_only(result.with_fields(result.fields[:width]))
            result = self._resolve_once(self._node.this)
        return result


def _inputs(relation: Rowset) -> list[object]:
    return [field.value.inputs for field in relation.fields]
