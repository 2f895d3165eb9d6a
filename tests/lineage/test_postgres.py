"""PostgreSQL records which columns a view uses, which is what `reads` should be."""

import psycopg
import pytest

from tests.lineage.support import TABLES, label, read_cases, traced
from tests.warehouses import servers

USER_FUNCTIONS = """
    create function levenshtein(int) returns int return 1;
    create function split_part(int, int, int, int, int, int, int) returns int return 1;
"""


@pytest.fixture(scope="module")
def database():
    login = {"host": servers.HOST, "user": "admin", "password": servers.PASSWORD, "dbname": "postgres"}
    with servers.postgres() as port, psycopg.connect(port=port, autocommit=True, **login) as connection:
        connection.execute(USER_FUNCTIONS)
        for table, columns in TABLES["postgres"].items():
            definitions = ", ".join(f'"{name}" {kind}' for name, kind in columns.items())
            connection.execute(f"create table {table} ({definitions})")
        yield connection


@pytest.mark.parametrize("case", list(read_cases("postgres.sql")), ids=lambda case: case.title)
def test_postgres_agrees(case, database):
    lineage = traced(case.sql, "postgres")
    with database.transaction(force_rollback=True):
        database.execute(f"create view result as {case.sql}")
        names = [column.name for column in database.execute("select * from result").description]
        used = database.execute(
            "select table_name || '.' || column_name from information_schema.view_column_usage"
            " where view_name = 'result'"
        ).fetchall()
    assert list(lineage.columns) == names
    # It records no columns for a whole row.
    assert set(map(label, lineage.reads)) == {name for (name,) in used} or "row_to_json" in case.sql
