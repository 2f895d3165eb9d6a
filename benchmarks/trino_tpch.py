"""Time a TPC-H project of 100 models on a real Trino, under sitegen and under dbt-trino.

    python -m benchmarks.trino_tpch [--dbt .venv-dbt/bin/dbt] [--threads 4] [--large sf1]

It starts a coordinator and two workers, and warms them with a run that is not counted. Each tool then builds
and documents a schema of its own. "Server" is the time in which at least one of its statements was running.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter
from datetime import datetime
from itertools import product
from pathlib import Path

from benchmarks.measure import Cost, Tool
from tests.support import REPOSITORY
from tests.warehouses import targets, trino_cluster
from tests.warehouses.targets import WarehouseProject

STAGED = {
    "region": "r_regionkey as region_id, r_name as region",
    "nation": "n_nationkey as nation_id, n_regionkey as region_id, n_name as nation",
    "customer": "c_custkey as customer_id, c_nationkey as nation_id, c_mktsegment as segment",
    "part": "p_partkey as part_id, p_brand as brand, p_container as container",
    "orders": "o_orderkey as order_id, o_custkey as customer_id, o_orderdate as day, "
    "o_orderpriority as priority",
    "lineitem": "l_orderkey as order_id, l_linenumber as line, l_partkey as part_id, l_shipmode as mode, "
    "l_returnflag as returned, l_quantity as quantity, l_extendedprice * (1 - l_discount) as revenue",
}
SALES = """{{ config(materialized='table') }}
select order_id, line, day, priority, mode, returned, quantity, revenue,
brand, container, segment, nation, region
from {{ ref('stg_lineitem') }} join {{ ref('stg_orders') }} using (order_id)
join {{ ref('stg_part') }} using (part_id) join {{ ref('stg_customer') }} using (customer_id)
join {{ ref('stg_nation') }} using (nation_id) join {{ ref('stg_region') }} using (region_id)"""
ORDERS = """{{ config(materialized='incremental', incremental_strategy='merge', unique_key='order_id') }}
select order_id, max(day) as day, sum(revenue) as revenue from {{ ref('sales') }}
{% if is_incremental() %} where day >= date '1998-01-01' {% endif %} group by order_id"""
DIMENSIONS = ("priority", "mode", "returned", "brand", "container", "segment", "nation", "region")
PERIODS = ("year", "quarter", "month", "week", "day", "year_of_week")
REPORTS = 46  # each is a table and a view of it


def project_files() -> dict[str, str]:
    source = {"name": "tpch", "database": "tpch", "schema": "{{ var('scale', 'tiny') }}"}
    files = {"models/sales.sql": SALES, "models/order_totals.sql": ORDERS}
    for name, columns in STAGED.items():
        files[f"models/stg_{name}.sql"] = f"select {columns} from {{{{ source('tpch', '{name}') }}}}"
    tested = []
    for dimension, period in list(product(DIMENSIONS, PERIODS))[:REPORTS]:
        name = f"{dimension}_by_{period}"
        files[f"models/{name}.sql"] = (
            f"{{{{ config(materialized='table') }}}}select {dimension}, {period}(day) as period, "
            "sum(quantity) as quantity, sum(revenue) as revenue from {{ ref('sales') }} group by 1, 2"
        )
        files[f"models/{name}_ranked.sql"] = (
            "select *, rank() over (partition by period order by revenue desc) as place "
            f"from {{{{ ref('{name}') }}}}"
        )
        columns = [{"name": each, "data_tests": ["not_null"]} for each in (dimension, "revenue")]
        tested.append({"name": name, "columns": columns})
    sources = [source | {"tables": [{"name": name} for name in STAGED]}]
    return files | {"models/properties.yml": json.dumps({"sources": sources, "models": tested})}


def busy_seconds(queries: list[dict]) -> float:
    total = reached = 0.0
    for stats in sorted((query["queryStats"] for query in queries), key=lambda each: each["createTime"]):
        start, end = (datetime.fromisoformat(stats[key]).timestamp() for key in ("createTime", "endTime"))
        total, reached = total + max(0, end - max(start, reached)), max(reached, end)
    return total


class Bench:
    def __init__(self, cluster: trino_cluster.Cluster, folder: Path, threads: int) -> None:
        self.cluster, self.folder, self.threads = cluster, folder, threads

    def project(self, name: str) -> WarehouseProject:
        project = WarehouseProject(self.folder / name, targets.trino_target(self.cluster.port))
        return project.configure(threads=self.threads).write(project_files())

    def time(self, name: str, tool: Tool, *commands: tuple[str, ...]) -> tuple[float, dict[str, str]]:
        project, cost, statuses = self.project(name), Cost(), {}
        earlier = {query["queryId"] for query in self.cluster.queries()}
        for command in commands:
            cost += tool.run(project.root, *command)
            results = project.artifact("run_results.json")["results"]
            statuses = statuses or {each["unique_id"]: each["status"] for each in results}
        queries = [query for query in self.cluster.queries() if query["queryId"] not in earlier]
        server = busy_seconds(queries)
        print(
            f"{name}: {cost.seconds:.1f} s, {cost.seconds / server:.2f}x the server's {server:.1f} s for "
            f"{len(queries)} statements; client CPU {cost.cpu_seconds:.1f} s, {cost.megabytes:.0f} MB; "
            f"load {os.getloadavg()[0]:.1f}",
            flush=True,
        )
        return cost.seconds, statuses

    def scale(self, tool: Tool, scale: str) -> None:
        """Load the sales twice, so that the second run swaps and merges."""
        project = self.project(scale)
        command = ("build", "--select", "+order_totals", "--vars", f"scale: {scale}")
        cost = tool.run(project.root, *command) + tool.run(project.root, *command)
        last = self.cluster.queries(project.schema, "create table", '"sales__dbt_tmp')[-1]
        by_node = dict(sorted(self.cluster.rows_by_node(last).items()))
        rows = project.rows("select count(*) from @.sales")[0][0]
        print(
            f"{scale}: {rows:,} rows, sitegen's peak {cost.megabytes:.0f} MB, rows processed {by_node}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--dbt", default=os.environ.get("SITEGEN_TEST_DBT") or REPOSITORY / ".venv-dbt/bin/dbt"
    )
    parser.add_argument("--threads", type=int, default=4)
    parser.add_argument("--large", default="sf1", help="the TPC-H scale to compare memory at")
    given = parser.parse_args()
    sitegen, dbt = Tool([sys.executable, "-m", "sitegen"]), Tool([Path(given.dbt).absolute()])
    with tempfile.TemporaryDirectory() as folder, trino_cluster.running(Path(folder)) as cluster:
        bench = Bench(cluster, Path(folder), given.threads)
        bench.time("warming up", sitegen, ("build",))
        ours, our_statuses = bench.time("sitegen", sitegen, ("docs", "generate", "--build"))
        theirs, statuses = bench.time("dbt", dbt, ("build",), ("docs", "generate"))
        if our_statuses != statuses:
            sys.exit(f"The statuses differ: {sorted(our_statuses.items() ^ statuses.items())[:10]}")
        print(f"Both gave {dict(Counter(statuses.values()))}; sitegen is {theirs / ours:.1f}x as fast")
        for scale in ("tiny", given.large):
            bench.scale(sitegen, scale)


if __name__ == "__main__":
    main()
