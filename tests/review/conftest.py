import shutil

import pytest

from tests.gitsupport import commit
from tests.support import PROFILES, PROJECT_FILE, Project

SHOP = {
    "dbt_project.yml": PROJECT_FILE
    + """
on-run-start:
  - create table if not exists main.raw_events as select 1 as order_id, 'view' as kind
vars: {least: 0}
""",
    "profiles.yml": PROFILES,
    ".gitignore": "target/\nlogs/\n*.duckdb\n.user.yml\ndbt_packages/\n",
    "seeds/raw_orders.csv": "id,customer_id,status,cents,channel,note\n1,7,paid,250,web,a\n",
    "macros/dollars.sql": "{% macro dollars(cents) %}{{ cents }} / 100.0{% endmacro %}",
    "models/stg_orders.sql": """
        select id as order_id, customer_id, status, channel, note, cast(cents as integer) as cents,
            {{ dollars('cents') }} as amount
        from {{ ref('raw_orders') }}
    """,
    "models/orders.sql": "select * from {{ ref('stg_orders') }}",
    "models/revenue.sql": """
        with unused as (select channel from {{ ref('stg_orders') }})
        select customer_id, sum(amount) as total, max(cents) as most
        from {{ ref('orders') }}
        where status = 'paid' and cents > {{ var('least') }}
        group by customer_id
    """,
    "models/top.sql": "select customer_id, total from {{ ref('revenue') }}",
    "models/events.sql": """
        {{ config(materialized='incremental') }}
        select order_id, kind, {{ dbt.dateadd('day', 1, "date '2025-01-01'") }} as due
        from {{ source('app', 'events') }}
        {% if is_incremental() %} where order_id > (select max(order_id) from {{ this }}) {% endif %}
    """,
    "models/raw_copy.sql": "select *, 1 as one from {{ source('app', 'events') }}",
    "models/ones.sql": "select kind from {{ ref('raw_copy') }} where one = 1",
    "models/shop.yml": """
        sources:
          - name: app
            schema: main
            tables: [{name: events, identifier: raw_events}]
        models:
          - name: stg_orders
            description: Orders.
            columns:
              - name: order_id
                description: The key.
                data_tests: [unique, not_null]
          - name: revenue
            config: {meta: {owner: Finance}}
        exposures:
          - name: board
            type: dashboard
            owner: {name: Leadership, email: leadership@example.com}
            depends_on: ["ref('top')"]
    """,
}


def edit(project, edits):
    """By file: a whole new text, None to delete it, or (old, new, ...) pairs to replace in it."""
    for name, change in edits.items():
        if isinstance(change, list):
            text = (project.root / name).read_text()
            for old, new in zip(change[::2], change[1::2], strict=True):
                assert old in text, (name, old)
                text = text.replace(old, new)
            change = text
        project.write({name: change})
    return project


@pytest.fixture(scope="session")
def committed_shop(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("review") / "shop").write(SHOP)
    commit(project.root)
    return project


@pytest.fixture
def shop(committed_shop, tmp_path):
    """A fresh clone, with nothing built."""
    return Project(shutil.copytree(committed_shop.root, tmp_path / "shop"))


@pytest.fixture(scope="session")
def site_base(committed_shop, tmp_path_factory):
    project = Project(shutil.copytree(committed_shop.root, tmp_path_factory.mktemp("site") / "shop"))
    project.run("docs", "generate")
    return project.root / "target/site"


@pytest.fixture(scope="session")
def dbt_base(committed_shop, tmp_path_factory, dbt):
    """dbt's artifacts from another database, with the incremental model in its incremental form."""
    project = Project(shutil.copytree(committed_shop.root, tmp_path_factory.mktemp("dbt") / "shop"))
    edit(project, {"profiles.yml": ["db.duckdb", "production.duckdb, schema: analytics"]})
    project.run("build", command=dbt)
    project.run("docs", "generate", command=dbt)
    return project.root / "target"
