"""What the official client sends to BigQuery. The emulator would forgive most of it being wrong."""

import base64
import json
import signal
import threading
from contextlib import nullcontext
from datetime import date
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization as keys
from google.cloud import bigquery as client

from sitegen.errors import SitegenError
from sitegen.warehouse.bigquery import catalog, layout, nested, sign_in
from sitegen.warehouse.bigquery.dialect import BigQueryColumn
from sitegen.warehouse.connection import Access, NotAQuery
from sitegen.warehouse.registry import warehouse_class
from tests.warehouses.servers import HOST, PASSWORD, wait_until
from tests.warehouses.targets import TABLE

BY_DAY = {"field": "day"}
BY_HOUR = {"field": "at_time", "data_type": "TIMESTAMP", "granularity": "hour"}
BY_RANGE = {"field": "n", "data_type": "int64", "range": {"start": 0, "end": 100, "interval": 10}}


def statements(bigquery, pattern):
    prefix = f"`analytics`.`{bigquery.schema}`."
    return [" ".join(each.sql.replace(prefix, "").split()) for each in bigquery.tap.sent(pattern)]


def test_each_way_to_sign_in(bigquery, private_key, monkeypatch):
    pem = private_key.private_bytes(keys.Encoding.PEM, keys.PrivateFormat.PKCS8, keys.NoEncryption()).decode()
    key = {"type": "service_account", "project_id": "analytics", "client_email": "robot@example.com"}
    key |= {"private_key": pem, "token_uri": f"http://{HOST}:{bigquery.tap.port}/token"}
    bigquery.write({"key.json": json.dumps(key)})
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(bigquery.root / "key.json"))
    for fields in (
        {"method": "oauth"},
        {"method": "service-account", "keyfile": "key.json"},
        {"method": "service-account-json", "keyfile_json": key | {"private_key": pem.replace("\n", "\\n")}},
        {
            "method": "service-account-json",
            "keyfile_json": base64.b64encode(json.dumps(key).encode()).decode(),
        },
    ):
        assert sign_in.credentials(fields, bigquery.root).service_account_email == "robot@example.com"
    borrowed = {"method": "oauth", "impersonate_service_account": "other@example.com"}
    assert sign_in.credentials(borrowed, bigquery.root).service_account_email == "other@example.com"
    assert pem in bigquery.warehouse(keyfile_json=key).credentials()
    for fields, expected in (
        ({"method": "service-account"}, "needs a `keyfile`"),
        ({"method": "service-account-json", "keyfile_json": [1]}, "cannot be read"),
        ({"method": "oath"}, "Did you mean 'oauth'"),
    ):
        with pytest.raises(SitegenError, match=expected):
            sign_in.credentials(fields, bigquery.root)


def test_jobs_carry_the_profiles_settings_and_a_models_own_limit(bigquery):
    bigquery.configure(maximum_bytes_billed="1000", priority="batch", location="EU", timeout_seconds=60)
    limits = "maximum_bytes_billed=5, job_execution_timeout_seconds=7, reservation='r'"
    limited = f"{{{{ config(materialized='table', {limits}) }}}}select 1 as id"
    bigquery.write({"models/a.sql": limited, "models/b.sql": TABLE + "select 1 as id"}).run("run")
    a, b = bigquery.tap.sent("^create or replace table")
    assert [each.body["configuration"]["query"]["maximumBytesBilled"] for each in (a, b)] == ["5", "1000"]
    own, job = a.body["configuration"], b.body["configuration"]
    assert (own["jobTimeoutMs"], own["reservation"], job.get("reservation")) == ("7000", "r", None)
    assert (job["query"]["priority"], job["jobTimeoutMs"], b.body["jobReference"]["location"]) == (
        "BATCH",
        "60000",
        "EU",
    )
    assert f"Bearer {PASSWORD}" in b.headers.values()


@pytest.mark.parametrize(
    ("config", "clauses"),
    [
        ({"partition_by": BY_DAY, "cluster_by": "id"}, "partition by day cluster by id"),
        ({"partition_by": BY_RANGE}, "partition by range_bucket(n, generate_array(0, 100, 10))"),
        (
            {"partition_by": BY_HOUR, "require_partition_filter": True, "partition_expiration_days": 7},
            "partition by timestamp_trunc(at_time, hour)"
            " options(require_partition_filter=true, partition_expiration_days=7)",
        ),
        (
            {"labels": {"team": "it's"}, "hours_to_expiration": 2, "require_partition_filter": True},
            "options(labels=[('team', 'it\\'s')],"
            " expiration_timestamp=timestamp_add(current_timestamp(), interval 2 hour))",
        ),
    ],
)
def test_table_clauses(config, clauses):
    assert " ".join(layout.table_clauses(config, temporary=False)) == clauses


@pytest.mark.parametrize("given", ["day", BY_DAY | {"granularity": "week"}, BY_RANGE | {"range": None}])
def test_a_wrong_partition_by_is_explained(given):
    with pytest.raises(SitegenError, match=r"partition_by|range"):
        layout.table_clauses({"partition_by": given}, temporary=False)


def test_a_table_is_replaced_in_place_only_with_the_same_layout():
    layouts = [
        ({}, {}),
        ({"cluster_by": ["Id"]}, {"clustering": {"fields": ["id"]}}),
        ({"partition_by": BY_DAY}, {"timePartitioning": {"type": "DAY", "field": "day"}}),
        (
            {"partition_by": BY_DAY | {"granularity": "month"}},
            {"timePartitioning": {"type": "MONTH", "field": "day"}},
        ),
        ({"partition_by": BY_RANGE}, {"rangePartitioning": {"field": "n", "range": BY_RANGE["range"]}}),
    ]
    name = {"tableReference": {"projectId": "p", "datasetId": "d", "tableId": "t"}}
    for config, own in layouts:
        for _, stored in layouts:
            assert layout.is_laid_out_as(client.Table.from_api_repr(name | stored), config) is (stored is own)


def test_insert_overwrite_replaces_only_the_partitions_concerned(bigquery):
    query = """select cast(day as date) as day, {{ 2 if is_incremental() else 1 }} as run
        from unnest([{{ "'2024-01-01'," if not is_incremental() }} '2024-01-02', null]) as day """
    settings = f"materialized='incremental', incremental_strategy='insert_overwrite', partition_by={BY_DAY}"
    listed = ", partitions=[\"date '2024-01-01'\", \"date '2024-01-02'\"]"
    newest = "{% if is_incremental() %}where cast(day as date) = _dbt_max_partition{% endif %}"
    models = {"found": ("", ""), "listed": (listed, "where day is not null"), "newest": ("", newest)}
    bigquery.write(
        {f"models/{k}.sql": f"{{{{ config({settings}{a}) }}}}{query}{b}" for k, (a, b) in models.items()}
    )
    bigquery.run("run")
    bigquery.run("run")
    first, second = date(2024, 1, 1), date(2024, 1, 2)
    assert {name: bigquery.rows(f"select * from @.{name} order by day") for name in models} == {
        "found": [(None, 2), (first, 1), (second, 2)],
        "listed": [(second, 2)],
        "newest": [(None, 1), (first, 1), (second, 2)],
    }
    (script,) = statements(bigquery, "delete from .*`found`")
    assert script.startswith(
        "begin transaction; delete from `found` where day is null or day in (date '2024-01-02');"
    )


def test_nested_fields_comments_and_sizes_are_in_the_catalog(bigquery):
    properties = """
        models:
          - name: a
            config: {persist_docs: {columns: true}}
            columns: [{name: address.ZIP, description: 郵便番号, policy_tags: [taxonomies/1/policyTags/2]}]
        """
    model = TABLE + "select 1 as id, struct('100' as zip, struct(1 as x) as point) as address"
    paths = "(select 'a' as table_name, 'address.zip' as field_path, 'stored' as description)"
    sizes = "(select 'a' as table_id, 3 as row_count, 42 as size_bytes)"
    # The emulator has neither.
    bigquery.tap.instead = {r"^(.*) \S+COLUMN_FIELD_PATHS(.*) \S+__TABLES__": rf"\1 {paths}\2 {sizes}"}
    bigquery.write({"models/a.sql": model, "models/p.yml": properties}).run("run")
    (patch,) = (each.body for each in bigquery.tap.requests if "郵便番号" in str(each.body))
    zip_code = patch["schema"]["fields"][1]["fields"][0]
    assert (zip_code["description"], zip_code["policyTags"]) == (
        "郵便番号",
        {"names": ["taxonomies/1/policyTags/2"]},
    )
    with bigquery.session(Access.READ) as session:
        relation = session.warehouse.relation("analytics", bigquery.schema, "a")
        bigquery.tap.requests.clear()
        table = session.warehouse.describe(session, {"a": relation})["a"]
        assert len(bigquery.tap.sent("select")) == 1  # with no dry run
        address = session.warehouse.columns(session, relation)[1]
    names = ["id", "address", "address.zip", "address.point", "address.point.x"]
    assert [column.name for column in table.columns] == names
    assert (table.columns[2].comment, table.row_count, table.size_bytes) == ("stored", 3, 42)
    assert address.data_type == "STRUCT<`zip` STRING, `point` STRUCT<`x` INT64>>"
    assert [leaf.quoted for leaf in address.flatten()] == ["`address`.`zip`", "`address`.`point`.`x`"]


def test_a_contract_names_nested_fields_with_dots(bigquery):
    properties = """
        models:
          - name: a
            config: {contract: {enforced: true}}
            constraints: [{type: primary_key, columns: [id]}]
            columns:
              - {name: id, data_type: integer}
              - {name: buyer.address.zip, data_type: text, constraints: [{type: not_null}]}
              - {name: items, data_type: array}
              - {name: items.n, data_type: int64}
        """
    model = TABLE + "select id, struct(struct(%s as zip) as address) as buyer, [struct(id as n)] as items"
    model += " from (select cast(1 as int64) as id)"
    bigquery.tap.instead = {"^(create .*) not null(.*)": r"\1\2"}
    bigquery.write({"models/a.sql": model % "'100'", "models/p.yml": properties}).run("run")
    columns = "id INT64, buyer struct<address struct<zip STRING not null>>, items array<struct<n int64>>"
    assert f"`a` ( {columns}, primary key (id) not enforced ) as" in statements(bigquery, "^create or")[0]
    assert (
        "buyer: the contract has" in bigquery.write({"models/a.sql": model % "1"}).run("run", code=1).output
    )


def test_nested_types_are_taken_apart():
    inner = "ARRAY<STRUCT<n NUMERIC(10, 2) NOT NULL>>"
    whole = f"STRUCT<`a, <b` ARRAY<INT64>, 品目 {inner}>"
    assert list(catalog.with_nested("c", whole)) == [
        ("c", whole),
        ("c.a, <b", "ARRAY<INT64>"),
        ("c.品目", inner),
        ("c.品目.n", "NUMERIC(10, 2)"),
    ]


def test_only_the_grants_that_differ_are_changed(bigquery):
    viewer = "roles/bigquery.dataViewer"
    bigquery.tap.instead = {
        "OBJECT_PRIVILEGES": f"select '{viewer}' as p, g from unnest(['group:kept', 'group:old']) as g",
        "^(grant|revoke)": "select 1 as status",
    }
    config = f"{{{{ config(grants={{'{viewer}': ['group:kept', 'group:new']}}) }}}}"
    bigquery.write({"models/a.sql": config + "select 1 as id"}).run("run")
    bigquery.tap.requests.clear()
    bigquery.run("run")
    assert statements(bigquery, "^(grant|revoke)") == [
        f"revoke `{viewer}` on view `a` from 'group:old'",
        f"grant `{viewer}` on view `a` to 'group:new'",
    ]


def test_the_servers_dry_run_refuses_what_is_not_a_query(bigquery):
    """This goes straight to the connection, past the check of the text."""
    bigquery.write({"models/a.sql": TABLE + "select 1 as id"}).run("run")
    with bigquery.session(Access.READ) as session, pytest.raises(NotAQuery):
        session.connection.read(f"delete from {bigquery.schema}.a where true")
    assert bigquery.rows("select id from @.a") == [(1,)]


def test_an_interrupt_cancels_the_job(bigquery):
    tap = bigquery.tap

    def cancels():
        return [each.path for each in tap.requests if "/cancel" in each.path]

    def answer(request):
        """The job runs until it is cancelled."""
        for slow in tap.sent("slow"):
            if request is slow or slow.body["jobReference"]["jobId"] in request.path:
                stopped = {"state": "DONE", "errorResult": {"reason": "stopped", "message": "Job cancelled"}}
                job = slow.body | {"status": stopped if cancels() else {"state": "RUNNING"}}
                return 200, job | {"job": job, "jobComplete": bool(cancels())}
        return None

    tap.answer = answer
    with bigquery.write({"models/a.sql": TABLE + "select 1 as slow"}).started("run") as process:
        (slow,) = wait_until(lambda: tap.sent("slow"), "the job runs")
        process.send_signal(signal.SIGINT)
        assert "Interrupted" in process.communicate(timeout=60)[0]
    assert slow.body["jobReference"]["jobId"] in cancels()[0]


@pytest.mark.parametrize(
    ("sql", "retries", "jobs", "ends_well"),
    [
        ("select 1 as shaky", 2, 3, True),
        ("select 1 as shaky", None, 2, False),
        ("select 1 as shaky", 0, 1, False),
        ("select 1 as shaky; select 2", 2, 1, False),
    ],
)
def test_a_job_that_failed_on_the_server_is_repeated_job_retries_times(
    bigquery, sql, retries, jobs, ends_well
):
    def answer(request):
        for failing in bigquery.tap.sent("shaky")[:2]:
            if request is failing or failing.body["jobReference"]["jobId"] in request.path:
                error = {"reason": "jobBackendError", "message": "Try again"}
                status = {"state": "DONE", "errorResult": error, "errors": [error]}
                return 200, failing.body | {"status": status, "jobComplete": True}
        return None

    bigquery.tap.answer = answer
    with nullcontext() if ends_well else pytest.raises(SitegenError, match="Try again"):
        bigquery.rows(sql, job_retries=retries)
    assert len(bigquery.tap.sent("shaky")) == jobs


def test_an_unreadable_dataset_is_unknown_and_the_others_are_read_meanwhile(bigquery):
    sources = "sources: [{name: locked, tables: [{name: t}]}]"
    bigquery.write({"models/a.sql": TABLE + "select 1 as id", "models/s.yml": sources}).run("run")
    both_asked = threading.Barrier(2, timeout=30)

    def answer(request):
        if "__TABLES__" in request.sql:
            both_asked.wait()
        denied = {"code": 403, "errors": [{"reason": "accessDenied", "message": "Access Denied"}]}
        return "`locked`" in request.sql and (403, {"error": denied})

    bigquery.tap.answer = answer
    said = bigquery.run("docs", "generate").output
    assert "The catalog of analytics.locked cannot be read: Access Denied" in said
    assert not both_asked.broken
    assert list(bigquery.catalog("a")["columns"]) == ["id"]
    pages = [path.read_text() for path in (bigquery.root / "target").rglob("*.html")]
    assert sum("it is not known whether the table exists" in page for page in pages) == 1


def incremental(query, settings):
    return f"{{{{ config(materialized='incremental', {settings}) }}}}{query}"


def test_the_header_comes_again_before_a_merge_and_outside_a_transaction(bigquery):
    header = "sql_header='declare cut int64 default 1;'"
    models = {
        "merged": "unique_key='n', incremental_predicates=['DBT_INTERNAL_DEST.n >= cut']",
        "overwritten": f"incremental_strategy='insert_overwrite', partition_by={BY_RANGE},"
        " partitions=['cut - 1']",
    }
    bigquery.write(
        {f"models/{k}.sql": incremental("select cut as n", f"{header}, {v}") for k, v in models.items()}
    )
    bigquery.run("run")
    bigquery.run("run")
    merge, overwrite = statements(bigquery, "merge into|delete from")
    assert merge.startswith("declare cut int64 default 1; merge into `merged`")
    assert overwrite.startswith("declare cut int64 default 1; begin transaction; delete from `overwritten`")
    assert [bigquery.rows(f"select n from @.{name}") for name in models] == [[(1,)], [(1,)]]


def test_a_batch_replaces_its_partition(bigquery):
    settings = "incremental_strategy='microbatch', event_time='at_time', begin='2024-01-01', batch_size='day'"
    day = "date('{{ model.batch.event_time_start.date() if model.batch }}')"
    query = f"select {day} as day, {day} as at_time"
    bigquery.write({"models/a.sql": incremental(query, f"{settings}, partition_by={BY_DAY}")})
    period = ("--event-time-start", "2024-01-01", "--event-time-end", "2024-01-03")
    bigquery.run("run", *period)
    (script,) = statements(bigquery, "delete from")
    assert script.startswith("begin transaction; delete from `a` where day in (date '2024-01-02');")
    by_month = BY_DAY | {"granularity": "month"}
    bigquery.write({"models/a.sql": incremental(query, f"{settings}, partition_by={by_month}")})
    assert "must be the `granularity`" in bigquery.run("run", *period, code=1).output
    assert bigquery.rows("select count(*) from @.a") == [(2,)]


def test_new_columns_take_one_alter_and_new_nested_fields_one_patch(bigquery):
    policy = "on_schema_change='append_new_columns'"
    first = "select struct('x' as a, 'y' as b) as s, [struct(1 as n)] as items"
    bigquery.write({"models/a.sql": incremental(first, policy)}).run("run")
    later = "select struct('z' as c, 'x' as a) as s, [struct(2 as m, 1 as n)] as items, 1 as p, 2 as q"
    bigquery.tap.instead = {r"^(alter table|insert into)|select \* replace|^select count": "select 0 as n"}
    bigquery.write({"models/a.sql": incremental(later, policy)}).run("run")
    (patch,) = (each.body for each in bigquery.tap.requests if "schema" in (each.body or ()))
    fields = {column["name"]: [f["name"] for f in column["fields"]] for column in patch["schema"]["fields"]}
    assert fields == {"s": ["a", "b", "c"], "items": ["n", "m"]}
    assert statements(bigquery, "^alter") == ["alter table `a` add column `p` INT64, add column `q` INT64"]
    assert (
        "select * replace (if(`s` is null, null, struct(`s`.`a` as `a`, cast(null as STRING) as `b`, "
        "`s`.`c` as `c`)) as `s`, array(select struct(item_0.`n` as `n`, item_0.`m` as `m`) "
        "from unnest(`items`) as item_0 with offset as place_0 order by place_0) as `items`)"
    ) in statements(bigquery, "replace \\(")[0]


ZIP = [BigQueryColumn("zip", "STRING")]


@pytest.mark.parametrize(
    ("column", "value", "sql"),
    [
        (BigQueryColumn("c", "JSON"), {"k": "it's"}, """parse_json('{"k": "it\\'s"}')"""),
        (BigQueryColumn("c", "JSON"), "[1]", "parse_json('[1]')"),
        (BigQueryColumn("c", "DATE", mode="REPEATED"), [date(2024, 1, 2)], "[cast('2024-01-02' as DATE)]"),
        (BigQueryColumn("c", "INT64", mode="REPEATED"), [], "ARRAY<INT64>[]"),
        (BigQueryColumn("c", "RECORD", fields=ZIP), {"Zip": "1"}, "struct(cast('1' as STRING) as `zip`)"),
        (
            BigQueryColumn("c", "RECORD", fields=ZIP, mode="REPEATED"),
            ['struct("1" as zip)'],
            '[cast(struct("1" as zip) as STRUCT<`zip` STRING>)]',
        ),
        (BigQueryColumn("c", "GEOGRAPHY"), "st_geogpoint(1, 2)", "cast(st_geogpoint(1, 2) as GEOGRAPHY)"),
    ],
)
def test_a_nested_fixture_is_a_value_of_its_type(column, value, sql):
    assert nested.fixture_sql(value, column) == sql


def test_a_unit_test_takes_structs_and_arrays(bigquery):
    properties = """
        unit_tests:
          - name: reads_them
            model: b
            given: [{input: "ref('a')", rows: [{address: 'struct("100" as zip)', tags: [x, y]}]}]
            expect: {rows: [{zip: "100", tags: [x, y]}]}
        """
    a = TABLE + "select struct('0' as zip) as address, ['a'] as tags"
    b = "select address.zip, tags from {{ ref('a') }}"
    bigquery.write({"models/a.sql": a, "models/b.sql": b, "models/p.yml": properties}).run("build")
    assert bigquery.statuses()["b"] == "success"


def test_what_templates_see_of_the_information_schema_and_the_target():
    warehouse = warehouse_class("bigquery")(
        {"method": "oauth", "project": "p", "dataset": "d"}, Path(), {}, {}
    )
    relation = warehouse.relation("p", "d", "t").incorporate(location="eu")
    views = ("PARTITIONS", "SCHEMATA", "__TABLES__", "TABLE_STORAGE", None)
    assert [str(relation.information_schema(view)) for view in views] == [
        "`p`.`d`.INFORMATION_SCHEMA.PARTITIONS",
        "`p`.INFORMATION_SCHEMA.SCHEMATA",
        "`p`.`d`.__TABLES__",
        "`p`.`region-eu`.INFORMATION_SCHEMA.TABLE_STORAGE",
        "`p`.INFORMATION_SCHEMA",
    ]
    assert [warehouse.target_fields()[key] for key in ("execution_project", "database", "schema")] == [*"ppd"]
