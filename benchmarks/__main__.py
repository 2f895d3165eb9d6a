"""Time sitegen beside its peers, on generated projects and on real ones. See docs/performance.md."""

import argparse
import os
import platform
import random
import tempfile
from importlib.metadata import version
from pathlib import Path

from benchmarks import peers
from benchmarks.report import Report
from benchmarks.scenarios import Bench

PARTS = ("small", "20", "rows", "copy", "history", "1000", "dbt-1", "10000")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "real", nargs="*", metavar="ROOT[:FOLDER]", help="a real project, with packages and profile"
    )
    parser.add_argument(
        "--large",
        type=Path,
        action="append",
        default=[],
        help="a real project to time beside the last release",
    )
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS, help="the generated parts to run")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="by default a fresh one")
    parser.add_argument("--rounds", type=int, default=3, help="the median of this many runs is shown")
    args = parser.parse_args()
    libraries = ", ".join(f"{name} {version(name)}" for name in ("sitegen", "duckdb", "sqlglot"))
    print(f"{libraries}, Python {platform.python_version()}, {os.cpu_count()} cores, seed {args.seed}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(peers.install(), Report(), Path(scratch), args.seed, args.rounds)
        if "small" in args.only:
            bench.small_things()
        if "20" in args.only:
            bench.whole_job(20)
        if "rows" in args.only:
            bench.many_rows()
        if "copy" in args.only:
            bench.trial_copy()
        if "history" in args.only:
            bench.long_history()
        if {"1000", "10000"} & set(args.only):
            own_share = bench.thousand(with_dbt_1="dbt-1" in args.only)
            if "10000" in args.only:
                bench.ten_thousand(own_share)
        if args.real:
            bench.report.section(
                "`docs generate` on real projects, beside `dbt build` and `dbt docs generate`"
            )
        for project in args.real:
            bench.real(project)
        if args.large:
            bench.report.section("Large real projects, beside the last release")
        for folder in args.large:
            bench.real_beside_earlier(folder)
    print(f"\n{len(bench.report.missed)} targets missed.")


if __name__ == "__main__":
    main()
