"""Rebuilding a DuckDB model that other tables have foreign keys to."""

import duckdb
import pytest

from tests.support import PROJECT_FILE

HAS_TRIGGERS = not duckdb.__version__.startswith("1.")
KEYED = """
    - name: {name}
      config: {{materialized: table, contract: {{enforced: true}}}}
      columns: [{{name: id, data_type: int, constraints: [{{type: primary_key}}]}}]"""
TWO_ROWS = "select unnest([1, 2]) as id"
# In a hook, because DuckDB forgets the owner when the database is closed.
OWN_A_SEQUENCE = "on-run-start: alter sequence numbers owned by notes"

OUTSIDE_TABLES = {
    "indexes and comments": """
        create table notes (n int primary key, customer int references customers (id), body text);
        comment on table notes is 'it''s mine';
        comment on column notes.body is '';
        create unique index notes_body on notes (body, (n + 1));
        comment on index notes_body is 'one each';
        insert into notes values (3, 1, 'c'), (1, null, 'a'), (2, 2, 'b');
        create table replies (note int references notes (n), customer int references customers (id));
        create index replies_note on replies (note);
        insert into replies values (3, 2)""",
    "every kind of column and constraint": """
        create sequence numbers;
        create type mood as enum ('a,b', 'c)');
        create table notes (
            n int default nextval('numbers') constraint first primary key,
            twice int generated always as (n * 2),
            customer int not null references customers (id),
            body text collate nocase default ', FOREIGN KEY (customer) REFERENCES customers(id)',
            label text default 'generated always' unique,
            feeling mood, tags text[] default ['a', 'b'], place struct(x int, "y z" decimal(9, 2)),
            rowid int,
            constraint positive check (n > 0), unique (n, customer));
        insert into notes (customer, label, feeling, rowid) values (2, 'x', 'c)', 9), (1, 'y', null, 8)""",
    "odd names": """
        create table "It's (my), ""Notes\""" (
            "a, b" int, "é" int references customers (id), primary key ("a, b", "é"));
        create index "an index" on "It's (my), ""Notes\""" ("é");
        insert into "It's (my), ""Notes\""" values (5, 1);
        create table "select" (child int, parent int,
            foreign key (child, parent) references "it's (MY), ""notes\""" ("a, b", "é"));
        insert into "select" values (5, 1), (7, null)""",
    "a key to the table itself": """
        create table staff (
            n int primary key, boss int references staff (n), customer int references customers (id));
        insert into staff values (9, null, 1), (4, null, 2);
        insert into staff values (7, 9, 1), (8, 4, 1);
        insert into staff values (1, 7, 2);
        insert into staff values (2, 1, 2), (3, 9, null)""",
    "a key to another outside table": """
        create table kinds (kind text primary key);
        comment on table kinds is 'kept';
        create index by_kind on kinds (kind);
        insert into kinds values ('a');
        create table notes (kind text references kinds (kind), customer int references customers (id));
        insert into notes values ('a', 1)""",
    "rows in several row groups": """
        create table notes (n bigint, customer int references customers (id));
        insert into notes select hash(range) % 1000, 1 from range(300000)""",
    # There are over 10^16 paths through these, so walking each would never end.
    "a ladder of tables": "create table t0 (id int primary key references customers (id));"
    "create table t1 (id int primary key references t0 (id));"
    + "".join(
        f"create table t{n} (id int primary key references t{n - 1} (id), b int references t{n - 2} (id));"
        for n in range(2, 80)
    ),
    "triggers": """
        create table audit (n int);
        create table notes (customer int references customers (id));
        create table replies (customer int references customers (id));
        create trigger "on insert" after insert on notes for each statement insert into audit values (1);
        create trigger answer after insert on notes for each statement insert into replies values (2);
        insert into notes values (1)""",
}


@pytest.fixture
def shop(project):
    project.write(
        {"models/customers.sql": TWO_ROWS, "models/s.yml": "models:" + KEYED.format(name="customers")}
    )
    project.run("run")
    return project


def everything(project, database="db.duckdb"):
    """All that can be seen of the database, apart from the model's rows."""
    queries = [
        "select table_name, comment, index_count from duckdb_tables()",
        "select * exclude (database_oid, schema_oid, table_oid) from duckdb_columns() where not internal",
        "select table_name, constraint_type, constraint_text, referenced_table from duckdb_constraints()",
        "select sql, comment from duckdb_indexes()",
        "select sql from duckdb_sequences()",
        *["select sql from duckdb_triggers()"] * HAS_TRIGGERS,
    ]
    with duckdb.connect(project.root / database) as connection:
        found = [sorted(connection.sql(query).fetchall(), key=repr) for query in queries]
        tables = connection.sql("select schema_name, table_name from duckdb_tables() order by all").fetchall()
        names = [".".join('"' + part.replace('"', '""') + '"' for part in table) for table in tables]
        return found + [
            connection.sql(f"from {name}").fetchall() for name in names if "customers" not in name
        ]


@pytest.mark.parametrize("title", OUTSIDE_TABLES)
def test_outside_tables_stay_whole(shop, title):
    if title == "triggers" and not HAS_TRIGGERS:
        pytest.skip("DuckDB 1 has no triggers")
    shop.rows(OUTSIDE_TABLES[title])
    before = everything(shop)
    shop.write({"models/customers.sql": "select unnest([1, 2, 3]) as id"}).run("run")
    assert everything(shop) == before
    assert shop.rows("select count(*) from customers") == [(3,)]


def test_restored_tables_still_behave_as_they_did(shop):
    shop.rows(OUTSIDE_TABLES["every kind of column and constraint"])
    shop.run("run")
    shop.rows("insert into notes (customer, body) values (1, 'Abc')")
    assert shop.rows("select n, twice from notes where body = 'aBC'") == [(3, 6)]
    for refused in ("insert into notes (customer, label) values (7, 'z')", "delete from customers"):
        with pytest.raises(duckdb.ConstraintException, match="foreign key"):
            shop.rows(refused)


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"models/customers.sql": "select 1 as id"}, "1 row of it would have no match in customers"),
        ({"models/s.yml": "models: [{name: customers, config: {materialized: table}}]"}, "primary key"),
        ({"dbt_project.yml": PROJECT_FILE + OWN_A_SEQUENCE}, "the sequence numbers"),
    ],
)
def test_a_rebuild_that_would_harm_an_outside_table_fails_and_names_it(shop, files, reason):
    shop.rows("create table notes (customer int references customers (id)); insert into notes values (2)")
    shop.rows("create sequence numbers")
    before = everything(shop)
    output = shop.write(files).run("run", code=1).output
    assert '"main"."notes"' in output
    assert reason in output
    assert everything(shop) == before
    assert shop.rows("from customers") == [(1,), (2,)]


def test_the_projects_own_table_keeps_its_indexes_and_comments_even_without_its_key(shop):
    orders = """
    - name: orders
      description: Each sale.
      config:
        materialized: table
        contract: {enforced: true}
        persist_docs: {relation: true}
        indexes: [{columns: [id]}]
      columns:
        - name: id
          data_type: int
          constraints: [{type: foreign_key, to: "ref('customers')", to_columns: [id]}]"""
    shop.write(
        {
            "models/orders.sql": "from {{ ref('customers') }}",
            "models/s.yml": "models:" + KEYED.format(name="customers") + orders,
        }
    ).run("run")
    shop.write({"models/customers.sql": "select 5 as id"}).run("run", "--select", "customers")
    assert shop.rows("from orders") == [(1,), (2,)]
    described = "select comment, index_count from duckdb_tables() where table_name = 'orders'"
    assert shop.rows(described) == [("Each sale.", 1)]
    shop.run("run")
    assert shop.rows("from orders") == [(5,)]


def test_models_that_share_a_dependent_build_on_several_threads_in_an_attached_database(project):
    names = [f"customers{n}" for n in range(6)]
    project.write(
        {
            "profiles.yml": """
                shop:
                  target: dev
                  outputs:
                    dev: {type: duckdb, path: db.duckdb, threads: 4, attach: [{path: other.duckdb}],
                          settings: {preserve_insertion_order: false}}""",
            # The hook keeps each model's transaction open after its table has been replaced.
            "dbt_project.yml": PROJECT_FILE + "models: {+post-hook: select sum(range) from range(10000000)}",
            "models/s.yml": "models:" + "".join(KEYED.format(name=name) for name in names),
            **{
                f"models/{name}.sql": "{{ config(database='other', schema='a b') }}" + TWO_ROWS
                for name in names
            },
        }
    ).run("run")
    keys = ", ".join(f"{name} int references {name} (id)" for name in names)
    project.rows(
        f"""use "main_a b"; create table facts (n bigint, {keys}); create index by_n on facts (n);
        insert into facts (n) select hash(range) % 1000 from range(130000)""",
        "other.duckdb",
    )
    before = everything(project, "other.duckdb")
    project.run("run")
    assert everything(project, "other.duckdb") == before
