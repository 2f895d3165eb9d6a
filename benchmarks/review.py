"""Time `docs diff` against a git base: beside the last release, and as a chain of models grows.

python -m benchmarks.review
"""

import argparse
import random
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.make_project import make
from benchmarks.measure import Cost, Tool, commit_all
from benchmarks.peers import EARLIER_RELEASE, earlier_release
from benchmarks.report import Report, shown
from benchmarks.shapes import edit_macro, write_shape

SITEGEN = Tool([sys.executable, "-m", "sitegen"])
DIFF = ("docs", "diff", "--base", "HEAD")
CHAINS = (500, 2000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cpu", action="store_true", help="compare CPU time, as on a busy machine")
    parser.add_argument("--only", choices=("edits", "chains"))
    args, report = parser.parse_args(), Report()

    def timed(tool: Tool, project: Path) -> Cost:
        cost = tool.run(project, *DIFF)
        return Cost(cost.cpu_seconds, cost.cpu_seconds, cost.megabytes) if args.cpu else cost

    with tempfile.TemporaryDirectory() as scratch:
        if args.only != "chains":
            report.section(f"`docs diff` at {args.models:,} models, seed {args.seed}, after `docs generate`")
            _edits(Path(scratch), args, timed, report)
        if args.only != "edits":
            report.section("`docs diff` after a macro edit that changes every model of a chain")
            _chains(Path(scratch), args.runs, timed, report)
    print(f"\n{len(report.missed)} targets missed.")


def _edits(
    scratch: Path, args: argparse.Namespace, timed: Callable[[Tool, Path], Cost], report: Report
) -> None:
    """Each release has its own copy, and so its own caches."""
    ours, theirs = scratch / "ours", scratch / "theirs"
    make(ours, args.models, args.seed, rows=1)
    commit_all(ours)
    shutil.copytree(ours, theirs)
    sides = [(SITEGEN, ours), (earlier_release(), theirs)]
    for tool, project in sides:
        tool.run(project, "docs", "generate", "--no-build")
    for name, path, edit in _some_edits(ours, random.Random(args.seed)):
        before = (ours / path).read_text()
        for _, project in sides:
            (project / path).write_text(edit(before))
        first, *again = ([timed(*side) for side in sides] for _ in range(args.runs + 1))
        report.faster(f"{name}, first run", first[0], EARLIER_RELEASE, first[1])
        new, old = map(_median, zip(*again, strict=True))
        report.faster(f"{name}, warm", new, EARLIER_RELEASE, old, 3)
        for _, project in sides:
            (project / path).write_text(before)


def _some_edits(project: Path, rng: random.Random) -> Iterator[tuple[str, Path, Callable[[str], str]]]:
    def any_file(pattern: str, holding: str) -> Path:
        files = sorted(file for file in project.glob(pattern) if holding in file.read_text())
        return rng.choice(files).relative_to(project)

    yield "Nothing changed", Path("dbt_project.yml"), str
    described = any_file("models/marts/**/*.yml", "description: ")
    yield "A description", described, lambda text: text.replace("description: ", "description: Now ", 1)
    for layer in ("marts", "staging"):
        model = any_file(f"models/{layer}/**/*.sql", " as event_at")
        yield (
            f"A formula in {layer}",
            model,
            lambda text: text.replace(" as event_at", " + interval 1 day as event_at", 1),
        )


def _chains(scratch: Path, runs: int, timed: Callable[[Tool, Path], Cost], report: Report) -> None:
    def first_and_again(tool: Tool, name: str, length: int, runs: int) -> list[Cost]:
        project = scratch / f"{name}{length}"
        write_shape(project, "chain", length)
        commit_all(project)
        tool.run(project, "parse")
        edit_macro(project)
        return [timed(tool, project) for _ in range(runs + 1)]

    (short, *short_again), (long, *long_again) = (first_and_again(SITEGEN, "ours", n, runs) for n in CHAINS)
    work, other = f"{CHAINS[1]:,} models", f"{CHAINS[0]} models"
    report.within(f"First run, {work}", long, other, short, 5)
    report.within(f"Again, {work}", _median(long_again), other, _median(short_again), 5)
    [old_short], [old_long] = (first_and_again(earlier_release(), "theirs", n, 0) for n in CHAINS)
    growth = f"{old_long.seconds / old_short.seconds:.2f}x the time"
    report.row(f"First run, {work}", long, f"{EARLIER_RELEASE}, {shown(old_long)}: {growth} of {other}")


def _median(costs: list[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]


if __name__ == "__main__":
    main()
