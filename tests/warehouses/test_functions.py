"""User-defined functions on the servers. The emulators run none, so for them the statements are compared."""

import pytest
import yaml

from tests.warehouses.targets import TABLE


def function(name, arguments=(), returns="integer", **keys):
    typed = [{"name": each, "data_type": returns} if isinstance(each, str) else each for each in arguments]
    return {"name": name, "arguments": typed, "returns": {"data_type": returns}, **keys}


def described(*functions):
    return {"functions/f.yml": yaml.safe_dump({"functions": list(functions)})}


def test_postgres_has_defaults_overloads_and_volatility(postgres):
    times = {"name": "times", "data_type": "integer", "default_value": 2}
    of_text = function("", ["word"], "text", defined_in="scaled_text")
    postgres.write(
        described(function("scaled", ["n", times], config={"volatility": "stable"}, overloads=[of_text]))
        | {
            "functions/scaled.sql": "select n * times",
            "functions/scaled_text.sql": r"word || '$$\' -- twice",
            "models/m.sql": "select {{ function('scaled') }}(4) n, {{ function('scaled') }}('a'::text) w",
        }
    ).run("build")
    assert postgres.rows("select * from @.m") == [(8, "a$$\\")]
    kinds = "select provolatile from pg_proc where pronamespace = '@'::regnamespace"
    assert postgres.rows(kinds) == [("s",), ("s",)]

    postgres.write({"functions/scaled.sql": "select 0", "functions/scaled_text.sql": "nope"})
    assert "nope" in postgres.run("build", code=1).output
    assert postgres.rows("select n from @.m") == [(8,)]  # no form is replaced unless all are


def test_postgres_names_the_signature_that_an_edit_leaves_behind(postgres):
    postgres.write(described(function("Twice", ["n"])) | {"functions/Twice.sql": "n * 2"})
    assert "more functions" not in postgres.run("build").output
    said = postgres.write(described(function("Twice", ["n"], "bigint"))).run("build").output
    assert f'"Twice"(integer), {postgres.schema}."Twice"(bigint)' in said


PYTHON = {"runtime_version": "3.11", "entry_point": "main", "packages": ["numpy"]}
STATEMENTS = {
    "snowflake": [
        "function F (n integer) returns integer language sql immutable as $$ n * 2 $$",
        'function J ("n" integer) returns integer language javascript volatile as $$ return n * 2 $$',
        "function P (n integer) returns integer language python runtime_version = '3.11' "
        "packages = ('numpy') handler = 'main' as $$ main = lambda n: n * 2 $$",
    ],
    "bigquery": [
        "function F (n integer) returns integer as ( n * 2 )",
        "function J (n integer) returns integer not deterministic language js as r''' return n * 2 '''",
        "function P (n integer) returns integer language python options(runtime_version = 'python-3.11', "
        "entry_point = 'main', packages = ['numpy']) as r''' main = lambda n: n * 2 '''",
    ],
}


@pytest.mark.parametrize("name", STATEMENTS)
def test_each_language_is_sent_as_the_warehouse_documents_it(name, request):
    shop = request.getfixturevalue(name)
    shop.tap.instead[r"^create or replace function.*"] = "select 1"
    shop.write(
        described(
            function("f", ["n"], config={"volatility": "deterministic"}),
            function("j", ["n"], config={"volatility": "non-deterministic"}),
            function("p", ["n"], config=PYTHON),
        )
        | {
            "functions/f.sql": "n * {{ 1 + 1 }}",
            "functions/j.js": "return n * {{ 1 + 1 }}",
            "functions/p.py": "main = lambda n: n * {{ 1 + 1 }}",
            "models/a.sql": TABLE + "select 1 as id",
            "models/b.sql": "select {{ function('j') }}({{ function('f') }}(id)) as n from {{ ref('a') }}",
        }
    ).run("build", "--exclude", "b")
    sent = sorted(" ".join(each.sql.split()) for each in shop.tap.sent("create or replace function"))
    warehouse = shop.warehouse()
    for text, expected, letter in zip(sent, STATEMENTS[name], "fjp", strict=True):
        place = warehouse.relation(warehouse.database, shop.schema, letter).render()
        assert text.endswith("create or replace " + expected.replace(f" {letter.upper()} ", f" {place} "))
    assert "a.id" in shop.run("lineage", "b.n").stdout.lower()
