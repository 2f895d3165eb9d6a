"""The SQL scanner, against written cases and against what DuckDB and PostgreSQL make of random scripts."""

import random
from pathlib import Path

import duckdb
import psycopg
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from sitegen.sqltext import scan, split_statements
from tests.warehouses.servers import HOST, PASSWORD

CASES = yaml.safe_load(Path(__file__).with_name("scanner_cases.yml").read_bytes())
DIALECTS = sorted({dialect for case in CASES.values() for dialect in case["dialects"]})
FRAGMENTS = (*"'\"\\;$\n\r e€", "''", "$$", "$a$", "/*", "*/", "--", "; select 2 ")
VALUES = ("'{}'", "e'{}'", "$${}$$", "$a${}$a$", '1 as "a{}"', "1 as a{}", "1 /*{}*/", "1 --{}\n")


@pytest.mark.parametrize(
    ("name", "dialect"), [(name, dialect) for name in CASES for dialect in CASES[name]["dialects"]]
)
def test_tokens(name, dialect):
    expected = [tuple(token.split(" ", 1)) for token in CASES[name]["tokens"]]
    sql = " ".join(text for _, text in expected)
    assert [(token.kind, token.text) for token in scan(sql, dialect)] == expected


@given(st.lists(st.sampled_from((*FRAGMENTS, *"`#[]qr1."))).map("".join), st.sampled_from(DIALECTS))
def test_tokens_cover_any_text(sql, dialect):
    position = 0
    for token in scan(sql, dialect):
        assert not sql[position : token.start].strip()
        assert sql[token.start : token.end] == token.text != ""
        position = token.end
    assert not sql[position:].strip()


def random_scripts():
    """Queries whose strings, names and comments hold text that may end them early, or never."""
    chance = random.Random(0)
    for _ in range(2000):
        values = chance.choices(VALUES, k=chance.randint(1, 3))
        yield ";".join(
            "select " + value.format("".join(chance.choices(FRAGMENTS, k=chance.randint(0, 4))))
            for value in values
        )


def check_against(results_of, error_type, dialect):
    """The database gives the same results for a script as for the statements that we split it into."""
    accepted = 0
    for script in random_scripts():
        is_unclosed = any(token.kind == "unclosed" for token in scan(script, dialect))
        try:
            whole = results_of(script)
        except error_type as error:
            assert is_unclosed or "unterminated" not in str(error), script
            continue
        accepted += 1
        assert not is_unclosed, script
        parts = [results_of(statement.text) for statement in split_statements(script, dialect)]
        assert parts == [[result] for result in whole], script
    assert accepted > 800


def test_duckdb_splits_scripts_as_we_do():
    with duckdb.connect() as database:

        def results_of(sql):
            return [database.execute(each).fetchall() for each in database.extract_statements(sql)]

        check_against(results_of, duckdb.Error, "duckdb")


def test_postgres_splits_scripts_as_we_do(postgres_port):
    address = {"host": HOST, "port": postgres_port, "dbname": "postgres"}
    with psycopg.connect(**address, user="admin", password=PASSWORD, autocommit=True) as database:

        def results_of(sql):
            cursor = database.execute(sql)
            results = [cursor.fetchall()]
            while cursor.nextset():
                results.append(cursor.fetchall())
            return results

        check_against(results_of, psycopg.Error, "postgres")
