"""DuckDB as the judge of lineage: change or drop each input column, and see what happens to the result."""

import random
import re
from collections import Counter

import duckdb

from tests.lineage.support import TABLES, label

ROWS = 12


def literal(kind, rng):
    def number():
        return rng.randint(1, 6)

    if kind.endswith("[]"):
        return f"[{', '.join(literal(kind[:-2], rng) for _ in range(rng.randint(1, 3)))}]"
    if kind.startswith("struct(m"):
        return f"{{'m': {number()}, 'o': {number()}}}"
    if kind.startswith("struct"):
        return f"{{'x': {number()}, 'y': {{'p': {number()}, 'q': {number()}}}}}"
    return {"int": str(number()), "varchar": repr(rng.choice("ab")), "json": f"""'{{"a": {number()}}}'"""}[
        kind
    ]


class Oracle:
    """Holds each table as it is, with each column changed, and with each column dropped."""

    def __init__(self):
        self.connection = duckdb.connect(config={"threads": 1})
        self.tables = TABLES["duckdb"]
        rng = random.Random(1)
        self.connection.execute("create schema spare")
        for table, columns in self.tables.items():
            pairs = [
                (f"{name}{suffix}", kind) for suffix in ("", "_changed") for name, kind in columns.items()
            ]
            rows = ", ".join(f"({', '.join(literal(kind, rng) for _, kind in pairs)})" for _ in range(ROWS))
            self.connection.execute(f"create table spare.{table} ({', '.join(map(' '.join, pairs))})")
            self.connection.execute(f"insert into spare.{table} values {rows}")
            self.define(table)

    def define(self, table, changed=None, dropped=None):
        items = [
            f"{name}_changed as {name}" if name == changed else name
            for name in self.tables[table]
            if name != dropped
        ]
        self.connection.execute(
            f"create or replace view {table} as select {', '.join(items)} from spare.{table}"
        )

    def run(self, sql):
        """The columns by the names that a table made from the query has."""
        self.connection.execute(f"create or replace temp table result as (\n{sql}\n)")
        cursor = self.connection.execute("from result")
        names, rows = [column[0] for column in cursor.description], cursor.fetchall()
        return {name: [repr(row[index]) for row in rows] for index, name in enumerate(names)}

    def run_with(self, sql, table, **change):
        self.define(table, **change)
        try:
            return self.run(sql)
        except duckdb.Error:
            return None
        finally:
            self.define(table)

    def unexplained(self, sql, lineage, before):
        """What DuckDB shows and the lineage does not account for."""
        reads, shaping = set(map(label, lineage.reads)), set(map(label, lineage.indirect + lineage.reshapes))
        yield from (f"{name} shapes the rows, but is not read" for name in sorted(shaping - reads))
        for table in sorted(set(re.findall(r"\w+", sql.lower())) & set(self.tables)):
            for column in self.tables[table]:
                name = f"{table}.{column}"
                if name not in reads and not same_rows(
                    before, self.run_with(sql, table, dropped=column), before
                ):
                    yield f"dropping {name} matters, but it is not read"
                if name in shaping:
                    continue
                others = [
                    key for key, found in lineage.columns.items() if name not in map(label, found.inputs)
                ]
                if others and not same_rows(before, self.run_with(sql, table, changed=column), others):
                    yield f"changing {name} changes one of {others}"


def same_rows(before, after, names):
    def rows(result):
        return Counter(zip(*[result[name] for name in names], strict=True))

    return after is not None and set(names) <= set(after) and rows(before) == rows(after)
