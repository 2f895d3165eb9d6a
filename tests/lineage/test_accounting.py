"""SQL that the tracer has no rule for keeps its inputs, or the model is not `traced`."""

import dataclasses

import pytest
from sqlglot import Dialect, exp

from sitegen.lineage import trace as tracing
from sitegen.lineage.dialects import rules_for
from sitegen.lineage.expressions import evaluation
from sitegen.lineage.resolution.values import OPAQUE
from sitegen.lineage.syntax import parsing
from sitegen.lineage.syntax.identifiers import references_in
from tests.lineage.support import label, traced

LEFT_OVER = "is used in a way that the tracer does not follow."
CLASSES = sorted(
    {kind for kind in vars(exp).values() if isinstance(kind, type) and issubclass(kind, exp.Expression)},
    key=lambda kind: kind.__name__,
)
TABLES = {"t": {f"c{number}": "int" for number in range(60)}}
# Arguments in which a column is only the name of something else.
NOT_READ = {
    "Apply.expression",
    "Comprehension.expression",
    "Comprehension.position",
    "Lambda.expressions",
}
TAKE_OTHER_NAMES = {"JSON_TABLE", "NEXT_VALUE_FOR", "XMLELEMENT"}


def traced_with(monkeypatch, sql, node):
    """Trace the SQL with `node` in the place of the name `here`."""

    def parse(text, rules, columns):
        statement = parsing.parse(text, rules, columns)
        next(each for each in statement.tree.find_all(exp.Column) if each.name == "here").replace(node)
        return dataclasses.replace(statement, references=references_in(statement.tree)[0])

    monkeypatch.setattr(tracing, "parse", parse)
    return traced(sql, tables=TABLES)


def filled(kind):
    """A node with another column in each of its arguments."""
    columns = dict(zip(kind.arg_types, TABLES["t"], strict=False))
    arguments = {key: exp.column(name) for key, name in columns.items()}
    if "expressions" in arguments:
        arguments["expressions"] = [arguments["expressions"]]
    return kind(**arguments), columns


@pytest.mark.parametrize("sql", ["select here as z from t", "select 1 as z from t where here"])
def test_every_class_of_sqlglot(monkeypatch, sql):
    silent, followed = [], 0
    for kind in CLASSES:
        try:
            node, columns = filled(kind)
        except (AttributeError, TypeError):  # its constructor takes no column there
            continue
        lineage = traced_with(monkeypatch, sql, node)
        if lineage.status != "traced":
            continue
        followed += 1
        edges = [*lineage.indirect, *[edge for column in lineage.columns.values() for edge in column.inputs]]
        kept = {column.name for column in node.find_all(exp.Column)}
        lost = kept - {edge.column for edge in edges}
        silent += [f"{kind.__name__}.{key}" for key, name in columns.items() if name in lost]
    assert set(silent) <= NOT_READ, sorted(set(silent) - NOT_READ)
    assert followed > 0.9 * len(CLASSES) > 800


@pytest.mark.parametrize(
    "adapter",
    ["snowflake", "bigquery", "databricks", "clickhouse", "sqlserver", "postgres"],
)
@pytest.mark.slow
def test_no_function_of_a_dialect_loses_an_argument(adapter):
    parser = Dialect.get_or_raise(rules_for(adapter).dialect).parser_class
    tables = {"T": {f"C{number}": "int" for number in range(4)}}
    silent = []
    for name in sorted({*parser.FUNCTIONS, *parser.FUNCTION_PARSERS} - TAKE_OTHER_NAMES):
        for count in range(1, 5):
            arguments = list(tables["T"])[:count]
            sql = f"select {name}({', '.join(arguments)}) as z from T"
            lineage = traced(sql, adapter, tables=tables)
            inputs = {edge.column for column in lineage.columns.values() for edge in column.inputs}
            if lineage.status == "traced" and inputs != set(arguments):
                silent.append((name, count))
    assert not silent


@pytest.mark.parametrize(
    ("kind", "sql"),
    [
        (exp.Bracket, "select id,\nl[1] as z from n"),
        (exp.Subquery, "select id,\n(select 1 from u) as z from t"),
        (exp.Star, "select id,\nhash(*) as z from t"),
        (exp.PositionalColumn, "select id from t\nwhere #2 > a"),
    ],
)
def test_a_rule_that_forgets_its_operands_makes_the_model_partial(monkeypatch, kind, sql):
    assert traced(sql).status == "traced"
    monkeypatch.setitem(evaluation._RESOLVERS, kind, lambda *_: OPAQUE)
    lineage = traced(sql)
    assert (lineage.status, lineage.reason) == ("partial", f"A name on line 2 {LEFT_OVER}")
    assert lineage.misfit is None


def test_sql_in_a_string_is_accounted_for_too(monkeypatch):
    monkeypatch.setitem(evaluation._RESOLVERS, exp.Bracket, lambda *_: OPAQUE)
    assert traced("from query('select l[1] as z from n')").reason.endswith(LEFT_OVER)


def test_an_argument_that_the_parser_drops_for_good_makes_the_model_partial(monkeypatch):
    sql = "select timestamp_trunc(d, grain) as z from e"
    tables = {"e": {"d": "date", "grain": "text"}}
    assert list(map(label, traced(sql, "bigquery", tables=tables).columns["z"].inputs)) == ["e.d", "e.grain"]
    monkeypatch.setattr(parsing, "keep_arguments", lambda *_: None)
    assert traced(sql, "bigquery", tables=tables).reason.endswith(LEFT_OVER)
