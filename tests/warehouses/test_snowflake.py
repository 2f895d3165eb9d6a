"""What the official connector sends to Snowflake. The emulator would forgive most of it being wrong."""

import base64
import signal
import threading

import jwt
import pytest
from cryptography.hazmat.primitives import serialization as keys

from sitegen.warehouse.connection import ConnectionLost, DatabaseError
from sitegen.warehouse.snowflake import catalog
from tests.warehouses.servers import PASSWORD, wait_until
from tests.warehouses.targets import TABLE

NOTHING = "select 1 as status"


def login(snowflake, **fields):
    snowflake.rows("select 1", **fields)
    return [each for each in snowflake.tap.requests if "login-request" in each.path][-1].body["data"]


def statements(snowflake, pattern):
    return [
        " ".join(each.sql.replace(f"analytics.{snowflake.schema}.", "").split())
        for each in snowflake.tap.sent(pattern)
    ]


def test_signing_in_with_a_password_sends_no_telemetry(snowflake):
    sent = login(snowflake, account="my_org", query_tag="nightly")
    assert (sent["ACCOUNT_NAME"], sent["LOGIN_NAME"], sent["PASSWORD"]) == ("my-org", "admin", PASSWORD)
    assert sent["SESSION_PARAMETERS"]["QUERY_TAG"] == "nightly"
    assert [each.path for each in snowflake.tap.requests if "telemetry" in each.path] == []


def test_signing_in_with_a_key_in_each_form(snowflake, private_key):
    def encoded(encoding):
        return private_key.private_bytes(
            encoding, keys.PrivateFormat.PKCS8, keys.BestAvailableEncryption(b"phrase")
        )

    pem = encoded(keys.Encoding.PEM).decode()
    snowflake.write({"key.p8": pem}).configure(password=None, private_key_passphrase="phrase")
    der = base64.b64encode(encoded(keys.Encoding.DER)).decode()
    for fields in ({"private_key_path": "key.p8"}, {"private_key": pem}, {"private_key": der}):
        token = login(snowflake, **fields)["TOKEN"]
        assert jwt.decode(token, private_key.public_key(), ["RS256"])["sub"] == "LOCAL.ADMIN"
    with pytest.raises(DatabaseError, match="The private key cannot be read"):
        login(snowflake, private_key=pem, private_key_passphrase="wrong")


def test_a_refresh_token_is_exchanged_first(snowflake):
    snowflake.tap.answer = lambda request: (
        "token-request" in request.path and (200, {"access_token": "fresh"})
    )
    client = {"oauth_client_id": "id", "oauth_client_secret": "secret"}
    sent = login(snowflake, authenticator="oauth", token="lasting", password=None, **client)
    assert (sent["AUTHENTICATOR"], sent["TOKEN"]) == ("OAUTH", "fresh")
    assert snowflake.tap.requests[0].body == b"grant_type=refresh_token&refresh_token=lasting"


def test_single_sign_on_keeps_its_token_for_the_other_threads(snowflake):
    from sitegen.warehouse.snowflake.sign_in import connector_arguments

    profile = snowflake.warehouse(authenticator="externalbrowser", password=None).profile
    arguments = connector_arguments(profile, snowflake.root)
    assert (arguments["authenticator"], arguments["client_store_temporary_credential"]) == (
        "externalbrowser",
        True,
    )


def test_configs_reach_the_statements(snowflake):
    snowflake.tap.instead = {
        "^(alter session|use warehouse|alter table .* recluster)": NOTHING,
        "current_warehouse": "select 'USUAL' as name",
        "^(create .*) copy grants(.*)": r"\1\2",
    }
    configs = {
        "a": "materialized='table', cluster_by=['id', 'day'], automatic_clustering=true",
        "b": "materialized='table', transient=false, copy_grants=true, query_tag=\"it's b\"",
        "c": "secure=true, snowflake_warehouse='big'",
        "d": "materialized='table', table_format='iceberg'",
    }
    snowflake.write(
        {f"models/{k}.sql": f"{{{{ config({v}) }}}}select 1 id, 2 day" for k, v in configs.items()}
    )
    assert "`table_format: iceberg` is not supported" in snowflake.run("run", code=1).output
    assert statements(snowflake, "^(create or|alter|use)") == [
        "create or replace transient table a as (select * from ( select 1 id, 2 day ) order by id, day);",
        "alter table a cluster by (id, day);",
        "alter table a resume recluster;",
        "alter session set query_tag = 'it''s b'",
        "create or replace table b copy grants as ( select 1 id, 2 day );",
        "alter session unset query_tag",
        "use warehouse big",
        "create or replace secure view c as ( select 1 id, 2 day );",
        'use warehouse "USUAL"',
    ]


def test_a_seed_is_transient_only_on_request(snowflake):
    asked = "seeds: [{name: b, config: {transient: true}}]"
    snowflake.write({"seeds/a.csv": "id\n1\n", "seeds/b.csv": "id\n1\n", "seeds/s.yml": asked}).run("seed")
    created = [sql.partition(" as ")[0] for sql in statements(snowflake, "^create or replace (?!temporary)")]
    assert created == ["create or replace table a", "create or replace transient table b"]


def test_only_the_grants_that_differ_are_changed(snowflake):
    held = "('OWNERSHIP', 'ROLE', 'OWNER'), ('SELECT', 'ROLE', 'KEPT'), ('SELECT', 'ROLE', 'Old')"
    snowflake.tap.instead = {
        "^show grants": f"select * from (values {held}) as t (privilege, granted_to, grantee_name)",
        "^(grant|revoke)": NOTHING,
    }
    config = "{{ config(materialized='incremental', grants={'select': ['kept', 'new']}) }}"
    snowflake.write({"models/a.sql": config + "select 1 as id"}).run("run")
    snowflake.tap.requests.clear()
    snowflake.run("run")
    expected = ['revoke SELECT on table a from "Old"', "grant select on table a to new"]
    assert statements(snowflake, "^(grant|revoke)") == expected


def test_names_are_folded_to_upper_case_unless_quoted(snowflake):
    quoted = "{{ config(materialized='incremental', quoting={'identifier': true}) }}select 1 as \"Id\""
    properties = "models: [{name: a, description: 설명, config: {persist_docs: {relation: true}}}]"
    snowflake.write(
        {"models/a.sql": TABLE + "select 1 as id", "models/Mixed.sql": quoted, "models/p.yml": properties}
    )
    snowflake.run("run")
    snowflake.run("docs", "generate", "--build")
    assert snowflake.rows('select "Id" from @."Mixed"') == [(1,), (1,)]
    assert snowflake.catalog("Mixed")["columns"]["id"]["name"] == "Id"
    table = snowflake.catalog("a")
    assert (table["columns"]["id"]["name"], table["metadata"]["comment"]) == ("ID", "설명")


def test_a_views_columns_are_commented_as_it_is_made_and_a_tables_afterwards(snowflake):
    snowflake.tap.instead = {"^create or replace view": NOTHING}
    described = "config: {persist_docs: {columns: true}}, columns: [{name: Id, description: it's}]"
    properties = f"models: [{{name: a, {described}}}, {{name: b, {described}}}]"
    query = "select 1 as id, 2 as n"
    snowflake.write({"models/a.sql": query, "models/b.sql": TABLE + query, "models/p.yml": properties})
    snowflake.run("run")
    assert statements(snowflake, " comment ") == [
        f"""create or replace view a ("ID" comment 'it''s', "N" comment '') as ( {query} );""",
        "alter table b alter column \"ID\" comment 'it''s'",
    ]


def test_a_long_listing_is_read_page_by_page(snowflake, monkeypatch):
    monkeypatch.setattr(catalog, "PAGE", 2)
    snowflake.tap.instead = {
        "limit 2$": "select 'A' as name, 'TABLE' as kind union all select 'B', 'VIEW'",
        "limit 2 from 'B'$": "select 'C' as name, 'TABLE' as kind, 'Y' as is_dynamic",
    }
    assert snowflake.relations() == {"a": "table", "b": "view", "c": "dynamic_table"}


def test_an_interrupt_cancels_the_sessions_queries(snowflake):
    cancelled = threading.Event()

    def answer(request):
        if "system$cancel_all_queries" in request.sql:
            cancelled.set()
        if "slow" in request.sql:
            cancelled.wait(60)
            return 200, {"success": False, "code": "000604", "message": "SQL execution canceled", "data": {}}
        return None

    snowflake.tap.answer, snowflake.tap.instead = answer, {"cancel_all": NOTHING}
    with snowflake.write({"models/a.sql": TABLE + "select 1 as slow"}).started("run") as process:
        wait_until(lambda: snowflake.tap.sent("slow"), "the query runs")
        process.send_signal(signal.SIGINT)
        assert "Interrupted" in process.communicate(timeout=60)[0]
    assert cancelled.is_set()


def test_a_server_that_stops_answering_is_given_up_on(snowflake, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    snowflake.tap.answer = lambda request: "doomed" in request.sql and (503, {})
    with snowflake.session() as session:
        with pytest.raises(ConnectionLost):
            session.execute("select 1 as doomed")
        assert list(session.rows("select 1 as id")) == [(1,)]
    ids = [each.path.partition("requestId=")[2].partition("&")[0] for each in snowflake.tap.sent("doomed")]
    assert len(ids) > 1
    assert len(set(ids)) == 1  # so the server would run it only once


def incremental(query, settings):
    return f"{{{{ config(materialized='incremental', {settings}) }}}}{query}"


def describing(snowflake, table, *columns):
    """Make DESCRIBE report what the emulator does not keep. Each column is (name, type, policy)."""
    rows = ", ".join("(" + ", ".join(map(snowflake.warehouse().literal, row)) + ")" for row in columns)
    described = f'select * from (values {rows}) as t ("name", "type", "policy name")'
    snowflake.tap.instead[rf"^describe table \S+\.{table}$"] = described


def test_a_column_is_widened_in_place_and_keeps_its_collation(snowflake):
    policy = "on_schema_change='sync_all_columns'"
    snowflake.write({"models/a.sql": incremental("select 1.5 as price, 'a' as name", policy)}).run("run")
    snowflake.tap.instead = {"set data type": NOTHING}
    describing(snowflake, "a", ("PRICE", "NUMBER(10,2)", "MASK"), ("NAME", "VARCHAR(5) COLLATE 'en-ci'", ""))
    describing(snowflake, r"a__dbt_tmp\w+", ("PRICE", "NUMBER(20,2)", ""), ("NAME", "VARCHAR(9)", ""))
    snowflake.run("run")
    assert list(dict.fromkeys(statements(snowflake, "^(alter|update)"))) == [
        """alter table a alter column "NAME" set data type VARCHAR(9) collate 'en-ci'""",
        'alter table a alter column "PRICE" set data type NUMBER(20,2)',
    ]


@pytest.mark.parametrize(("policy", "said"), [("MASK", "its policy MASK"), ("", "its TAG (PII='x')")])
def test_a_protected_column_is_never_copied_into_a_new_type(snowflake, policy, said):
    snowflake.rows("create table @.a as select 1 as id")
    ddl = "create or replace TABLE A (\n\tID NUMBER(38,0) WITH TAG (PII=''x'')\n);"
    snowflake.tap.instead = {r"get_ddl\('table', '\S+\.a'\)": f"select '{ddl}' as ddl"}
    describing(snowflake, "a", ("ID", "NUMBER(38,0)", policy))
    snowflake.write({"models/a.sql": incremental("select 'x' as id", "on_schema_change='sync_all_columns'")})
    assert f"would lose {said}" in snowflake.run("run", code=1).output
    assert statements(snowflake, "^(alter|update)") == []


def test_hooks_run_outside_a_transaction_and_a_failed_one_is_rolled_back(snowflake):
    hooks = "pre_hook='select 1 as before_it', post_hook='select 2 as after_it'"
    snowflake.write({"models/a.sql": incremental("select 1 as id", hooks)}).run("run")
    assert statements(snowflake, "(?i)^(begin|commit)|_it$") == [
        "select 1 as before_it",
        "select 2 as after_it",
    ]
    script = f"begin; delete from {snowflake.schema}.a; select no_such_column; commit"
    snowflake.write({"models/b.sql": incremental("select 1 as id", f"pre_hook='{script}'")})
    snowflake.run("run", "-s", "b", code=1)
    assert statements(snowflake, "^(commit|rollback)") == ["rollback"]


def test_a_batch_has_dbts_alias_and_is_staged_under_a_full_name(snowflake):
    settings = (
        "incremental_strategy='microbatch', event_time='day', batch_size='day', begin='2024-01-01',"
        " incremental_predicates=['DBT_INTERNAL_TARGET.id > 0']"
    )
    snowflake.write({"models/a.sql": incremental("select 1 as id, '2024-01-02'::date as day", settings)})
    snowflake.run("run", "--event-time-start", "2024-01-01", "--event-time-end", "2024-01-03")
    (delete,) = statements(snowflake, "^delete")
    assert delete.startswith("delete from a as DBT_INTERNAL_TARGET where (day >= ")
    assert delete.endswith("and (DBT_INTERNAL_TARGET.id > 0);")
    assert snowflake.tap.sent(
        rf"^create or replace temporary table analytics\.{snowflake.schema}\.a__dbt_tmp"
    )
    assert snowflake.rows("select id from @.a") == [(1,)]


def test_tags_policies_and_change_tracking_reach_the_create(snowflake):
    warehouse = snowflake.warehouse()
    config = {
        "copy_tags": True,
        "change_tracking": "True",
        "row_access_policy": "p on (id)",
        "table_tag": "t='x'",
    }
    table, view = (warehouse.relation("d", "s", "a", kind) for kind in ("table", "view"))
    protection = "with row access policy p on (id) with tag (t='x')"
    assert warehouse.create_sql(table, config, False) == (
        f"create or replace transient table d.s.a copy tags {protection} change_tracking = true"
    )
    assert warehouse.create_sql(view, config, False) == f"create or replace view d.s.a {protection}"
    assert warehouse.overwrite_sql(None, table, view, [], {"overwrite_columns": ["id"]}) == (
        "insert overwrite into d.s.a (id)\nselect id from d.s.a"
    )


def test_a_projects_own_set_query_tag_is_called_for_models_and_tests(snowflake):
    snowflake.tap.instead = {"^alter session": NOTHING, "^show parameters": "select 'usual' as value"}
    macro = """{% macro set_query_tag() %}
        {% set before = get_current_query_tag() %}
        {% do run_query("alter session set query_tag = '" ~ model.name ~ "'") %}{{ return(before) }}
        {% endmacro %}"""
    tests = "[not_null, {unique: {config: {query_tag: checks}}}]"
    properties = f"models: [{{name: a, columns: [{{name: id, data_tests: {tests}}}]}}]"
    snowflake.write({"macros/m.sql": macro, "models/a.sql": "select 1 as id", "models/p.yml": properties})
    snowflake.run("build")
    tags = [sql.split("'")[1] for sql in statements(snowflake, "^alter session")]
    assert tags == ["a", "usual", "not_null_a_id", "usual", "unique_a_id", "usual"]
    snowflake.tap.requests.clear()
    snowflake.run("docs", "generate", "--test")
    assert set(snowflake.statuses().values()) == {"pass"}
    assert statements(snowflake, "^alter session") == [
        "alter session set query_tag = 'checks'",
        "alter session unset query_tag",
    ]


@pytest.mark.parametrize(
    ("fields", "pauses"),
    [({}, []), ({"retry_all": True}, [7, 7]), ({"retry_on_database_errors": True}, [7, 7])],
)
def test_connect_timeout_is_the_pause_between_attempts(snowflake, monkeypatch, fields, pauses):
    slept = []
    monkeypatch.setattr("time.sleep", slept.append)
    refusal = (200, {"success": False, "code": "390100", "message": "Wrong password", "data": {}})
    snowflake.tap.answer = lambda request: "login-request" in request.path and refusal
    with pytest.raises(DatabaseError, match="Wrong password"):
        snowflake.rows("select 1", connect_timeout=7, connect_retries=2, **fields)
    assert slept == pauses
    assert {each.body["data"].get("LOGIN_TIMEOUT") for each in snowflake.tap.requests} == {None}


def test_the_catalog_and_freshness_ask_for_the_projects_tables_together(snowflake):
    snowflake.rows("create table @.a (id int); create table @.b (id int)")
    sources = f"""
        sources:
          - name: {snowflake.schema}
            freshness: {{warn_after: {{count: 1, period: day}}}}
            tables: [{{name: a}}, {{name: b}}]
        """
    schema = snowflake.schema.upper()
    moments = "('A', current_timestamp()), ('B', '2020-01-01'::timestamp_tz)"
    snowflake.tap.instead = {"last_altered": f"select '{schema}' as s, * from (values {moments}) as t (n, m)"}
    snowflake.write({"models/s.yml": sources}).run("docs", "generate")
    results = snowflake.artifact("sources.json")["results"]
    assert sorted((each["unique_id"][-1], each["status"]) for each in results) == [
        ("a", "pass"),
        ("b", "warn"),
    ]
    asked = statements(snowflake, "information_schema")
    assert ["last_altered" in sql for sql in asked] == [True, False, False]
    assert all(f"(table_schema = '{schema}' and table_name in ('A', 'B'))" in sql for sql in asked)
