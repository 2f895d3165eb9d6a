"""Time `build` on a real PostgreSQL, under sitegen and under dbt.

    python -m benchmarks.postgres PROJECT [--dbt .venv-dbt/bin/dbt] [--threads 4]

PROJECT is copied, without its QUALIFY lines. Each tool gets a fresh database on a temporary server with
durable commits, and builds twice: the second build replaces what the first made.
"""

import argparse
import json
import os
import re
import resource
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import duckdb
import psycopg
import yaml

from tests.support import REPOSITORY, Project
from tests.warehouses import servers, targets

BUILDS = ("first build", "second build")


def connect(port: int, database: str) -> psycopg.Connection:
    return psycopg.connect(
        host=servers.HOST,
        port=port,
        user="admin",
        password=servers.PASSWORD,
        dbname=database,
        autocommit=True,
    )


def fresh_database(port: int, source: Path) -> None:
    """With the raw tables that the project keeps in a DuckDB file."""
    with connect(port, "postgres") as server:
        server.execute("drop database if exists bench")
        server.execute("create database bench")
    with connect(port, "bench") as bench:
        bench.execute("create domain double as float8")  # so that a project written for DuckDB runs as it is
    for path in source.glob("*.duckdb"):
        with duckdb.connect(path, read_only=True) as raw, connect(port, "bench") as bench:
            for schema, name in raw.sql("select schema_name, table_name from duckdb_tables()").fetchall():
                copy_table(raw.table(f"{schema}.{name}"), bench, schema, name)


def copy_table(rows: duckdb.DuckDBPyRelation, bench: psycopg.Connection, schema: str, name: str) -> None:
    types = (str(each).replace("VARCHAR", "text") for each in rows.types)
    columns = ", ".join(f'"{column}" {kind}' for column, kind in zip(rows.columns, types, strict=True))
    bench.execute(f"create schema if not exists {schema}; create table {schema}.{name} ({columns})")
    with bench.cursor().copy(f"copy {schema}.{name} from stdin") as stream:
        for row in rows.fetchall():
            stream.write_row(row)
    bench.execute(f"analyze {schema}.{name}")


def prepare(source: Path, folder: Path, port: int, threads: int) -> Project:
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("target", "logs", ".sitegen", "*.duckdb"))
    for model in folder.glob("models/**/*.sql"):  # PostgreSQL has no QUALIFY
        model.write_text(re.sub(r"(?m)^ *qualify .*\n", "", model.read_text()))
    target = targets.postgres_target(port) | {"dbname": "bench", "schema": "main", "threads": threads}
    name = yaml.safe_load((folder / "dbt_project.yml").read_bytes())["profile"]
    return Project(folder).write(
        {"profiles.yml": json.dumps({name: {"target": "a", "outputs": {"a": target}}})}
    )


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_builds(name: str, project: Project, command: tuple[str, ...]) -> tuple[list[float], dict[str, str]]:
    """The seconds of each build, and the last one's statuses."""
    seconds = []
    for build in BUILDS:
        load, cpu, start = os.getloadavg()[0], children_cpu(), time.perf_counter()
        project.run("build", code=None, command=command)
        seconds.append(time.perf_counter() - start)
        cpu = children_cpu() - cpu
        print(f"{name}, {build}: {seconds[-1]:.1f} s (client CPU {cpu:.1f} s, load before {load:.1f})")
    return seconds, {
        each["unique_id"]: each["status"] for each in project.artifact("run_results.json")["results"]
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument(
        "--dbt", default=os.environ.get("SITEGEN_TEST_DBT") or REPOSITORY / ".venv-dbt/bin/dbt"
    )
    parser.add_argument("--threads", type=int, default=4)
    given = parser.parse_args()
    commands = {"sitegen": (sys.executable, "-m", "sitegen"), "dbt": (str(Path(given.dbt).absolute()),)}
    seconds, statuses = {}, {}
    with servers.postgres(durable=True) as port, tempfile.TemporaryDirectory() as folder:
        for name, command in commands.items():
            fresh_database(port, given.project)
            project = prepare(given.project, Path(folder, name), port, given.threads)
            seconds[name], statuses[name] = time_builds(name, project, command)
    if statuses["sitegen"] != statuses["dbt"]:
        sys.exit(f"The statuses differ: {sorted(statuses['sitegen'].items() ^ statuses['dbt'].items())[:10]}")
    print(f"Both gave the same statuses: {dict(Counter(statuses['dbt'].values()))}")
    for build, ours, theirs in zip(BUILDS, seconds["sitegen"], seconds["dbt"], strict=True):
        print(f"{build}: sitegen is {theirs / ours:.1f}x as fast")


if __name__ == "__main__":
    main()
