"""Trino, on a real coordinator and two workers. The contract suite runs here too, to share the cluster."""

import os
import re
import shlex
import shutil
import signal
import sys
import threading
from contextlib import nullcontext
from datetime import UTC, datetime
from itertools import cycle
from pathlib import Path

import jwt
import pytest
import yaml

from sitegen.errors import SitegenError
from tests.lineage.support import label, read_cases, traced
from tests.lineage.trino_oracle import TrinoOracle
from tests.review.conftest import edit
from tests.review.test_data import DATA, committed, with_two_targets
from tests.support import OWN_FOLDERS, Project
from tests.warehouses import targets, trino_cluster
from tests.warehouses.servers import HOST, PASSWORD, free_port, wait_until
from tests.warehouses.tap import tapped
from tests.warehouses.targets import TABLE, WarehouseProject
from tests.warehouses.test_contract import *  # noqa: F403

DIFFERENTIAL = yaml.safe_load(Path(__file__).with_name("trino_differential.yml").read_bytes())
NO_KEYRING = "keyring.backends.fail.Keyring"
SITEGEN = (sys.executable, "-m", "sitegen")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    if folder := os.environ.get("SITEGEN_TEST_TRINO"):
        yield trino_cluster.Cluster(folder)
        return
    with trino_cluster.running(tmp_path_factory.mktemp("trino")) as started:
        yield started


@pytest.fixture
def shop(tmp_path, cluster):
    return WarehouseProject(tmp_path / "shop", targets.trino_target(cluster.port))


@pytest.fixture
def tap(shop, cluster):
    with tapped(cluster.port) as proxy:
        shop.configure(port=proxy.port)
        yield proxy


def model(query, **config):
    return f"{{{{ config(**{config}) }}}}{query}"


def test_each_way_to_sign_in_that_needs_no_other_service(shop, cluster):
    secure = {"port": cluster.secure_port, "cert": str(cluster.certificate)}
    token = jwt.encode({"sub": "admin"}, cluster.key.read_bytes(), "RS256")
    files = {"client_certificate": str(cluster.certificate), "client_private_key": str(cluster.key)}
    password = {"method": "ldap", "password": PASSWORD}
    for fields in (
        password,
        password | {"cert": False, "suppress_cert_warning": True},
        {"method": "jwt", "jwt_token": token, "user": None},
        {"method": "certificate", "user": None, **files},
    ):
        assert shop.rows("select current_user", **secure | fields) == [("admin",)]
    for fields, said in (
        (password | {"password": "wrong"}, "sign-in was refused"),
        (password | {"cert": None}, "certificate is not trusted"),
        (password | {"impersonation_user": "other"}, "admin cannot impersonate user other"),
        ({"method": "ldap"}, "needs `password`"),
        ({"timezone": "Mars/Base"}, "`timezone` must be a name"),
        ({"method": "ldp"}, "Did you mean 'ldap'"),
        ({"port": free_port(), "retries": 1}, r"cannot be reached at http://\S+: Connection refused"),
    ):
        with pytest.raises(SitegenError, match=said):
            shop.rows("select 1", **secure | fields)


@pytest.mark.parametrize("method", ["oauth", "oauth_console"])
def test_oauth_asks_once_for_all_threads(shop, cluster, tmp_path, method):
    """The proxy plays the identity provider, and the server checks the token that it gives."""
    token = jwt.encode({"sub": "admin"}, cluster.key.read_bytes(), "RS256")
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\necho "Opened $1"')
    browser.chmod(0o755)
    with tapped(cluster.secure_port, keystore=cluster.folder / "keystore.pem") as tap:
        here = f"https://{HOST}:{tap.port}"
        challenge = f'Bearer x_redirect_server="{here}/sign-in", x_token_server="{here}/token"'

        def provider(request):
            if request.path == "/token":
                return 200, {"token": token}
            return "Authorization" not in request.headers and (401, {}, {"WWW-Authenticate": challenge})

        tap.answer = provider
        shop.configure(method=method, port=tap.port, cert=str(cluster.certificate))
        shop.write({f"models/{name}.sql": "select 1 as n" for name in "abc"})
        said = shop.run("run", env={"BROWSER": str(browser), "PYTHON_KEYRING_BACKEND": NO_KEYRING}).output
    assert (said.count(f"{here}/sign-in"), "Opened" in said) == (1, method == "oauth")
    assert token not in said


def test_a_node_has_the_profiles_session_and_its_own_routing(shop, tap):
    shop.configure(threads=1, timezone="Asia/Seoul", client_tags=["usual"], http_headers={"X-Team": "a"})
    shop.configure(session_properties={"query_max_run_time": "1h", "redistribute_writes": False})
    own = {
        "client_tags": ["big"],
        "http_headers": {"X-Own": "b"},
        "pre_hook": "set session query_priority = 2",
    }
    shop.write({"models/a.sql": model("select 1 as own", **own), "models/b.sql": "select 1 as usual"})
    refusals = [(503, {})]  # the first statement is sent again
    tap.answer = lambda request: refusals and refusals.pop()
    shop.run("run")
    a, b = (next(r.headers for r in tap.requests if word in (r.body or b"")) for word in (b"own", b"usual"))
    assert [(each["X-Trino-Client-Tags"], each["X-Team"], each.get("X-Own")) for each in (a, b)] == [
        ("big", "a", "b"),
        ("usual", "a", None),
    ]
    assert b["X-Trino-Session"] == "query_max_run_time=1h,redistribute_writes=false"
    assert (a["X-Trino-Session"], b["X-Trino-Time-Zone"]) == (
        b["X-Trino-Session"] + ",query_priority=2",
        "Asia/Seoul",
    )


def test_on_table_exists_and_materialized_views(shop):
    described = "description: it's, config: {persist_docs: {relation: true, columns: true}}"
    shop.write(
        {"models/p.yml": f"models: [{{name: mv, {described}, columns: [{{name: n, description: 수}}]}}]"}
    )
    configs = {
        mode: {"materialized": "table", "on_table_exists": mode} for mode in ("replace", "drop", "skip")
    }
    configs["mv"] = {"materialized": "materialized_view", "grace_period": "interval '1' day"}
    for number in (1, 2):
        shop.write({f"models/{k}.sql": model(f"select {number} as n", **v) for k, v in configs.items()})
        shop.run("docs", "generate", "--build")
    stored = {name: shop.rows(f'select n from @."{name}"')[0][0] for name in configs}
    assert stored == {"replace": 2, "drop": 2, "skip": 1, "mv": 2}
    assert shop.rows('select count(*) from @."replace$snapshots"') == [(2,)]  # it keeps its history
    assert shop.relations() == dict.fromkeys(configs, "table") | {"mv": "materialized_view"}
    view = shop.catalog("mv")
    assert (view["metadata"]["comment"], view["columns"]["n"]["comment"]) == ("it's", "수")


def test_a_relation_becomes_a_materialized_view_or_a_table_that_is_then_skipped(shop):
    for number, kinds in enumerate([("table", "view"), ("materialized_view", "table")]):
        for name, kind in zip("ab", kinds, strict=True):
            text = model(f"select {number} as n", materialized=kind, on_table_exists="skip")
            shop.write({f"models/{name}.sql": text})
        shop.run("run")
    assert shop.relations() == {"a": "materialized_view", "b": "table"}
    assert shop.rows("select * from @.a, @.b") == [(1, 1)]


def overlapping(shop, tap, moment, *args):
    """Run a command, and again from another checkout just before that statement. Gives both outcomes."""
    ignored = shutil.ignore_patterns(*OWN_FOLDERS)
    other, second = Project(shutil.copytree(shop.root, shop.root.with_name("other"), ignore=ignored)), []

    def meanwhile(request):
        if isinstance(request.body, bytes) and re.match(moment, request.body) and not second:
            second.append(None)
            second[0] = other.run(*args, code=None)

    tap.answer = meanwhile
    return shop.run(*args, code=None), second[0]


SYNCED = {"materialized": "incremental", "on_schema_change": "sync_all_columns"}


@pytest.mark.parametrize(
    ("config", "moment", "copies"),
    [
        (SYNCED, rb"show columns .*__dbt_tmp", 3),
        ({"materialized": "table", "contract": {"enforced": True}}, b"insert", 1),
        ({"materialized": "table"}, rb"drop table .*__dbt_backup", 1),
    ],
)
def test_overlapping_runs_leave_each_others_tables_alone(shop, tap, config, moment, copies):
    properties = "models: [{name: a, columns: [{name: id, data_type: integer}]}]"
    shop.write({"models/p.yml": properties, "models/a.sql": model("select 1 as id", **config)}).run("run")
    assert [each.returncode for each in overlapping(shop, tap, moment, "run")] == [0, 0]
    assert (shop.relations(), shop.rows("select * from @.a")) == ({"a": "table"}, [(1,)] * copies)


def test_overlapping_runs_do_not_both_retype_a_column(shop, tap):
    shop.write({"models/a.sql": model("select 1 as id, 7 as n", **SYNCED)}).run("run")
    shop.write({"models/a.sql": model("select 2 as id, 'x' as n", **SYNCED)})
    first, second = overlapping(shop, tap, rb"alter table .* drop column", "run")
    assert (first.returncode, "Another run" in second.output) == (0, True)
    assert shop.rows("select * from @.a order by id") == [(1, "7"), (2, "x")]


def test_overlapping_snapshots_add_one_version(shop, tap):
    text = model(
        "select 1 as id, {{ var('n', 1) }} as n", strategy="check", check_cols="all", unique_key="id"
    )
    shop.write({"snapshots/s.sql": f"{{% snapshot s %}}{text}{{% endsnapshot %}}"}).run("snapshot")
    first, second = overlapping(shop, tap, b"merge", "snapshot", "--vars", "n: 2")
    assert ("Another run" in first.output, second.returncode) == (True, 0)
    assert shop.rows("select n, dbt_valid_to is null from @.s order by 1") == [(1, False), (2, True)]


def test_a_column_that_cannot_be_retyped_leaves_no_copy(shop):
    config = {"on_schema_change": "sync_all_columns", "properties": {"partitioning": "array['n']"}}
    for value, code in (("1", 0), ("'a'", 1)):
        text = model(f"select 1 as id, {value} as n", materialized="incremental", **config)
        said = shop.write({"models/a.sql": text}).run("run", code=code).output
    assert "'n' of" in said
    assert shop.rows("select * from @.a") == [(1, 1)]


def test_a_seed_keeps_its_location_on_iceberg_and_its_grants_on_hive(shop, tmp_path):
    location = f"'{(tmp_path / 'rows').as_uri()}'"
    seeds = [{"name": "located", "config": {"properties": {"location": location}}}]
    seeds.append({"name": "granted", "config": {"database": "hive"}})
    shop.configure(roles={"hive": "admin"}).write({"seeds/p.yml": yaml.safe_dump({"seeds": seeds})})
    for number in (1, 2):
        rows = f"id,at_time\n,\n{number},2024-01-31 10:00:00\n{number},2024-01-31 10:00:00\n"
        shop.write({"seeds/located.csv": rows, "seeds/granted.csv": rows}).run("seed")
        if number == 1:
            shop.rows(
                'grant select on hive.@.granted to "by hand"; grant insert on hive.@.granted to role public'
            )
    for table in ("@.located", "hive.@.granted"):
        assert shop.rows(f"select id from {table} order by id") == [(2,), (2,), (None,)]
    held = (
        "select grantee, grantee_type from hive.information_schema.table_privileges where table_schema = '@'"
    )
    assert set(shop.rows(f"{held} and grantee <> 'admin'")) == {("by hand", "USER"), ("public", "ROLE")}


def test_a_missing_catalog_is_named_and_a_missing_schema_is_not(shop):
    assert "Warning" not in shop.write({"models/a.sql": "select 1 as n"}).run("docs", "generate").output
    assert "Catalog 'typo' does not exist" in shop.configure(catalog="typo").run("docs", "generate").output


def test_a_failed_swap_or_constraint_leaves_the_old_table_and_nothing_else(shop, tap):
    properties = """
        models:
          - name: a
            config: {contract: {enforced: true}}
            columns: [{name: id, data_type: integer, constraints: [{type: not_null}]}]
        """
    shop.write({"models/p.yml": properties})
    broken = {"models/a.sql": TABLE + "select cast(null as integer) as id"}
    shop.write(broken).run("run", code=1)
    assert shop.relations() == {}
    shop.write({"models/a.sql": TABLE + "select 1 as id"}).run("run")
    shop.write(broken).run("run", code=1)
    denied = {"message": "Access Denied", "errorType": "USER_ERROR"}
    refusal = 200, {"id": "q", "infoUri": "", "stats": {}, "error": denied}
    tap.answer = lambda request: re.search(rb'__dbt_tmp\w+" rename', request.body or b"") and refusal
    shop.write({"models/a.sql": TABLE + "select 2 as id"}).run("run", code=1)
    assert shop.rows("select id from @.a") == [(1,)]
    tap.reset()
    shop.run("retry")
    assert (shop.relations(), shop.rows("select id from @.a")) == ({"a": "table"}, [(2,)])


def test_a_staging_table_that_cannot_be_dropped_does_not_fail_the_build(shop, tap):
    shop.write({"models/a.sql": model("select 1 as id", materialized="incremental")}).run("run")
    tap.answer = lambda request: (request.body or b"").startswith(b"drop") and (500, {})
    shop.run("run")
    assert (len(shop.relations()), shop.rows("select id from @.a")) == (2, [(1,), (1,)])


def test_retry_does_not_append_again_for_a_key_that_the_default_strategy_ignores(shop, tap):
    shop.write({"models/a.sql": model("select 1 as id", materialized="incremental", unique_key="id")}).run(
        "run"
    )
    tap.answer = lambda request: (request.body or b"").startswith(b"insert") and (500, {})
    shop.run("run", code=1)
    assert "may have committed a" in shop.run("retry", code=2).output


def test_hive_has_grants_and_no_merge(shop):
    shop.configure(catalog="hive", roles={"hive": "admin"})
    for grantees in (["kept", "old"], ["kept", "new"]):
        shop.write(
            {"models/a.sql": model("select 1 as id", materialized="incremental", grants={"select": grantees})}
        )
        shop.run("run")
    held = "select distinct grantee from information_schema.table_privileges where table_schema = '@'"
    assert sorted(shop.rows(held)) == [("admin",), ("kept",), ("new",)]
    keyed = {"materialized": "incremental", "incremental_strategy": "delete+insert", "unique_key": "id"}
    assert (
        "no MERGE" in shop.write({"models/a.sql": model("select 1 as id", **keyed)}).run("run", code=1).output
    )
    assert (shop.relations(), shop.rows("select id from @.a")) == ({"a": "table"}, [(1,), (1,)])


def test_hive_can_overwrite_partitions_by_appending(shop):
    shop.configure(catalog="hive", roles={"hive": "admin"})
    config = {"materialized": "incremental", "properties": {"partitioned_by": "array['day']"}}
    config["pre_hook"] = "set session hive.insert_existing_partitions_behavior = 'OVERWRITE'"
    for rows in ("(1, 1), (2, 2)", "(3, 2)"):
        shop.write({"models/a.sql": model(f"select * from (values {rows}) as t (n, day)", **config)})
        shop.run("run")
    assert shop.rows("select n from @.a order by day") == [(1,), (3,)]


def test_a_seed_larger_than_a_statement_and_nested_fixtures(shop):
    rows = "".join(f"{number},2024-01-31T10:00:00+09:00,{'가' * 5000}\n" for number in range(220))
    properties = """
        unit_tests:
          - name: reads_them
            model: b
            given:
              - input: ref('a')
                rows: [{address: {zip: "100", 동: a, order: {k: 2024-01-31}}, tags: "array['x', 'y']"}]
            expect: {rows: [{zip: "100", tags: [x, y], day: 31}]}
        """
    address = 'row(zip varchar, "동" varchar, "order" map(varchar, timestamp(6) with time zone))'
    a = f"select cast(null as {address}) as address, array['a'] as tags"
    b = """select address.zip, tags, day(address."order"['k']) as day from {{ ref('a') }}"""
    shop.write({"seeds/s.csv": f"id,at_time,note\n{rows}", "models/a.sql": a, "models/b.sql": b})
    shop.write({"models/p.yml": properties}).run("build")
    assert shop.rows("select count(distinct id), min(length(note)), max(at_time) from @.s") == [
        (220, 5000, datetime(2024, 1, 31, 1, tzinfo=UTC))
    ]


def test_a_targets_schema_may_have_any_name(shop):
    shop.configure(schema=f"{shop.schema}_한글").write({"models/a.sql": "select 1 as n"}).run("run")
    assert shop.rows('select n from "@_한글".a') == [(1,)]


def test_an_error_points_at_its_line(shop):
    said = shop.write({"models/a.sql": TABLE + "select 1 as id,\n  no_such_column"}).run("run", code=1).output
    assert "models/a.sql, line 3" in said
    assert "'no_such_column' cannot be resolved" in said


def test_an_interrupt_cancels_on_the_cluster(shop, cluster):
    shop.write({"models/a.sql": TABLE + "select 1 as n"}).run("run")
    endless = TABLE + "select max(l_comment) as n from tpch.sf100000.lineitem"
    with shop.write({"models/a.sql": endless}).started("run") as process:
        wait_until(lambda: cluster.queries(shop.schema, "lineitem"), "the query runs", pause=0.3)
        process.send_signal(signal.SIGINT)
        assert "Interrupted" in process.communicate(timeout=60)[0]
    (query,) = cluster.queries(shop.schema, "lineitem")
    assert (query["state"], query["errorCode"]["name"]) == ("FAILED", "USER_CANCELED")
    assert (shop.relations(), shop.rows("select n from @.a")) == ({"a": "table"}, [(1,)])


def test_a_changes_data_is_compared_with_another_target(shop):
    kinds = """select shop, total / 3e0 as f, array[total] as a, cast(row(total) as row(n bigint)) as r,
        timestamp '2024-01-01 00:00:00 UTC' as t from {{ ref('revenue') }}"""
    committed(with_two_targets(shop), {"models/kinds.sql": kinds}).run("build", "--target", "prod")
    edit(shop, {"models/stg.sql": ["cents > 0", "cents > 10", "upper(", "lower("]}).run("build")
    said = shop.run(*DATA, "--against", "prod", "--samples").stdout
    assert "4 → 3 rows: 1 removed, 3 changed" in said
    assert "Data: 4 changed" in said


@pytest.mark.parametrize("case", list(read_cases("trino.sql")), ids=lambda case: case.title)
def test_trino_agrees_with_the_lineage(case, cluster):
    oracle, lineage = TrinoOracle(cluster), traced(case.sql, "trino")
    before = oracle.run(case.sql)
    assert list(before) == list(lineage.columns)
    assert list(oracle.unexplained(case.sql, lineage, before)) == []
    for table, column in (label(read).split(".") for read in lineage.reads):
        assert oracle.run_with(case.sql, table, dropped=column) is None


def contents(project):
    """Each relation's kind, comments, columns and rows. Of a time of the run, only whether it is null."""
    with project.session() as session:
        warehouse, found = session.warehouse, {}
        relations = {
            name: warehouse.relation("iceberg", project.schema, name) for name in project.relations()
        }
        for name, table in warehouse.describe(session, relations).items():
            clocked = ("dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to")
            is_clocked = name in DIFFERENTIAL["clocked"]
            values = (c.name + " is null" * (is_clocked and c.name in clocked) for c in table.columns)
            found[name] = table, sorted(map(repr, session.rows(f"select {', '.join(values)} from {name}")))
        layout = session.rows("show create table totals")[0][0].partition("WITH")[2].splitlines()
    return found | {"layout": [line for line in layout if "location" not in line]}


def test_taking_turns_with_dbt_gives_what_dbt_gives(tmp_path, cluster, dbt):
    def observe(name, tools):
        project = WarehouseProject(tmp_path / name, targets.trino_target(cluster.port))
        project.write(DIFFERENTIAL["files"])
        for step, tool in zip(DIFFERENTIAL["steps"], cycle(tools), strict=False):
            project.run(*shlex.split(step), command=tool)
            yield contents(project) | {"statuses": project.statuses()}

    runs = observe("dbt", [dbt]), observe("we begin", [SITEGEN, dbt]), observe("dbt begins", [dbt, SITEGEN])
    for number, (expected, *others) in enumerate(zip(*runs, strict=True)):
        for found in others:
            for key in sorted(expected.keys() | found.keys()):
                assert found.get(key) == expected.get(key), f"{key} after step {number + 1}"


def test_a_worker_lost_in_a_merge_and_a_snapshot_loses_nothing_and_retry_finishes(tmp_path, cluster):
    is_ours = bool(cluster.processes)
    with nullcontext(cluster) if is_ours else trino_cluster.running(tmp_path) as own, tapped(own.port) as tap:
        shop = WarehouseProject(tmp_path / "shop", targets.trino_target(tap.port))
        orders = "select o_orderkey as id, {{ var('version') }} as version from tpch.tiny.orders"
        merged = {"materialized": "incremental", "incremental_strategy": "merge", "unique_key": "id"}
        history = "{% snapshot history %}" + model(
            orders, strategy="check", check_cols="all", unique_key="id"
        )
        shop.write(
            {"models/merged.sql": model(orders, **merged), "snapshots/s.sql": history + "{% endsnapshot %}"}
        )
        shop.run("build", "--vars", "version: 1")

        def versions():
            counts = "select '{0}', version, count(*) from @.{0} group by 2"
            return sorted(shop.rows(" union all ".join(map(counts.format, ("history", "merged")))))

        # A frozen worker keeps both MERGEs running until it is killed.
        both_merge = threading.Barrier(2, lambda: own.processes["worker2"].send_signal(signal.SIGSTOP), 300)
        tap.answer = lambda request: (request.body or b"").startswith(b"merge") and both_merge.wait() and None
        with shop.started("build", "--vars", "version: 2") as process:
            wait_until(
                lambda: [q["state"] for q in own.queries(shop.schema, "merge into")] == ["RUNNING"] * 2,
                "both MERGEs run",
                seconds=300,
                pause=0.3,
            )
            own.kill("worker2")
            assert "`sitegen retry`" in process.communicate(timeout=300)[0]
        tap.reset()
        own.wait_until_ready()
        assert shop.statuses() == {"merged": "error", "history": "error"}
        assert versions() == [("history", 1, 15_000), ("merged", 1, 15_000)]
        shop.run("retry")
        assert versions() == [("history", 1, 15_000), ("history", 2, 15_000), ("merged", 2, 15_000)]
        assert shop.rows("select count(*) from @.history where dbt_valid_to is null") == [(15_000,)]
        assert shop.relations() == {"merged": "table", "history": "table"}
