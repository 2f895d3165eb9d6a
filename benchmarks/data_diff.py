"""Time `docs diff --data` beside its two builds and a bare EXCEPT ALL in both directions.

python -m benchmarks.data_diff [--rows 10000000]
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import duckdb

from benchmarks.measure import Cost, Tool, commit_all
from benchmarks.report import Report, shown

SITEGEN, PYTHON = Tool([sys.executable, "-m", "sitegen"]), Tool([sys.executable, "-c"])
RAW = """
create table raw as
select range as id, cast(hash(range) % 100000 as integer) as customer,
    'shop ' || hash(range + 1) % 1000 as shop, date '2020-01-01' + cast(range % 2500 as integer) as day,
    cast(hash(range + 2) % 99999 as integer) as cents
from range(?)
"""
MODEL = """{{{{ config(materialized='table'{key}) }}}}
select id, customer, shop, day, cents / 7 as tax, {amount} as amount from main.raw
"""
BASE = "cents / 100"
EDITS = {
    "a refactor": "(cents + cents) / 200",
    "1% of rows changed": "(cents + cast(id % 100 = 0 as integer)) / 100",
    "every row changed": "(cents + 1) / 100",
    "float noise": "cents * 0.1::double * 0.1::double",
    "noise and 1% changed": "(cents + cast(id % 100 = 0 as integer)) * 0.1::double * 0.1::double",
}
EXCEPT_ALL = """
import duckdb
database = duckdb.connect()
database.execute("attach 'base.duckdb' as a (read_only); attach 'head.duckdb' as b (read_only)")
for first, second in ("ab", "ba"):
    database.execute(f"select count(*) from (from {first}.orders except all from {second}.orders)").fetchall()
"""
PROFILES = """
shop:
  target: dev
  outputs: {dev: {type: duckdb, path: dev.duckdb}, base: {type: duckdb, path: base.duckdb},
    head: {type: duckdb, path: head.duckdb}}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--cpu", action="store_true", help="compare CPU time, as on a busy machine")
    parser.add_argument("--only", nargs="*", choices=EDITS, default=list(EDITS))
    args, report = parser.parse_args(), Report()
    report.section(f"`docs diff --data` on {args.rows:,} rows")
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch)
        _write_project(project, args.rows)
        for key in (", unique_key='id'", ""):
            base_build = _build(project, "base", key, BASE)
            commit_all(project)
            for name in args.only:
                builds = base_build + _build(project, "head", key, EDITS[name])
                bare = PYTHON.run(project, EXCEPT_ALL)
                ours = SITEGEN.run(project, "docs", "diff", "--base", "HEAD", "--data")
                if args.cpu:
                    builds, bare, ours = (Cost(c.cpu_seconds, 0, c.megabytes) for c in (builds, bare, ours))
                ratio = (ours.seconds - builds.seconds) / bare.seconds
                report.row(
                    f"{name.capitalize()}, {'by key' if key else 'no key'}",
                    ours,
                    f"two builds, {shown(builds)}; EXCEPT ALL, {shown(bare)}",
                    f"the builds + {ratio:.2f}x",
                    "at most 1.5x",
                    ratio <= 1.5,
                )
    print(f"\n{len(report.missed)} targets missed.")


def _write_project(project: Path, rows: int) -> None:
    (project / "models").mkdir()
    (project / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
    (project / "profiles.yml").write_text(PROFILES)
    with duckdb.connect(project / "dev.duckdb") as database:
        database.execute(RAW, [rows])


def _build(project: Path, target: str, key: str, amount: str) -> Cost:
    (project / "models/orders.sql").write_text(MODEL.format(key=key, amount=amount))
    shutil.copyfile(project / "dev.duckdb", project / f"{target}.duckdb")
    return SITEGEN.run(project, "run", "--target", target)


if __name__ == "__main__":
    main()
