"""What is particular to PostgreSQL, on a real server."""

import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from sitegen.warehouse.connection import Access, ConnectionLost, DatabaseError
from tests.support import OWN_FOLDERS, PROJECT_FILE, Project
from tests.warehouses.servers import PASSWORD, free_port, wait_until
from tests.warehouses.targets import TABLE

SLEEPERS = "from pg_stat_activity where wait_event = 'PgSleep' and query like '%@%'"
GRANTEES = (
    "select grantee::regrole::text from pg_class, aclexplode(relacl)"
    " where oid = '@.{}'::regclass and grantee <> relowner order by 1"
)


def role(postgres, name):
    """Gives the fields of a target that signs in as it."""
    postgres.rows(f"create role @_{name} login password '{PASSWORD}'")
    return {"user": f"{postgres.schema}_{name}"}


def grantees(postgres, relation):
    return [name.removeprefix(f"{postgres.schema}_") for (name,) in postgres.rows(GRANTEES.format(relation))]


@pytest.fixture
def built(postgres):
    """With the table `a`."""
    postgres.write({"models/a.sql": TABLE + "select 1 as id, 'x' as name"}).run("run")
    return postgres


@pytest.mark.parametrize("new_id", ["2", "2::bigint"], ids=["same type", "new type"])
def test_other_peoples_views_survive_with_all_that_they_have(built, new_id):
    role(built, "analyst")
    built.rows(
        """create view @."Their; 뷰" with (security_barrier) as select id, '100%' as share from @.a;
        create view @.further as select * from @."Their; 뷰";
        create materialized view @.stored as select * from @.further;
        create unique index on @.stored (id);
        comment on view @.further is 'it''s mine'; comment on column @.further.id is 'the id';
        grant select on @.further to @_analyst; grant select (id) on @.stored to @_analyst;
        alter view @.further alter id set default 5; alter view @.further owner to @_analyst;
        grant select on @."Their; 뷰" to @_analyst;
        alter default privileges in schema @ grant select on tables to public"""
    )
    state = """select relname, relkind, reloptions, relowner, obj_description(oid), relhasindex,
        coalesce(relacl, acldefault('r', relowner))::text,
        col_description(oid, 1), array(select (attacl, atthasdef)::text from pg_attribute
        where attrelid = oid)
        from pg_class where relnamespace = '@'::regnamespace and relname <> 'a' order by 1"""
    before = built.rows(state)
    assert "dropped" not in built.write({"models/a.sql": f"{TABLE}select {new_id} as id"}).run("run").output
    assert built.rows(state) == before
    assert built.rows("refresh materialized view @.stored; select * from @.stored") == [(2, "100%")]


def test_a_change_that_would_break_an_outside_view_changes_nothing(built):
    built.rows("create view @.theirs as select name from @.a")
    failed = built.write({"models/a.sql": TABLE + "select 2 as id"}).run("run", code=1)
    assert '"theirs", which this project does not build: column a.name does not exist' in failed.output
    assert built.rows("select * from @.theirs") == [("x",)]
    assert built.relations() == {"a": "table", "theirs": "view"}


def test_the_projects_own_view_is_dropped_aloud_when_it_no_longer_fits(built):
    views = {
        "models/b.sql": "select name from {{ ref('a') }}",
        "models/c.sql": "select id from {{ ref('a') }}",
    }
    built.write(views).run("run")
    built.write({"models/a.sql": TABLE + "select 2 as id, 'y' as label"})
    built.write({"models/b.sql": "select label from {{ ref('a') }}"})
    assert '"b" was dropped until its model runs again' in built.run("run", "-s", "a", "b").output
    assert built.rows("select * from @.b, @.c") == [("y", 2)]


def test_a_view_that_only_another_role_may_alter_keeps_working(postgres):
    builder, analyst = role(postgres, "builder"), role(postgres, "analyst")
    postgres.rows("create schema @ authorization @_builder; grant all on schema @ to @_analyst")
    grant = f"{{{{ config(grants={{'select': ['{analyst['user']}']}}) }}}}"

    def run(query, code=0):
        models = {"models/a.sql": grant + TABLE + query, "models/b.sql": grant + query}
        return postgres.configure(**builder).write(models).run("run", code=code).output

    run("select 1 as id")
    postgres.rows("create view @.theirs as select a.id, b.id as b from @.a, @.b", **analyst)
    run("select 2 as id")
    assert f"reads it, and is {analyst['user']}'s" in run("select 'three' as id", code=1)
    assert postgres.rows("select * from @.theirs", **analyst) == [(2, 2)]
    assert sorted(postgres.relations()) == ["a", "b", "theirs"]


def test_views_that_join_tables_being_replaced_cause_no_deadlock(postgres):
    names = [f"t{number}" for number in range(8)]
    slow = "{{ config(materialized='table', post_hook='select pg_sleep(0.02)') }}select {{ var('n') }} as id"
    joined = " union all ".join(f"select id from {{{{ ref('{name}') }}}}" for name in names)
    postgres.write({f"models/{name}.sql": slow for name in names} | {"models/v.sql": joined})
    postgres.run("run", "--vars", "n: 1")
    postgres.run("run", "--vars", "n: 2", "--exclude", "v", "--threads", 8)
    assert postgres.rows("select id from @.v") == [(2,)] * 8


def test_readers_never_miss_a_table_that_is_being_replaced(built):
    built.rows("create view @.theirs as select id from @.a")
    with ThreadPoolExecutor() as pool, built.session() as session:
        runs, seen = pool.submit(lambda: [built.run("run") for _ in range(2)]), set()
        while not runs.done():
            seen |= {tuple(session.rows(f"select id from {built.schema}.theirs, pg_sleep(0.005)"))}
        runs.result()
    assert seen == {((1,),)}


def test_an_incremental_table_widens_under_a_view(postgres):
    model = "{{ config(materialized='incremental') }}select cast('%s' as varchar(%d)) as code"
    postgres.write({"models/a.sql": model % ("ab", 2)}).run("run")
    postgres.rows("create view @.theirs as select code from @.a")
    postgres.write({"models/a.sql": model % ("abcd", 4)}).run("run")
    assert postgres.rows("select * from @.theirs order by 1") == [("ab",), ("abcd",)]


def test_a_macro_cannot_drop_a_table_from_under_an_outside_view(built):
    built.rows("create view @.theirs as select id from @.a")
    macro = "{% macro drop() %}{% do adapter.drop_relation(load_relation(ref('a'))) %}{% endmacro %}"
    assert "theirs" in built.write({"macros/m.sql": macro}).run("run-operation", "drop", code=1).output
    assert built.rows("select * from @.theirs") == [(1,)]


def test_named_keys_foreign_keys_and_indexes_last_through_rebuilds(postgres):
    properties = """
        models:
          - name: parent
            config: {contract: {enforced: true}, indexes: [{columns: [id], type: hash}]}
            constraints: [{type: primary_key, name: parent_key, columns: [id]}]
            columns: [{name: id, data_type: integer}]
          - name: child
            config: {contract: {enforced: true}, unlogged: true}
            columns:
              - name: id
                data_type: integer
                constraints: [{type: foreign_key, to: "ref('parent')", to_columns: [id]}]
        """
    child = TABLE + "select id from {{ ref('parent') }}"
    postgres.write({"models/p.yml": properties, "models/child.sql": child})
    keys = "select contype, convalidated from pg_constraint where connamespace = '@'::regnamespace order by 1"
    for number, selection, is_valid in ((1, "parent+", True), (2, "parent", False), (3, "parent+", True)):
        postgres.write({"models/parent.sql": f"{TABLE}select {number} as id"}).run("run", "-s", selection)
        assert postgres.rows(keys) == [("f", is_valid), ("p", True)]
    indexes = "select indexname = 'parent_key', indexdef like '%hash%' from pg_indexes where schemaname = '@'"
    assert sorted(postgres.rows(indexes)) == [(False, True), (True, False)]
    assert postgres.rows("select relpersistence from pg_class where oid = '@.child'::regclass") == [("u",)]


def test_a_materialized_view_follows_its_model_and_a_contract_takes_any_text_type(built):
    properties = """
        models:
          - name: a
            config: {contract: {enforced: true}}
            columns: [{name: id, data_type: smallint}, {name: name, data_type: varchar(3)}]
        """
    for factor in (2, 3):
        model = (
            f"{{{{ config(materialized='materialized_view') }}}}select {factor} * id from {{{{ ref('a') }}}}"
        )
        built.write({"models/b.sql": model, "models/p.yml": properties}).run("run")
        assert built.rows("select * from @.b") == [(factor,)]


def test_grants_follow_the_config_and_spare_default_privileges(postgres):
    for name in ("first", "second", "usual"):
        role(postgres, name)
    postgres.rows("create schema @; alter default privileges in schema @ grant select on tables to @_usual")
    for name in ("first", "second"):
        config = f"grants={{'select': [target.schema ~ '_{name}']}}"
        kinds = ("table", "incremental", "materialized_view")
        postgres.write(
            {f"models/a_{k}.sql": f"{{{{ config(materialized='{k}', {config}) }}}}select 1" for k in kinds}
        )
        postgres.run("run")
    assert grantees(postgres, "a_table") == ["second", "usual"]
    assert grantees(postgres, "a_incremental") == grantees(postgres, "a_materialized_view") == ["second"]


def test_seeds_and_materialized_views_keep_their_protections(postgres):
    role(postgres, "reader")
    view = "{{ config(materialized='materialized_view') }}select 1 as id"
    postgres.write({"seeds/s.csv": "id\n1\n", "seeds/t.csv": "id\n1\n", "models/m.sql": view}).run("build")
    postgres.rows(
        "grant select on @.s, @.t, @.m to @_reader; create unique index once on @.s (id);"
        "alter table @.s enable row level security; create policy few on @.s using (id < 2);"
        "create table @.child (id int references @.s (id) on delete cascade); insert into @.child values (1)"
    )
    postgres.write({"seeds/s.csv": "id\n1\n2\n", "seeds/t.csv": "id,more\n1,2\n"}).run("build")
    assert [grantees(postgres, name) for name in "stm"] == [["reader"]] * 3
    assert postgres.rows("select * from @.child") == [(1,)]
    assert "once" in postgres.write({"seeds/s.csv": "id\n3\n3\n"}).run("seed", code=1).output
    assert "row-level security" in postgres.write({"seeds/s.csv": "id\nx\n"}).run("seed", code=1).output
    assert postgres.rows("select id from @.s order by id") == [(1,), (2,)]
    assert postgres.rows("select polname from pg_policy where polrelid = '@.s'::regclass") == [("few",)]


def test_a_role_that_may_only_read_gets_comments_sizes_and_counts(postgres):
    properties = r"""
        models:
          - name: a
            description: It's a \ table
            config: {persist_docs: {relation: true, columns: true}}
            columns: [{name: 金額, description: "값'; --"}]
        """
    models = {
        "models/a.sql": TABLE + "select 1.5::numeric(5,2) as 金額",
        "models/hidden.sql": TABLE + "select 1",
    }
    postgres.write(models | {"models/p.yml": properties}).run("run")
    reader = role(postgres, "reader")
    postgres.rows("grant usage on schema @ to @_reader; grant select on @.a to @_reader")
    postgres.configure(**reader).run("docs", "generate")
    column = postgres.catalog("a")["columns"]["金額"]
    assert (column["type"], column["comment"]) == ("numeric(5,2)", "값'; --")
    with postgres.session(Access.READ) as session:
        named = {
            name: session.warehouse.relation("postgres", postgres.schema, name) for name in ("a", "hidden")
        }
        a, hidden = session.warehouse.describe(session, named).values()
    assert (a.comment, a.row_count, a.size_bytes > 0, hidden.row_count) == ("It's a \\ table", 1, True, None)


SLY = [
    "select @.wipe()",
    "select nextval('@.counter')",
    "select setval('@.counter', 9)",
    "select * from @.a for update",
    "select set_config('transaction_read_only', 'off', false)",
    "select @.unlock_and_wipe()",
    "select lo_create(4242)",
    r"select 'a\'; commit; delete from @.a; --'",
    "select 1; commit; delete from @.a",
]


@pytest.mark.parametrize("in_transaction", [False, True])
def test_the_server_itself_keeps_a_read_from_changing_anything(built, in_transaction):
    """These go straight to the connection, past the check of their text."""
    built.rows(
        """create sequence @.counter;
        create function @.wipe() returns void language sql security definer as 'delete from @.a';
        create function @.unlock_and_wipe() returns void language plpgsql as
            'begin reset transaction_read_only; delete from @.a; end'"""
    )
    with built.session() as session:
        if in_transaction:
            session.begin()
        for sql in SLY:
            with suppress(DatabaseError):
                session.connection.read(sql.replace("@", built.schema))
        session.execute(f"insert into {built.schema}.a values (2)")
        session.commit()
    assert built.rows("select id from @.a order by id") == [(1,), (2,)]
    assert built.rows("select is_called, (select count(*) from pg_largeobject_metadata) from @.counter") == [
        (False, 0)
    ]


@pytest.mark.parametrize(("place", "name"), [("model", "SIGINT"), ("hook", "SIGINT"), ("model", "SIGHUP")])
def test_an_interrupt_cancels_the_query_on_the_server(built, place, name):
    sleep = f"select 2 as id from pg_sleep(300) as {built.schema}"
    files = {
        "model": {"models/a.sql": TABLE + sleep},
        "hook": {"dbt_project.yml": f"{PROJECT_FILE}on-run-start: {sleep}"},
    }
    with built.write(files[place]).started("run") as process:
        wait_until(lambda: built.rows(f"select 1 {SLEEPERS}"), "the query runs")
        process.send_signal(signal.Signals[name])
        assert "Interrupted" in process.communicate(timeout=60)[0]
    assert built.rows(f"select 1 {SLEEPERS}") == []
    assert built.rows("select id from @.a") == [(1,)]


def test_a_lost_connection_fails_one_node_clearly_and_the_rest_reconnect(built):
    built.write(
        {"models/a.sql": f"{TABLE}select 2 as id from pg_sleep(300)", "models/z.sql": "select 1 as id"}
    )
    with built.started("run", "--threads", "1") as process:
        wait_until(lambda: built.rows(f"select pg_terminate_backend(pid) {SLEEPERS}"), "the query runs")
        assert "The connection to the database was lost" in process.communicate(timeout=60)[0]
    assert built.statuses() == {"a": "error", "z": "success"}
    assert built.rows("select id from @.a") == [(1,)]


def test_only_a_read_is_repeated_after_the_connection_is_lost(built):
    def cut_off(session):
        built.rows(f"select pg_terminate_backend({session.rows('select pg_backend_pid()')[0][0]}, 10000)")

    insert = f"insert into {built.schema}.a values (2)"
    with built.session() as session:
        cut_off(session)
        with session.reading():
            assert session.rows("select 1") == [(1,)]
        cut_off(session)
        with pytest.raises(ConnectionLost):
            session.execute(insert)
        session.begin()
        cut_off(session)
        for _ in range(2):  # the rest of a transaction must not run on a new connection
            with pytest.raises(ConnectionLost):
                session.execute(insert)
        session.rollback()
        assert session.rows(f"select id from {built.schema}.a") == [(1,)]


def test_a_hook_that_commits_does_not_make_the_rest_unsafe(built):
    built.rows("create view @.theirs as select id from @.a")
    config = "{{ config(materialized='table', pre_hook='select 1; commit', post_hook='select 1 / 0') }}"
    assert (
        "division by zero"
        in built.write({"models/a.sql": config + "select 2 as id"}).run("run", code=1).output
    )
    assert built.rows("select * from @.theirs") == [(1,)]


INCREMENTAL = "materialized='incremental', unique_key='n', incremental_strategy="


@pytest.mark.parametrize(
    ("path", "config"),
    [
        ("snapshots/s.sql", "strategy='check', check_cols='all', unique_key='id'"),
        *(("models/s.sql", f"{INCREMENTAL}'{each}'") for each in ("merge", "delete+insert", "append")),
    ],
)
def test_overlapping_runs_add_a_row_once(postgres, path, config):
    gate = f"select pg_advisory_xact_lock_shared(hashtext('{postgres.schema}'))"
    text = f'{{{{ config({config}, post_hook="{gate}") }}}} select 1 as id, {{{{ var("n", 1) }}}} as n'
    text += " {% if is_incremental() %} except select id, n from {{ this }} {% endif %}"
    is_snapshot = path.startswith("snapshots")
    postgres.write({path: f"{{% snapshot s %}}{text}{{% endsnapshot %}}" if is_snapshot else text}).run(
        "build"
    )
    ignored = shutil.ignore_patterns(*OWN_FOLDERS)
    other = Project(shutil.copytree(postgres.root, postgres.root.with_name("other"), ignore=ignored))
    waiting = "select 1 from pg_stat_activity where wait_event_type = 'Lock' and query like '%@%'"
    with ThreadPoolExecutor() as pool, postgres.session() as session, session.transaction():
        session.execute(gate.replace("_shared", ""))  # the first run cannot commit until both have begun
        runs = [pool.submit(each.run, "build", "--vars", "n: 2") for each in (postgres, other)]
        wait_until(lambda: len(postgres.rows(waiting)) == 2, "both runs wait")
    assert [run.result().returncode for run in runs] == [0, 0]
    assert postgres.rows("select n from @.s order by 1") == [(1,), (2,)]
    if is_snapshot:
        assert postgres.rows("select n, dbt_valid_to is null from @.s order by 1") == [(1, False), (2, True)]


def test_composite_keys_are_joined_by_hashing_whatever_their_types(postgres):
    with postgres.session() as session:
        same = session.warehouse.join_key_equals("a.k", "b.k")
        sides = "(values (1), (2), (null)) a (k) join (values (1.0), (3.0), (null)) b (k)"
        assert sorted(session.rows(f"select a.k from {sides} on {same}"), key=str) == [(1,), (None,)]
        assert "Hash Cond" in str(
            session.rows(f"set enable_nestloop = off; explain select from {sides} on {same}")
        )


def test_profile_fields_errors_and_limits(postgres):
    reader = role(postgres, "reader")["user"]
    settings = (
        "select current_user::text, current_setting('search_path'), current_setting('application_name')"
    )
    assert postgres.rows(settings, role=reader, search_path="a, b") == [(reader, "a, b", "sitegen")]
    for fields, expected in (
        ({"pass": "wr0ng-marker"}, "authentication failed"),
        ({"port": free_port()}, "refused"),
    ):
        with pytest.raises(DatabaseError, match=f"PostgreSQL cannot be reached.*{expected}") as raised:
            postgres.rows("select 1", **fields)
        assert "marker" not in str(raised.value)
    longest = "가" * 21
    models = {f"models/{longest}.sql": TABLE + "select 1", f"models/{longest}a.sql": "select 1"}
    postgres.write(models | {"models/typo.sql": "select\n  '한글' as id,\n  nmae"}).run("run", code=1)
    output = postgres.run("run", code=1).output
    assert "longer than the database's limit of 63 bytes" in output
    assert 'models/typo.sql, line 3: column "nmae" does not exist' in output
    assert postgres.relations() == {longest: "table"}


def test_datediff_and_the_example_give_what_dbt_gives(postgres, dbt):
    moments = [
        "1999-12-31 23:59:59.9995",
        "2000-01-01",
        "2000-01-02 00:00:00.000001",
        "2024-02-29 13:30:30.5",
    ]
    parts = [
        "year",
        "quarter",
        "month",
        "week",
        "day",
        "hour",
        "minute",
        "second",
        "millisecond",
        "microsecond",
    ]
    times = f"(select unnest(array{moments}::timestamp[]) as t)"
    cells = ", ".join(f"{{{{ dbt.datediff('a.t', 'b.t', '{part}') }}}} as {part}s" for part in parts)
    postgres.copy_example().write({"models/differences.sql": f"select {cells} from {times} a, {times} b"})
    columns = """select table_name::text,
        array_agg((column_name, data_type)::text order by ordinal_position)
        from information_schema.columns where table_schema = '@' group by 1"""

    def outcome(**how):
        postgres.run("build", **how)
        shapes = dict(postgres.rows(columns))
        timeless = "to_jsonb(t) - array['dbt_scd_id', 'dbt_updated_at', 'dbt_valid_from']"
        rows = {name: postgres.rows(f"select {timeless} from @.{name} t order by 1") for name in shapes}
        postgres.drop_schemas()
        return postgres.statuses(), shapes, rows

    assert outcome() == outcome(command=dbt)


def test_rows_that_an_outside_foreign_key_needs_cannot_go(postgres):
    properties = """
        models:
          - name: a
            config: {contract: {enforced: true}}
            columns: [{name: id, data_type: int, constraints: [{type: primary_key}]}]
        """
    postgres.write({"models/a.sql": TABLE + "select 1 as id", "models/p.yml": properties}).run("run")
    postgres.rows('create table @."Theirs" (id int references @.a); insert into @."Theirs" values (1)')
    postgres.rows("""comment on constraint "Theirs_id_fkey" on @."Theirs" is 'Theirs'' own'""")
    postgres.run("run")
    said = postgres.write({"models/a.sql": TABLE + "select 2 as id"}).run("run", code=1).output
    assert '"Theirs", which this project does not build' in " ".join(said.split())
    keys = "select convalidated, obj_description(oid) from pg_constraint"
    keys += " where connamespace = '@'::regnamespace and contype = 'f'"
    assert (postgres.rows("select id from @.a"), postgres.rows(keys)) == ([(1,)], [(True, "Theirs' own")])


def test_delete_insert_does_not_cascade_into_an_outside_table(postgres):
    model = "{{ config(materialized='incremental', unique_key='id') }}select 1 as id, {{ var('n', 1) }} as n"
    postgres.write({"models/a.sql": model}).run("run")
    postgres.rows(
        "alter table @.a add primary key (id);"
        " create table @.notes (id int references @.a on delete cascade);"
        " insert into @.notes values (1)"
    )
    postgres.run("run", "--vars", "n: 2")
    assert postgres.rows("select n from @.a join @.notes using (id)") == [(2,)]
    assert postgres.rows("delete from @.a; select * from @.notes") == []


def test_with_autocommit_hooks_run_outside_a_transaction(postgres):
    hooks = "pre_hook='vacuum pg_am', post_hook='create index concurrently on {{ this }} (id)'"
    postgres.write({"models/a.sql": f"{{{{ config(materialized='table', {hooks}) }}}}select 1 as id"})
    assert "inside a transaction block" in postgres.run("run", code=1).output
    for _ in range(2):
        postgres.configure(autocommit=True).run("run")
        assert postgres.rows("select count(*) from pg_indexes where schemaname = '@'") == [(1,)]


def test_a_microbatch_with_a_key_keeps_rows_whose_time_is_outside_their_batch(postgres):
    model = """
        {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='sent',
                  unique_key='id', batch_size='day', begin='2024-01-01') }}
        select id, arrived - interval '1 day' as sent from {{ ref('events') }}
        """
    events = """
        {{ config(event_time='arrived') }}
        select id, timestamp '2024-01-01 12:00' + id * interval '1 day' as arrived
        from generate_series(0, 1) as id
        """
    postgres.write({"models/events.sql": events, "models/a.sql": model})
    for _ in ("first", "again"):
        postgres.run("run", "--event-time-start", "2024-01-01", "--event-time-end", "2024-01-03")
        assert postgres.rows("select id from @.a order by 1") == [(0,), (1,)]
