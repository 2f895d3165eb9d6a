"""What every warehouse must do alike."""

import re
import time
from datetime import date
from decimal import Decimal

import pytest

from sitegen.warehouse.connection import Access, DatabaseError
from tests.support import PROJECT_FILE
from tests.warehouses.setting_effects import configs_without_effect
from tests.warehouses.targets import TABLE

AWKWARD = 'it\'s a \\ "test"; -- 한글 $$ %s'


def values(*rows, names=("id", "name")):
    def cell(value):
        return "cast(null as {{ dbt.type_string() }})" if value is None else repr(value)

    selects = (
        ", ".join(f"{cell(value)} as {name}" for value, name in zip(row, names, strict=True)) for row in rows
    )
    return "select " + " union all select ".join(selects)


def test_the_example_builds_and_is_traced_in_full(shop):
    shop.copy_example()
    if shop.type == "trino":  # its default strategy ignores keys
        settings = (shop.root / "dbt_project.yml").read_text()
        shop.write(
            {"dbt_project.yml": settings.replace("\nmodels:", "\nmodels:\n  +incremental_strategy: merge")}
        )
    shop.run("docs", "generate", "--build")
    statuses = shop.statuses()
    assert statuses.pop("trips_carry_passengers") == "warn"
    assert {"success", "pass"} <= set(statuses.values()) <= {"success", "pass", "no-op"}
    assert shop.rows("select count(*), sum(trip_count) from @.monthly_zone_revenue") == [(66, 2057)]
    traced = shop.artifact("lineage.json")["nodes"]
    assert {node["status"] for node in traced.values()} == {"traced"}
    columns = {
        name.lower(): each for name, each in traced["model.taxi.monthly_zone_revenue"]["columns"].items()
    }
    assert list(columns) == list(shop.catalog("monthly_zone_revenue")["columns"])
    assert [(each["node"], each["column"].lower()) for each in columns["revenue"]["inputs"]] == [
        ("model.taxi.fct_trips", "total_amount")
    ]
    assert len(shop.artifact("catalog.json")["sources"]) == 3
    assert sorted(each["status"] for each in shop.artifact("sources.json")["results"]) == [
        "error",
        "pass",
        "pass",
    ]
    shop.run("build")
    assert shop.rows("select count(*) from @.daily_trip_totals") == [(361,)]
    assert shop.rows("select count(*) from @.driver_status_history") == [(40,)]


def test_a_relation_changes_kind_and_a_failure_leaves_it_whole(shop):
    for number, (head, kind) in enumerate([("", "view"), (TABLE, "table"), ("", "view")]):
        shop.write({"models/a.sql": f"{head}select {number} as id"})
        if shop.type == "bigquery" and number == 2:
            assert "Run with --full-refresh to drop it" in shop.run("run", code=1).output
            assert shop.rows("select id from @.a") == [(1,)]
        shop.run("run", *["--full-refresh"] * (shop.type == "bigquery"))
        assert shop.relations() == {"a": kind}
        shop.write({"models/a.sql": ("" if head else TABLE) + "select no_such_column"}).run("run", code=1)
        assert (shop.relations(), shop.rows("select id from @.a")) == ({"a": kind}, [(number,)])


def test_seeds_keep_their_values_and_a_bad_one_keeps_the_old_rows(shop):
    quoted = AWKWARD.replace('"', '""')
    rows = f'1,3000000000,1.5,2024-01-31,2024-01-31 10:00:00,true,"{quoted}\nx"\n2,,,,,,\n'
    config = "seeds: {shop: {+column_types: {id: integer}}}\n"
    shop.write(
        {"dbt_project.yml": PROJECT_FILE + config, "seeds/s.csv": f"id,big,x,d,t,b,note\n{rows}".encode()}
    )
    shop.run("seed")
    stored = "select id, big, x, d, extract(hour from t), b, note from @.s order by id"
    first = (1, 3000000000, 1.5, date(2024, 1, 31), 10, True, f"{AWKWARD}\nx")
    expected = [first, (2, *[None] * 6)]
    assert shop.rows(stored) == expected
    shop.write({"seeds/s.csv": "id\n3\nfour\n"}).run("seed", code=1)
    assert (shop.relations(), shop.rows(stored)) == ({"s": "table"}, expected)


def test_a_seed_with_the_same_columns_is_refilled(shop):
    shop.write({"seeds/s.csv": "id,name\n1,a\n2,b\n"}).run("seed")
    shop.write({"seeds/s.csv": "id,name\n3,c\n"}).run("seed")
    log = (shop.root / "logs/sql.log").read_text()
    assert len(re.findall(r"create (?:or replace )?table \S+\.[`\"]?s\b", log)) == 1
    assert (shop.relations(), shop.rows("select * from @.s")) == ({"s": "table"}, [(3, "c")])


def test_a_snapshot_row_that_returns_continues_its_history(shop):
    config = "unique_key='id', strategy='timestamp', updated_at='changed', hard_deletes='new_record'"
    rows = "select 1 as id, cast('2020-01-0{{ var('day', 1) }}' as timestamp) as changed"
    query = f"select * from ({rows}) as source where id <> {{{{ var('gone', 0) }}}}"
    shop.write({"snapshots/h.sql": f"{{% snapshot h %}}{{{{ config({config}) }}}}{query}{{% endsnapshot %}}"})
    for variables in ("{}", "{gone: 1}", "{}", "{}", "{day: 2}"):
        shop.run("snapshot", "--vars", variables)
    history = shop.rows("select dbt_valid_from, dbt_valid_to, dbt_is_deleted, dbt_scd_id from @.h order by 1")
    starts, ends, deleted, ids = zip(*history, strict=True)
    assert (ends[:-1], deleted, len(set(ids))) == (starts[1:], ("False", "True", "False", "False"), 4)
    assert shop.rows("select count(*) from @.h where dbt_valid_to is null") == [(1,)]


def test_incremental_models_merge_append_and_follow_new_columns(shop):
    usual = "incremental_strategy='delete+insert'" if shop.type == "trino" else ""  # its default ignores keys
    configs = {
        "keyed": f"unique_key='id', {usual}",
        "composite": f"unique_key=['id', 'name'], {usual}",
        "merged": "unique_key='id', incremental_strategy='merge'",
        "appended": "",
        "widened": f"unique_key='id', on_schema_change='append_new_columns', {usual}",
    }
    first, later = values((1, "a"), (2, None)), values((1, "b"), (2, None), (3, "c"))
    body = (
        f"{{% if is_incremental() %}}select *, 7 as extra from ({later}) as t{{% else %}}{first}{{% endif %}}"
    )
    shop.write(
        {
            f"models/{k}.sql": f"{{{{ config(materialized='incremental', {v}) }}}}{body}"
            for k, v in configs.items()
        }
    )
    shop.run("run")
    shop.run("run")
    found = {name: shop.rows(f"select * from @.{name} order by id, name") for name in configs}
    assert found == {
        "keyed": [(1, "b"), (2, None), (3, "c")],
        "composite": [(1, "a"), (1, "b"), (2, None), (3, "c")],
        "merged": [(1, "b"), (2, None), (3, "c")],
        "appended": [(1, "a"), (1, "b"), (2, None), (2, None), (3, "c")],
        "widened": [(1, "b", 7), (2, None, 7), (3, "c", 7)],
    }
    assert shop.relations() == dict.fromkeys(configs, "table")


def test_with_dbts_flag_a_null_key_matches_a_null(shop):
    query = "select cast(null as {{ dbt.type_int() }}) as id, {{ var('n') }} as n"
    merged = "{{ config(materialized='incremental', incremental_strategy='merge', unique_key='id') }}"
    checked = "{% snapshot s %}{{ config(strategy='check', check_cols='all', unique_key='id') }}"
    shop.write({"models/a.sql": merged + query, "snapshots/s.sql": checked + query + "{% endsnapshot %}"})
    shop.write({"dbt_project.yml": PROJECT_FILE + "flags: {enable_truthy_nulls_equals_macro: true}"})
    for number in (1, 2):
        shop.run("build", "--vars", f"n: {number}")
    assert shop.rows("select n from @.a union all select n from @.s where dbt_valid_to is null") == [
        (2,),
        (2,),
    ]


def test_sync_all_columns_drops_adds_and_retypes(shop):
    config = "{{ config(materialized='incremental', on_schema_change='sync_all_columns') }}"
    for query in ("select 1 as id, 7 as code, 0 as gone", "select 2 as id, 'x' as code, true as added"):
        shop.write({"models/a.sql": config + query}).run("run")
    assert shop.rows("select id, code, added from @.a order by id") == [(1, "7", None), (2, "x", True)]
    assert len(shop.rows("select * from @.a")[0]) == 3


def test_a_change_of_type_that_was_cut_short_is_finished(shop):
    config = "{{ config(materialized='incremental', on_schema_change='sync_all_columns') }}"
    shop.write({"models/a.sql": config + "select 1 as id, 7 as code"}).run("run")
    warehouse = shop.warehouse()
    copy = warehouse.quote(warehouse.fold("code", quoted=False) + "__dbt_alter")
    for columns, code in ((f"7 as code, 7 as {copy}", 1), (f"7 as {copy}", 0)):
        shop.rows("drop table @.a")
        shop.rows(f"create table @.a as select 1 as id, {columns}")
        # While both are there, the copy's run may still be alive.
        assert (f"drop column {copy}" in shop.run("run", code=code).output) == bool(code)
    assert shop.rows("select id, code from @.a") == [(1, 7), (1, 7)]


def test_a_run_drops_only_leftovers_that_no_other_run_can_be_using(shop):
    if shop.warehouse().has_transactional_ddl:
        return  # a build that is cut short leaves nothing
    old, recent = (f"{int(time.time()) - hours * 3600:08x}abcdef" for hours in (25, 23))
    kept = {f"a__dbt_tmp{recent}", f"ab__dbt_tmp{old}", "a__dbt_tmp", f"b__dbt_backup{old}"}
    shop.write({"models/a.sql": TABLE + "select 1 as id"}).run("run")
    for name in (*kept, f"a__dbt_tmp{old}", f"a__dbt_backup{old}"):
        shop.rows(f"create table @.{name} as select 1 as id")
    shop.write({"models/b.sql": "select 1 as id"}).run("run")
    assert set(shop.relations()) == {"a", "b", *kept}


def test_a_failure_between_delete_and_insert_loses_no_rows(shop):
    strategy = """
        {% macro get_incremental_halfway_sql(arguments) %}
        delete from {{ arguments.target_relation }} where true;
        insert into {{ arguments.target_relation }} (no_such_column) select 1
        {% endmacro %}"""
    config = "{{ config(materialized='incremental', incremental_strategy='halfway', post_hook='select 1') }}"
    shop.write({"macros/m.sql": strategy, "models/a.sql": f"{config}select 1 as id"}).run("run")
    shop.run("run", code=1)
    assert (shop.relations(), shop.rows("select id from @.a")) == ({"a": "table"}, [(1,)])


def test_microbatch_replaces_only_its_batches(shop):
    config = (
        "{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='at_time',"
        " batch_size='day', begin='2024-01-01') }}"
    )
    events = """{{ config(event_time='at_time') }}
        {% for day in (1, 2) %}{{ 'union all' if day > 1 }}
        select cast('2024-01-0{{ day }} 12:00:00' as {{ dbt.type_timestamp() }}) as at_time,
            {{ var('n') }} as n
        {% endfor %}"""
    shop.write({"models/events.sql": events, "models/a.sql": config + "select * from {{ ref('events') }}"})
    for day in (1, 2):
        period = ["--event-time-start", f"2024-01-0{day}", "--event-time-end", "2024-01-03"]
        shop.run("run", "--vars", f"n: {day}", *period)
    assert shop.rows("select n from @.a order by at_time") == [(1,), (2,)]


def test_a_microbatch_row_outside_its_batch_is_kept_where_dbt_keeps_it(shop):
    model = """
        {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='at_time',
                  batch_size='day', begin='2024-01-01') }}
        select cast(null as {{ dbt.type_timestamp() }}) as at_time, {{ var('n') }} as n"""
    period = ["--event-time-start", "2024-01-01", "--event-time-end", "2024-01-02"]
    shop.write({"models/a.sql": model}).run("run", "--vars", "n: 1", *period)
    is_warned = "`at_time` is null or outside it" in shop.run("run", "--vars", "n: 2", *period).output
    is_kept = shop.rows("select n from @.a order by n") == [(1,), (2,)]
    assert (is_warned, is_kept) == (True, shop.type != "postgres")


def test_a_snapshot_records_changes_and_deletions(shop):
    snapshot = """
        snapshots:
          - name: history
            relation: ref('now')
            config: {strategy: check, check_cols: all, unique_key: id, hard_deletes: new_record}
        """
    shop.write({"snapshots/s.yml": snapshot})
    for rows in ([(1, "a"), (2, "b"), (3, None)], [(1, "z"), (3, None)]):
        shop.write({"models/now.sql": values(*rows)}).run("build")
    versions = (
        "select id, name, dbt_valid_to is null, dbt_is_deleted from @.history order by id, dbt_valid_from"
    )
    assert shop.rows(versions) == [
        (1, "a", False, "False"),
        (1, "z", True, "False"),
        (2, "b", False, "False"),
        (2, "b", True, "True"),
        (3, None, True, "False"),
    ]
    assert shop.relations() == {"now": "view", "history": "table"}


def test_contracts_unit_tests_and_stored_failures(shop):
    properties = """
        models:
          - name: b
            config: {contract: {enforced: true}}
            columns:
              - {name: id, data_type: integer, constraints: [{type: not_null}]}
              - name: name
                data_type: string
                data_tests:
                  - accepted_values: {values: ["it's"], config: {store_failures: true, severity: warn}}
        unit_tests:
          - name: doubles
            model: b
            given: [{input: "ref('a')", rows: [{id: 4, name: "it's"}]}]
            expect: {rows: [{id: 8, name: "it's"}]}
        """
    b = TABLE + "select cast(id * 2 as {{ dbt.type_int() }}) as id, name from {{ ref('a') }}"
    shop.write({"models/a.sql": TABLE + values((1, "x")), "models/b.sql": b, "models/p.yml": properties})
    shop.run("build")
    assert sorted(each["status"] for each in shop.artifact("run_results.json")["results"]) == [
        "pass",
        "success",
        "success",
        "warn",
    ]
    assert shop.rows("select * from @_dbt_test__audit.accepted_values_b_name__it_s") == [("x", 1)]
    broken = shop.write({"models/b.sql": TABLE + "select 'one' as id, 'x' as name"}).run(
        "run", "-s", "b", code=1
    )
    assert "does not match the model's contract" in broken.output
    assert shop.rows("select * from @.b") == [(2, "x")]


MACROS = {
    "dateadd('month', 1, \"cast('2024-01-31' as date)\")": "2024-02-29",
    "dateadd('quarter', '2 - 1', \"cast('2024-01-15' as date)\")": "2024-04-15",
    "date_trunc('month', \"cast('2024-02-20' as date)\")": "2024-02-01",
    "last_day(\"cast('2024-02-03' as date)\", 'month')": "2024-02-29",
    "date(2024, 2, 3)": "2024-02-03",
    "datediff(\"cast('2023-12-31' as date)\", \"cast('2024-01-01' as date)\", 'year')": 1,
    "datediff(\"cast('2024-03-01' as date)\", \"cast('2024-01-31' as date)\", 'day')": -30,
    "split_part(\"'a::b::c'\", \"'::'\", 2)": "b",
    "split_part(\"'a::b::c'\", \"'::'\", -1)": "c",
    "position(\"'c'\", \"'abc'\")": 3,
    "right(\"'abc'\", 2)": "bc",
    "right(\"'abc'\", 0)": "",
    "hash(\"'a'\")": "0cc175b9c0f1b6a831c399e269772661",
    "concat([\"'a'\", \"'b'\"])": "ab",
    "safe_cast(\"'12'\", dbt.type_int())": 12,
    "cast(\"'1.25'\", dbt.type_numeric())": Decimal("1.25"),
    'string_literal(dbt.escape_single_quotes("it\'s ok"))': "it's ok",
    "bool_or('n = 2')": True,
    "any_value(\"'a'\")": "a",
    "listagg(dbt.cast('n', dbt.type_string()), \"'|'\", 'order by n desc')": "3|2|1",
}


def test_each_honoured_config_changes_what_is_sent(shop):
    is_emulated = shop.type in ("snowflake", "bigquery")  # and so may refuse a clause that it lacks
    assert configs_without_effect(shop, shop.type, must_succeed=not is_emulated) == []


def test_an_ephemeral_model_and_a_fixture_may_have_any_name(shop):
    properties = """
        unit_tests:
          - name: u
            model: a
            given: [{input: ref('注文'), rows: [{id: 5}]}, {input: ref('b-c'), rows: [{n: 6}]}]
            expect: {rows: [{id: 5, n: 6}]}
        """
    ephemeral = "{{ config(materialized='ephemeral') }}"
    shop.write(
        {"models/注文.sql": ephemeral + "select 1 as id", "models/b-c.sql": ephemeral + "select 2 as n"}
    )
    shop.write({"models/a.sql": TABLE + "select id, n from {{ ref('注文') }}, {{ ref('b-c') }}"})
    shop.write({"models/p.yml": properties}).run("docs", "generate", "--build")
    assert (shop.statuses()["a"], shop.rows("select * from @.a")) == ("success", [(1, 2)])
    columns = shop.artifact("lineage.json")["nodes"]["model.shop.a"]["columns"].values()
    assert [each["inputs"][0]["node"] for each in columns] == ["model.shop.注文", "model.shop.b-c"]


def test_cross_database_macros(shop):
    cells = ", ".join(f"{{{{ dbt.{call} }}}} as c{number}" for number, call in enumerate(MACROS))
    numbers = "select generated_number as n from ({{ dbt.generate_series(3) }}) as series"
    shop.write({"models/a.sql": f"{TABLE}select {cells} from ({numbers}) as numbers"})
    shop.run("run")
    (row,) = shop.rows("select * from @.a")
    shown = [str(value)[:10] if isinstance(value, date) else value for value in row]
    assert dict(zip(MACROS, shown, strict=True)) == MACROS


WRITES = [
    "delete from @.a where true",
    "select 1; delete from @.a where true",
    "/* select */ drop table @.a",
    "with gone as (delete from @.a returning id) select * from gone",
    "with changed as (update @.a set id = 9 returning id) select * from changed",
    "with one as (select 1 as id) insert into @.a select id from one",
    "select * into @.copied from @.a",
    "create table @.copied as select 1 as id",
    "commit; truncate table @.a",
    "set transaction read write",
    "call @.wipe()",
    "execute immediate 'drop table @.a'",
    "begin delete from @.a where true; end",
]


def test_docs_generate_changes_nothing_though_the_role_and_the_project_would(shop):
    shop.write({"models/a.sql": TABLE + "select 1 as id, current_date as loaded_on"}).run("run")
    wipe = f"delete from {shop.schema}.a where true"
    writers = {
        f"models/w{n}.sql": f'{{% do run_query("{sql}") %}}select 1 as id' for n, sql in enumerate(WRITES)
    }
    source = """
        sources:
          - name: raw
            schema: "{{ target.schema }}"
            freshness: {error_after: {count: 9, period: day}}
            tables:
              - {name: fresh, identifier: a, loaded_at_field: loaded_on}
              - {name: sly, identifier: a, loaded_at_query: "select current_date), 1; WIPE; select (1"}
        """
    shop.write({name: sql.replace("@", shop.schema) for name, sql in writers.items()}).write(
        {
            "dbt_project.yml": f"{PROJECT_FILE}on-run-start: ['{wipe}']\non-run-end: ['{wipe}']\n",
            "models/a.sql": f"{{{{ config(materialized='table', pre_hook='{wipe}') }}}}select 2 as id",
            "models/dropper.sql": "{% do adapter.drop_relation(load_relation(ref('a'))) %}select 1",
            "models/reader.sql": "select {{ run_query('select id from ' ~ schema ~ '.a')[0][0] if execute }}",
            "models/sources.yml": source.replace("WIPE", wipe),
            "seeds/s.csv": "id\n1\n",
        }
    )
    shop.run("docs", "generate", code=None)
    assert (shop.relations(), shop.rows("select id from @.a")) == ({"a": "table"}, [(1,)])
    assert list(shop.catalog("a")["columns"]) == ["id", "loaded_on"]
    compiled = {
        path.stem: path.read_text() for path in (shop.root / "target/compiled/shop/models").glob("*.sql")
    }
    assert compiled == {"a": "select 2 as id", "reader": "select 1"}
    checked = {each["unique_id"]: each["status"] for each in shop.artifact("sources.json")["results"]}
    assert checked == {"source.shop.raw.fresh": "pass", "source.shop.raw.sly": "runtime error"}


def test_docs_generate_runs_the_data_tests_and_still_changes_nothing(shop):
    shop.write({"models/a.sql": TABLE + values((1, "x"), (1, "y"))}).run("run")
    wipe = f"delete from {shop.schema}.a where true"
    passing = "select * from {{ ref('a') }} where id = 2"
    properties = """
        models:
          - name: a
            columns:
              - name: id
                data_tests: [not_null, {unique: {config: {store_failures_as: table, schema: kept}}}]
        """
    shop.write(
        {
            "dbt_project.yml": f"{PROJECT_FILE}on-run-start: ['{wipe}']\non-run-end: ['{wipe}']\n"
            "data_tests: {+store_failures: true}",
            "models/a.yml": properties,
            "models/unbuilt.sql": "select 1 as id",
            "tests/hooked.sql": f"{{{{ config(pre_hook='{wipe}') }}}}" + passing,
            "tests/asks.sql": f"{{% do run_query('{wipe}') %}}" + passing,
            "tests/writes.sql": f"select 1 as id) as one; {wipe}; select * from (select 1 as id",
            "tests/early.sql": "select * from {{ ref('unbuilt') }} where id = 2",
        }
    )
    shop.run("docs", "generate", "--test", "--store-failures")
    assert shop.statuses() == {
        "not_null_a_id": "pass",
        "unique_a_id": "fail",
        "hooked": "pass",
        "asks": "error",
        "writes": "error",
        "early": "error",
    }
    assert (shop.relations(), shop.rows("select count(*) from @.a")) == ({"a": "table"}, [(2,)])
    with shop.session() as session:
        schemas = session.warehouse.list_schemas(session, session.warehouse.relation())
    assert [name.lower() for name in schemas if name.lower().startswith(shop.schema)] == [shop.schema]
    shop.run(
        "docs", "generate", "--test", "--strict", "--select", "test_name:not_null", code=1
    )  # unique stands
    assert shop.statuses() == {"not_null_a_id": "pass"}


def test_a_writing_session_can_be_made_to_read_for_a_while(shop):
    shop.write({"models/a.sql": TABLE + "select 1 as id"}).run("run")
    with shop.session() as session:
        with session.reading():
            for sql in WRITES:
                with pytest.raises(DatabaseError):
                    session.execute(sql.replace("@", shop.schema))
            assert list(session.rows(f"select {session.warehouse.literal(AWKWARD)} as t;")) == [(AWKWARD,)]
        session.execute(f"insert into {shop.schema}.a (id) values (2)")
    assert shop.rows("select id from @.a order by id") == [(1,), (2,)]


def test_the_catalog_takes_as_many_queries_for_many_models_as_for_one(shop):
    shop.write({f"models/m{n}.sql": TABLE * (n % 2) + "select 1 as id" for n in range(6)}).run("run")
    sent = []
    with shop.session(Access.READ, log=lambda label, sql: sent.append(sql)) as session:
        warehouse = session.warehouse
        relations = {f"m{n}": warehouse.relation(warehouse.database, shop.schema, f"m{n}") for n in range(7)}
        warehouse.describe(session, {"m1": relations["m1"]})
        for_one = len(sent)
        tables = warehouse.describe(session, relations)
        assert len(sent) == 2 * for_one
        assert (
            warehouse.describe(session, {"x": warehouse.relation(warehouse.database, "nowhere", "x")}) == {}
        )
    assert {key: table.kind for key, table in tables.items()} == {
        f"m{n}": ("view", "table")[n % 2] for n in range(6)
    }


def test_credentials_reach_no_output_or_file(shop):
    secrets = [secret for secret in shop.warehouse().credentials() if len(secret) >= 6]
    shop.write(
        {
            "models/a.sql": "select '{{ target | tojson | replace(\"'\", '') }}' as t",
            "models/b.sql": "nonsense",
        }
    )
    said = shop.run("docs", "generate", "--build", code=1).output + shop.run("debug").output
    files = [path for path in shop.root.rglob("*") if path.is_file() and path.name != "profiles.yml"]
    assert len(files) > 10
    for secret in secrets:
        assert secret not in said
        assert [path for path in files if secret.encode() in path.read_bytes()] == []


def test_a_model_may_not_replace_its_source(shop):
    shop.write({"models/orders.sql": TABLE + "select 1 as id union all select 2"}).run("run")
    identifier = {"postgres": "ORDERS", "snowflake": "'\"ORDERS\"'"}.get(shop.type, "orders")
    sources = f"""
        sources:
          - name: raw
            schema: {shop.schema}
            quoting: {{identifier: false}}
            tables: [{{name: landed, identifier: {identifier}}}]
        """
    shop.write({"models/s.yml": sources, "models/stg.sql": "select id from {{ source('raw', 'landed') }}"})
    configs = {
        "postgres": "materialized='materialized_view'",
        "snowflake": "materialized='incremental', incremental_strategy='insert_overwrite'",
    }
    query = "select id from {{ ref('stg') }} where id = 1"
    for config in (configs.get(shop.type, "materialized='view'"), "materialized='table'"):
        shop.write({"models/orders.sql": "{{ config(" + config + ") }}" + query})
        assert "would replace the source 'raw.landed'" in shop.run("run", code=1).output
        assert shop.rows("select count(*) from @.orders") == [(2,)]
    shop.run("run", "--full-refresh")
    assert shop.rows("select count(*) from @.orders") == [(1,)]
