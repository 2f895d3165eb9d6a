"""What the official client sends to BigQuery. The emulator would forgive most of it being wrong."""

import base64
import json
import signal
from contextlib import nullcontext
from datetime import date

import pytest
from cryptography.hazmat.primitives import serialization as keys
from google.cloud import bigquery as client

from sitegen.errors import SitegenError
from sitegen.warehouse.bigquery import catalog, layout, sign_in
from sitegen.warehouse.connection import Access, NotAQuery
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
    for method, expected in (("service-account", "needs a `keyfile`"), ("oath", "Did you mean 'oauth'")):
        with pytest.raises(SitegenError, match=expected):
            sign_in.credentials({"method": method}, bigquery.root)


def test_jobs_carry_the_profiles_settings_and_a_models_own_limit(bigquery):
    bigquery.configure(maximum_bytes_billed="1000", priority="batch", location="EU", timeout_seconds=60)
    limited = "{{ config(materialized='table', maximum_bytes_billed=5) }}select 1 as id"
    bigquery.write({"models/a.sql": limited, "models/b.sql": TABLE + "select 1 as id"}).run("run")
    a, b = bigquery.tap.sent("^create or replace table")
    assert [each.body["configuration"]["query"]["maximumBytesBilled"] for each in (a, b)] == ["5", "1000"]
    job = b.body["configuration"]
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
    bigquery.tap.instead = {  # the emulator has neither
        "COLUMN_FIELD_PATHS": "select 'a' as t, 'address.zip' as path, 'stored' as description",
        "__TABLES__": "select 'a' as t, 3 as row_count, 42 as size_bytes",
    }
    bigquery.write({"models/a.sql": model, "models/p.yml": properties}).run("run")
    (patch,) = (each.body for each in bigquery.tap.requests if "郵便番号" in str(each.body))
    zip_code = patch["schema"]["fields"][1]["fields"][0]
    assert (zip_code["description"], zip_code["policyTags"]) == (
        "郵便番号",
        {"names": ["taxonomies/1/policyTags/2"]},
    )
    with bigquery.session(Access.READ) as session:
        relation = session.warehouse.relation("analytics", bigquery.schema, "a")
        table = session.warehouse.describe(session, {"a": relation})["a"]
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
              - {name: buyer.address.zip, data_type: text}
              - {name: items, data_type: array}
              - {name: items.n, data_type: int64}
        """
    model = TABLE + "select id, struct(struct(%s as zip) as address) as buyer, [struct(id as n)] as items"
    model += " from (select cast(1 as int64) as id)"
    bigquery.write({"models/a.sql": model % "'100'", "models/p.yml": properties}).run("run")
    columns = "id INT64, buyer struct<address struct<zip STRING>>, items array<struct<n int64>>"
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


@pytest.mark.parametrize(("sql", "jobs"), [("select 1 as shaky", 2), ("select 1 as shaky; select 2", 1)])
def test_a_job_that_failed_on_the_server_is_repeated_unless_it_is_a_script(bigquery, sql, jobs):
    def answer(request):
        for first in bigquery.tap.sent("shaky")[:1]:
            if request is first or first.body["jobReference"]["jobId"] in request.path:
                error = {"reason": "jobBackendError", "message": "Try again"}
                status = {"state": "DONE", "errorResult": error, "errors": [error]}
                return 200, first.body | {"status": status, "jobComplete": True}
        return None

    bigquery.tap.answer = answer
    with nullcontext() if jobs > 1 else pytest.raises(SitegenError, match="Try again"):
        bigquery.rows(sql)
    assert len(bigquery.tap.sent("shaky")) == jobs
