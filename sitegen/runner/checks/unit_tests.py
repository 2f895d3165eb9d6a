"""Unit tests: running a model's SQL on fixture rows, and comparing the result with the expected rows."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sitegen.errors import SitegenError, did_you_mean
from sitegen.manifest.details import Fixture
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Compiled, Result
from sitegen.runner.compiler import Compiler
from sitegen.runner.materializations.custom import refuse_ignored_overrides
from sitegen.sqltext import with_ctes, without_final_semicolon
from sitegen.templating.context import Context, Overrides
from sitegen.templating.node_code import evaluate
from sitegen.templating.references import built_relation
from sitegen.warehouse.column import Column
from sitegen.warehouse.seed_csv import open_seed
from sitegen.warehouse.seed_file import SeedFile
from sitegen.warehouse.session import Session

_ROWS_SHOWN = 10


def run_unit_test(compiler: Compiler, test: Node, session: Session, result: Result) -> None:
    model = compiler.runtime.manifest.nodes[test.depends_on.nodes[0]]
    context = compiler.context(model, session)
    refuse_ignored_overrides(context, "unit")
    sql = _model_on_fixtures(compiler, context, test)
    expect = test.details.expect
    compiler.compiled[test.unique_id] = Compiled(sql=sql, read_environment=True)
    columns = context.warehouse.query_columns(session, sql)
    if isinstance(expect["rows"], str):
        expected = without_final_semicolon(expect["rows"], context.warehouse.type)
    else:
        named = {str(name).lower() for row in expect["rows"] or () for name in row}
        expected = _rows_as_query(context, expect["rows"] or [], columns, "expect")
        columns = [column for column in columns if column.name.lower() in named] or columns
    names = ", ".join(column.quoted for column in columns)
    # A union makes the database cast both sides to the same types.
    rows = session.rows(
        f"select true, {names} from (\n{sql}\n) as actual_rows\n"
        f"union all\nselect false, {names} from (\n{expected}\n) as expected_rows"
    )
    actual, wanted = (Counter(_row_text(row[1:]) for row in rows if row[0] is side) for side in (True, False))
    result.status, result.failures = ("pass", 0) if actual == wanted else ("fail", 1)
    if result.failures:
        lines = [f"The rows differ. Columns: {' | '.join(column.name for column in columns)}"]
        for label, difference in (("missing   ", wanted - actual), ("unexpected", actual - wanted)):
            lines += [f"  {label} {row}" for row in sorted(difference.elements())[:_ROWS_SHOWN]]
        result.message = "\n".join(lines)


def _row_text(row: Sequence[object]) -> str:
    return " | ".join(
        "null" if value is None else repr(value) if isinstance(value, str) else str(value) for value in row
    )


def _model_on_fixtures(compiler: Compiler, context: Context, test: Node) -> str:
    """The model's SQL, with each input replaced by a CTE that holds its fixture."""
    model, session = context.node, context.session
    fixtures = {_input_node(context, given["input"]).unique_id: given for given in test.details.given}
    nodes = compiler.runtime.manifest.nodes
    relations = {
        key: context.warehouse.cte_relation(nodes[key].display_name.replace(".", "__")) for key in fixtures
    }
    overridden = test.details.overrides
    macros = overridden.get("macros", {})
    overrides = Overrides(
        relations=relations,
        macros=macros,
        vars=overridden.get("vars", {}),
        env_vars=overridden.get("env_vars", {}),
        incremental=bool(macros.get("is_incremental")),
        is_unit_test=True,
    )
    own_sql = compiler.render(model, session, overrides).own_sql
    ctes = {
        relations[key].render(): _fixture_query(compiler, context, nodes[key], given)
        for key, given in fixtures.items()
    }
    return with_ctes(own_sql, ctes, context.warehouse.type)


def _input_node(context: Context, expression: str) -> Node:
    """The node that an input such as `ref('orders')` names."""
    if expression.strip() == "this":
        return context.node
    finder = Context(context.invocation, context.node)
    evaluate(finder, expression)
    index, package, found = context.runtime.index, context.node.package_name, finder.record
    node = index.ref(found.refs[0], package) if found.refs else None
    node = index.source(found.sources[0][0], found.sources[0][1], package) if found.sources else node
    if node is None:
        raise SitegenError(f"The input {expression} is not a ref or source of this project, nor `this`.")
    return node


def _fixture_query(compiler: Compiler, context: Context, node: Node, given: Fixture) -> str:
    if isinstance(given["rows"], str):
        return without_final_semicolon(given["rows"], context.warehouse.type)
    session = context.session
    if node.is_ephemeral:
        columns = context.warehouse.query_columns(session, compiler.render(node, session).sql)
    elif not (columns := context.warehouse.columns(session, built_relation(context, node))):
        build = f"Build it first, if need be with no rows: sitegen build --empty --select +{node.name}"
        hint = "Load it, or give its rows with `format: sql`." if node.resource_type == "source" else build
        raise SitegenError(
            f"The columns of the input '{node.name}' are not known, as it does not exist.", hint=hint
        )
    rows = (
        _seed_rows(context, node) if given["rows"] is None and node.resource_type == "seed" else given["rows"]
    )
    return _rows_as_query(context, rows or [], columns, given["input"])


def _seed_rows(context: Context, seed: Node) -> list[dict[str, str | None]]:
    """The rows of the seed's file, for an input that lists none of its own."""
    with SeedFile.read(open_seed(seed, context.warehouse), seed.config.column_types) as file:
        return [dict(zip(file.csv.names, row, strict=True)) for batch in file.batches(1_000) for row in batch]


def _rows_as_query(
    context: Context, rows: Sequence[Mapping[str, object]], columns: list[Column], label: str
) -> str:
    """A query that gives these rows. A column that a row leaves out is null."""
    known = [column.name.lower() for column in columns]
    value_sql, selects = context.warehouse.fixture_sql, []
    for row in rows or [{}]:
        values = {str(name).lower(): value for name, value in row.items()}
        for name in values.keys() - set(known):
            raise SitegenError(f"{label} has no column '{name}'.", hint=did_you_mean(name, known))
        cells = (f"{value_sql(values.get(c.name.lower()), c)} as {c.quoted}" for c in columns)
        selects.append("select " + ", ".join(cells))
    return "\nunion all\n".join(selects) + ("" if rows else " limit 0")
