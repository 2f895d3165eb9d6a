"""Run every command on projects of awkward shapes, at a usual size and at ten times it.

python -m benchmarks.growth [--shapes chain wide] [--only lineage]

A cell gives CPU seconds or bytes at the larger size, and how many times the smaller's that is.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Tool, commit_all
from benchmarks.shapes import USUAL_SIZES, edit_macro, write_shape

SITEGEN = Tool([sys.executable, "-m", "sitegen"])
TIMES = 10
BEFORE_THE_EDIT = (
    "parse",
    "ls --select +LAST",
    "compile",
    "build",
    "docs generate",
    "docs generate --no-build",
    "docs generate --offline",
    "lineage LAST.a",
    "lineage LAST",
    "lineage LAST --format json",
    "lineage LAST --format mermaid",
    "lineage --format openlineage",
    "impact m0.a",
    "docs check",
    "docs scaffold",
)
AFTER_THE_EDIT = ("docs diff --base HEAD", "docs diff --base HEAD --data", "docs generate --base HEAD")
_PRINT_A_REPORT = ("lineage", "impact", "docs diff", "docs scaffold")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="*", choices=USUAL_SIZES, default=list(USUAL_SIZES))
    parser.add_argument("--only", nargs="*", default=[""], help="how the commands to run begin")
    args = parser.parse_args()
    table: dict[str, dict[str, str]] = {}
    for shape in args.shapes:
        sizes = USUAL_SIZES[shape], USUAL_SIZES[shape] * TIMES
        small, large = (dict(_figures(shape, size, tuple(args.only))) for size in sizes)
        for name, figure in large.items():
            shown = f"{figure / 1000:,.0f} kB" if isinstance(figure, int) else f"{figure:.1f} s"
            growth = figure / (small[name] or 1)
            table.setdefault(name, {})[shape] = f"{shown}, {growth:.1f}x"
    print("| | " + " | ".join(f"{shape}, {USUAL_SIZES[shape] * TIMES:,}" for shape in args.shapes) + " |")
    print("|---" * (len(args.shapes) + 1) + "|")
    for name, cells in table.items():
        print(f"| {name} | {' | '.join(cells.values())} |")


def _figures(shape: str, size: int, only: tuple[str, ...]) -> Iterator[tuple[str, float]]:
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch)
        last = write_shape(project, shape, size)
        commit_all(project)
        for command in (*BEFORE_THE_EDIT, *AFTER_THE_EDIT):
            if command == AFTER_THE_EDIT[0]:
                edit_macro(project)
            if not command.startswith(only):
                continue
            cost = SITEGEN.run(project, *command.replace("LAST", last).split())
            print(f"{shape} {size}: {command}: {cost.cpu_seconds:.1f} s", file=sys.stderr)
            yield f"`{command}`", cost.cpu_seconds
            if command.startswith(_PRINT_A_REPORT):
                yield f"`{command}` prints", cost.printed_bytes
            elif command in ("docs generate", AFTER_THE_EDIT[-1]):
                files = [file for file in (project / "target/site").rglob("*") if file.is_file()]
                yield f"`{command}`: the site", sum(file.stat().st_size for file in files)
                pages = (file.stat().st_size for file in files if file.suffix == ".html")
                yield f"`{command}`: its largest page", max(pages)


if __name__ == "__main__":
    main()
