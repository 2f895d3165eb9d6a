"""What is timed. Every cold run gets a fresh copy of its project, and is checked for having done it all."""

import gzip
import json
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import duckdb

from benchmarks.measure import Cost, Tool
from benchmarks.past import lengthen
from benchmarks.peers import EARLIER_RELEASE, Peers
from benchmarks.report import Report, shown
from sitegen.manifest.history.records import HISTORY_FILE, decode_history

HERE = Path(__file__).parent
SITEGEN = Tool([Path(sys.executable).with_name("sitegen")])
PYTHON = Tool([sys.executable])
EARLIER = f"sitegen {EARLIER_RELEASE}"
DBT_1 = "dbt 1.12"
_PAUSES = (2, 1, 1.5, 3, 4, 6, 9)  # seconds before each edit under --watch
_SHOWS = "mark => document.readyState != 'loading' && document.body.textContent.includes(mark)"


def require(condition: object, what: str) -> None:
    if not condition:
        raise SystemExit(f"The comparison is void: {what}.")


def results(project: Path) -> Counter[tuple[str, str]]:
    """How many nodes of each kind ended in each way. dbt 2 calls a passing test a success."""
    entries = json.loads((project / "target/run_results.json").read_bytes())["results"]
    endings = ((entry["unique_id"].partition(".")[0], entry["status"].lower()) for entry in entries)
    return Counter((kind, "success" if status == "pass" else status) for kind, status in endings)


class OwnShare(NamedTuple):
    """Two ways to take DuckDB's part out of the cold time."""

    less_duckdb: Cost
    without_build: Cost


def _median(costs: Sequence[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]


def _edited_file(project: Path) -> Path:
    return min(project.glob("models/marts/*/*.yml"))


def _edited_page(project: Path) -> str:
    return f"models/{_edited_file(project).stem}.html"


def _edit_a_description(project: Path) -> str:
    file, mark = _edited_file(project), f"edit{time.time_ns()}"
    file.write_text(file.read_text().replace("One row per", f"One row per {mark}", 1))
    return mark


def _after_an_edit(tool: Tool, project: Path) -> Cost:
    mark = _edit_a_description(project)
    cost = tool.run(project, "docs", "generate", "--no-build")
    page = project / "target/site" / _edited_page(project)
    require(mark in page.read_text(), "the edit did not reach its page")
    return cost


@dataclass
class Bench:
    peers: Peers
    report: Report
    scratch: Path
    seed: int
    rounds: int

    def median(self, measure: Callable[[], Cost], rounds: int | None = None) -> Cost:
        return _median([measure() for _ in range(rounds or self.rounds)])

    def medians(self, *measures: Callable[[], Cost]) -> list[Cost]:
        """Taken in turns, so that a slow spell of the machine falls on all alike."""
        turns = [[measure() for measure in measures] for _ in range(self.rounds)]
        return [_median(costs) for costs in zip(*turns, strict=True)]

    def fresh(self, source: Path, name: str) -> Path:
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        left_behind = shutil.ignore_patterns("target", "logs", ".sitegen", ".git")
        shutil.copytree(source, self.scratch / name, symlinks=True, ignore=left_behind)
        os.sync()  # or the tool would be charged for writing the copy out
        return self.scratch / name

    def make(self, name: str, models: int, rows: int, python: Tool = PYTHON) -> Path:
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        size = [f"--models={models}", f"--rows={rows}", f"--seed={self.seed}"]
        python.run(self.scratch, HERE / "make_project.py", name, *size)
        return self.scratch / name

    def generate(self, source: Path, models: int) -> Cost:
        ours = self.fresh(source, "ours")
        cost = SITEGEN.run(ours, "docs", "generate")
        lineage = json.loads((ours / "target/lineage.json").read_bytes())["nodes"].values()
        require(results(ours)["model", "success"] == models, "sitegen did not build every model")
        require(
            sum(node["status"] == "traced" for node in lineage) == models, "sitegen did not trace every model"
        )
        require(len(list(ours.glob("target/site/models/*.html"))) >= models, "sitegen's site lacks pages")
        return cost

    def sql_alone(self, source: Path) -> Cost:
        arguments = [HERE / "sql_alone.py", self.scratch / "ours/target/manifest.json", "bench.duckdb"]
        return PYTHON.run(self.fresh(source, "alone"), *arguments)

    def fastest_peers(self, source: Path) -> Cost:
        theirs = self.fresh(source, "theirs")
        cost = self.peers.dbt_2.run(theirs, "build", "--write-catalog")
        require(results(theirs) == results(self.scratch / "ours"), "dbt 2 had other results")
        cost += self.peers.colibri.run(theirs, "generate")
        require((theirs / "dist/index.html").exists(), "colibri wrote no site")
        return cost

    def whole_job(self, models: int, rows: int = 200) -> tuple[Cost, Cost, Path]:
        """Our cost, the fastest peers' cost, and the project.

        This alpha's `source freshness` parses the project and checks nothing, so it is left out.
        """
        self.report.section(f"{models:,} models, {rows:,} rows a source")
        source = self.make("source", models, rows)
        their_source = self.make("source-dbt-2", models, rows, self.peers.python_of_dbt_2)
        cold, peers, earlier = self.medians(
            lambda: self.generate(source, models),
            lambda: self.fastest_peers(their_source),
            lambda: self.peers.earlier.run(self.fresh(source, "earlier"), "docs", "generate"),
        )
        target = 5 if models == 1000 else None
        self.report.faster("Cold `docs generate`", cold, "dbt 2 then dbt-colibri", peers, target)
        self.report.faster("The same", cold, EARLIER, earlier)
        return cold, peers, source

    def many_rows(self) -> None:
        cold, _, source = self.whole_job(20, 1_000_000)
        self.report.within("The same", cold, "DuckDB alone", self.median(lambda: self.sql_alone(source)), 1.5)

    def thousand(self, with_dbt_1: bool) -> OwnShare:
        report, peers, ours = self.report, self.peers, self.scratch / "ours"
        cold, fastest, source = self.whole_job(1000)
        share = cold.megabytes / fastest.megabytes
        report.row("Its peak memory", cold, "the same", f"{share:.2f}x the memory", "less", share < 1)
        if with_dbt_1:
            theirs = self.fresh(source, "dbt-1")
            steps = (["build"], ["source", "freshness"], ["docs", "generate"])
            report.faster(
                "The same", cold, DBT_1, sum((peers.dbt_1.run(theirs, *step) for step in steps), Cost())
            )
        build, alone, parse, their_parse = self.medians(
            lambda: SITEGEN.run(self.fresh(source, "built"), "build"),
            lambda: self.sql_alone(source),
            lambda: SITEGEN.run(self.fresh(source, "parsed"), "parse"),
            lambda: peers.dbt_2.run(self.fresh(source, "parsed"), "parse"),
        )
        report.within("`build`", build, "DuckDB alone", alone, 1.5)
        report.faster("Cold `parse`", parse, "dbt 2", their_parse, 2)
        self._from_artifacts(self.scratch / "theirs")
        self._edits(ours, source)
        self._other_commands(ours)
        return OwnShare(Cost(cold.seconds - alone.seconds), self.median(lambda: self._without_build(ours)))

    def _from_artifacts(self, project: Path) -> None:
        def ours() -> Cost:
            shutil.rmtree(project / "out", ignore_errors=True)
            return SITEGEN.run(
                project, "docs", "generate", "--from-artifacts", "target", "--target-path", "out"
            )

        self.peers.dbt_2.run(project, "build", "--write-catalog")
        cost, theirs = self.medians(ours, lambda: self.peers.colibri.run(project, "generate"))
        self.report.faster("`docs generate --from-artifacts`", cost, "dbt-colibri", theirs, 4)

    def _edits(self, project: Path, source: Path) -> None:
        cold, warm = self.medians(
            lambda: self.generate(source, 1000), lambda: _after_an_edit(SITEGEN, project)
        )
        self.report.within("`--no-build` after one edit", warm, "cold", cold, 0.2)
        self._watched(project, 0.3)

    def _watched(self, project: Path, target: float) -> None:
        costs = self._until_shown(project)
        cost, slowest = _median(costs), max(costs, key=lambda cost: cost.seconds)
        work = "An edit under `--watch`, until Chromium shows it"
        self.report.row(work, cost, target=f"{target} s", holds=cost.seconds <= target)
        self.report.row(f"The slowest of those {len(costs)}", slowest)

    def _until_shown(self, project: Path) -> list[Cost]:
        """The pauses differ, so that some edits come while the site is being written for the one before."""
        from playwright.sync_api import sync_playwright

        server = SITEGEN.start(
            project, "docs", "serve", "--watch", "--no-browser", "--port=0", stdout=subprocess.PIPE
        )
        try:
            words = (word for line in server.stdout for word in line.decode().split())
            url = next(word for word in words if word.startswith("http://"))
            next(word for word in words if word == "Updated")
            with sync_playwright() as playwright:
                tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
                    bypass_csp=True
                )
                tab.goto(f"{url.rstrip('/')}/{_edited_page(project)}")

                def after(pause: float) -> Cost:
                    tab.wait_for_timeout(1000 * pause)
                    began, mark = time.perf_counter(), _edit_a_description(project)
                    tab.wait_for_function(_SHOWS, arg=mark, polling=10)
                    return Cost(time.perf_counter() - began)

                return list(map(after, _PAUSES))
        finally:
            server.terminate()
            server.communicate()

    def _other_commands(self, project: Path) -> None:
        staging, mart = (
            sorted(project.glob(f"models/{layer}/*/*.sql"))[0].stem for layer in ("staging", "marts")
        )
        for command in (
            "ls",
            f"lineage {mart}.id",
            f"impact {staging}.id",
            "docs diff --base target/site",
            "docs check",
        ):
            cost = self.median(lambda command=command: SITEGEN.run(project, *command.split(), worst_exit=1))
            self.report.row(f"`{command}`", cost)

    def ten_thousand(self, at_thousand: OwnShare) -> None:
        self.report.section("10,000 models, one run")
        source = self.make("source", 10_000, 200)
        cold, alone, ours = self.generate(source, 10_000), self.sql_alone(source), self.scratch / "ours"
        self.report.row("Cold `docs generate`", cold, f"DuckDB alone, {shown(alone)}")
        own = Cost(cold.seconds - alone.seconds, megabytes=cold.megabytes - alone.megabytes)
        self.report.within("Less DuckDB alone", own, "the same at 1,000", at_thousand.less_duckdb, 11)
        self.report.row("Its memory, less DuckDB alone", own, target="under 2 GB", holds=own.megabytes < 2048)
        self.report.within(
            "`--no-build`, cold",
            self._without_build(ours),
            "the same at 1,000",
            at_thousand.without_build,
            11,
        )
        earlier = self.fresh(source, "earlier")
        self.peers.earlier.run(earlier, "docs", "generate")
        self._warm_beside_earlier("`--no-build`, warm, with no edit", ours, earlier, 3)
        cost, before = self.medians(
            lambda: _after_an_edit(SITEGEN, ours), lambda: _after_an_edit(self.peers.earlier, earlier)
        )
        self.report.faster("The same after editing a description", cost, EARLIER, before)
        self._watched(ours, 1)

    def _warm_beside_earlier(self, work: str, ours: Path, earlier: Path, target: float) -> None:
        """Not the first run of each, which may still fill a cache."""
        turns = [
            partial(tool.run, project, "docs", "generate", "--no-build", worst_exit=1)
            for tool, project in ((SITEGEN, ours), (self.peers.earlier, earlier))
        ]
        for turn in turns:
            turn()
        cost, before = self.medians(*turns)
        self.report.faster(work, cost, EARLIER, before, target)

    def _without_build(self, built: Path) -> Cost:
        """All of the cold job but running the SQL."""
        for name in ("sitegen-cache", "site", "compiled"):  # the models are in the trial
            shutil.rmtree(built / "target" / name)
        os.sync()
        return SITEGEN.run(built, "docs", "generate", "--no-build")

    def long_history(self, models: int = 1000, days: int = 90) -> None:
        self.report.section(f"{models:,} models with {days} daily runs behind them")
        source, past = self.make("source", models, 200), self.scratch / "past"
        self.generate(source, models)
        shutil.copytree(self.scratch / "ours/.sitegen", past / ".sitegen")
        [kept] = past.glob(f".sitegen/results/*/{HISTORY_FILE}")
        for other in set(kept.parent.iterdir()) - {kept}:
            other.unlink()
        shutil.copy(self.scratch / "ours/target/site" / HISTORY_FILE, past)
        for path in (kept, past / HISTORY_FILE):
            lengthen(path, days, self.seed)

        def generate(in_checkout: bool, *flags: str | Path) -> Cost:
            ours = self.fresh(source, "ours")
            if in_checkout:
                shutil.copytree(past / ".sitegen", ours / ".sitegen")
            cost = SITEGEN.run(ours, "docs", "generate", *flags)
            runs = decode_history((ours / "target/site" / HISTORY_FILE).read_bytes(), "").runs
            require(
                len(runs) == (days if in_checkout or flags else 1), "the site's history has another length"
            )
            return cost

        none, local, published = self.medians(
            lambda: generate(False), lambda: generate(True), lambda: generate(False, "--history", past)
        )
        self.report.within("Cold `docs generate`, in the same checkout", local, "no history", none, 1.1)
        self.report.within("The same in a fresh clone, with `--history`", published, "no history", none, 1.1)
        site = self.scratch / "ours/target/site"
        largest = max(len(gzip.compress(page.read_bytes())) for page in site.glob("models/*.html"))
        require(largest < 60_000, "a model's page is over 60 KB")
        size = (site / HISTORY_FILE).stat().st_size
        print(f"\nThe largest model page: {largest / 1e3:.0f} KB gzipped. The history: {size / 1e6:.1f} MB.")

    def trial_copy(self, gigabytes: int = 5) -> None:
        """One small model beside a big table, so that the difference is the copy."""
        self.report.section(f"A trial of a {gigabytes} GB database")
        project = self.scratch / "big"
        (project / "models").mkdir(parents=True)
        (project / "dbt_project.yml").write_text("name: big\n")
        (project / "models/small.sql").write_text("select count(*) as rows from raw")
        with duckdb.connect(project / "big.duckdb") as database:
            database.execute("create table raw (a double, b double)")
            while (project / "big.duckdb").stat().st_size < gigabytes * 10**9:
                database.execute("insert into raw select random(), random() from range(10000000); checkpoint")

        def generate(*flags: str) -> Cost:
            os.sync()
            return SITEGEN.run(project, "docs", "generate", *flags)

        def plain_copy() -> Cost:
            shutil.rmtree(project / "target/sitegen-trial")
            os.sync()
            cost = Tool(["cp"]).run(project, "big.duckdb", "copy.duckdb")
            (project / "copy.duckdb").unlink()
            return cost

        first, again, copied, built = self.medians(
            generate, generate, plain_copy, lambda: generate("--build")
        )
        self.report.faster("`docs generate --build`", built, "a trial", first)
        self.report.row("A trial", first, f"`cp` of the file, {shown(copied)}")
        self.report.row("A trial that replaces an earlier one", again)
        shutil.rmtree(project)

    def small_things(self) -> None:
        self.report.section("Start-up and seeds")
        start, python = (
            self.median(lambda run=run: run[0].run(self.scratch, *run[1:]), 15)
            for run in ((SITEGEN, "--help"), (PYTHON, "-c", ""))
        )
        extra = start.seconds - python.seconds
        self.report.row(
            "`--help`", start, f"Python, {shown(python)}", f"{extra:.2f} s more", "0.1 s", extra <= 0.1
        )
        source = self.scratch / "seed-source"
        (source / "seeds").mkdir(parents=True)
        (source / "dbt_project.yml").write_text("name: seeded\nprofile: seeded\n")
        (source / "profiles.yml").write_text(
            "seeded: {target: a, outputs: {a: {type: duckdb, path: a.duckdb}}}"
        )
        columns = "id: range, code: md5(range::text), share: random(), day: today() - (range % 900)::int"
        duckdb.sql(f"select {columns} from range(1000000)").write_csv(str(source / "seeds/big.csv"))
        ours = self.median(lambda: SITEGEN.run(self.fresh(source, "ours"), "seed"))
        self.report.faster(
            "A million-row `seed`",
            ours,
            DBT_1,
            self.peers.dbt_1.run(self.fresh(source, "theirs"), "seed"),
        )

    def real(self, given: str) -> None:
        """`ROOT`, or `ROOT:FOLDER` for a project that needs the files around it."""
        root, _, inner = given.partition(":")

        def ours() -> Cost:
            return SITEGEN.run(self.fresh(Path(root), "ours") / inner, "docs", "generate", worst_exit=1)

        def with_dbt() -> Cost:
            theirs = self.fresh(Path(root), "theirs") / inner
            cost = self.peers.dbt_1.run(theirs, "build", worst_exit=1)
            done = [
                results(project)["model", "success"] for project in (self.scratch / "ours" / inner, theirs)
            ]
            require(done[0] >= done[1], "sitegen built fewer models than dbt")
            # dbt gives up, or crashes, where a node does not compile, which only shortens its time.
            return cost + self.peers.dbt_1.run(theirs, "docs", "generate", worst_exit=None)

        cost, theirs = self.medians(ours, with_dbt)
        self.report.faster(Path(root).name, cost, DBT_1, theirs, 10)

    def real_beside_earlier(self, source: Path) -> None:
        """For a project that dbt takes too long on."""
        ours, earlier = self.scratch / "ours", self.scratch / "earlier"
        cost, before = self.medians(
            lambda: SITEGEN.run(self.fresh(source, ours.name), "docs", "generate", worst_exit=1),
            lambda: self.peers.earlier.run(
                self.fresh(source, earlier.name), "docs", "generate", worst_exit=1
            ),
        )
        require(results(ours)["model", "success"] >= results(earlier)["model", "success"], "it built less")
        self.report.faster(f"{source.name}, cold", cost, EARLIER, before, 2)
        self._warm_beside_earlier(f"{source.name}, warm `--no-build`", ours, earlier, 4)
