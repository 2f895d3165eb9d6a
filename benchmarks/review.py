"""Time `docs diff` against a git base: beside an older release, and as a chain of models grows.

python -m benchmarks.review --old path/to/older/sitegen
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
from benchmarks.report import Report

SITEGEN = Tool([sys.executable, "-m", "sitegen"])
DIFF = ("docs", "diff", "--base", "HEAD")
CHAINS = (500, 2000)
STEP = "{{% macro step() %}}{}{{% endmacro %}}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--old", type=Path, required=True, help="the older release's command")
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
            short, long = (_chain(Path(scratch, f"chain{n}"), n, args.runs, timed) for n in CHAINS)
            for name, small, big in zip(("First run", "Again"), short, long, strict=True):
                report.within(f"{name}, {CHAINS[1]:,} models", big, f"{CHAINS[0]} models", small, 5)
    print(f"\n{len(report.missed)} targets missed.")


def _edits(
    scratch: Path, args: argparse.Namespace, timed: Callable[[Tool, Path], Cost], report: Report
) -> None:
    """Each release has its own copy, and so its own caches."""
    ours, theirs = scratch / "ours", scratch / "theirs"
    make(ours, args.models, args.seed, rows=1)
    commit_all(ours)
    shutil.copytree(ours, theirs)
    sides = [(SITEGEN, ours), (Tool([args.old.absolute()]), theirs)]
    for tool, project in sides:
        tool.run(project, "docs", "generate", "--no-build")
    for name, path, edit in _some_edits(ours, random.Random(args.seed)):
        before = (ours / path).read_text()
        for _, project in sides:
            (project / path).write_text(edit(before))
        first, *again = ([timed(*side) for side in sides] for _ in range(args.runs + 1))
        report.faster(f"{name}, first run", first[0], "older", first[1])
        new, old = map(_median, zip(*again, strict=True))
        report.faster(f"{name}, warm", new, "older", old, 3)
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


def _chain(project: Path, length: int, runs: int, timed: Callable[[Tool, Path], Cost]) -> tuple[Cost, Cost]:
    files = {
        f"models/m{n}.sql": f"select id, a + {{{{ step() }}}} as a from {{{{ ref('m{n - 1}') }}}}"
        for n in range(1, length)
    }
    files |= {"models/m0.sql": "select 1 as id, 2 as a", "dbt_project.yml": "name: chain"}
    for name, text in (files | {"macros/step.sql": STEP.format(1)}).items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    commit_all(project)
    SITEGEN.run(project, "parse")
    (project / "macros/step.sql").write_text(STEP.format(2))
    return timed(SITEGEN, project), _median([timed(SITEGEN, project) for _ in range(runs)])


def _median(costs: list[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]


if __name__ == "__main__":
    main()
