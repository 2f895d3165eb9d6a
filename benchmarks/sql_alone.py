"""The floor: a project's compiled models and tests, sent straight to DuckDB from four threads.

python sql_alone.py MANIFEST DATABASE
"""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from graphlib import TopologicalSorter
from pathlib import Path
from queue import SimpleQueue

import duckdb


def main(manifest: Path, path: str) -> None:
    nodes = json.loads(manifest.read_bytes())["nodes"]
    order = TopologicalSorter({key: node["depends_on"]["nodes"] for key, node in nodes.items()})
    order.prepare()
    finished, own = SimpleQueue(), threading.local()

    def run(key: str) -> str:
        if node := nodes.get(key):
            own.cursor = getattr(own, "cursor", None) or database.cursor()
            create = f"create or replace {node['config']['materialized']} {node['relation_name']} as"
            head = "select count(*) from" if node["resource_type"] == "test" else create
            own.cursor.execute(f"{head} (\n{node['compiled_code']}\n)").fetchall()
        return key

    with duckdb.connect(path) as database, ThreadPoolExecutor(4) as pool:
        while order.is_active():
            for key in order.get_ready():
                pool.submit(run, key).add_done_callback(finished.put)
            order.done(finished.get().result())


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
