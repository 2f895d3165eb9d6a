"""The report on random edits to a whole project, held against what building each really does.

SITEGEN_TEST_EDITS says how many to make, and SITEGEN_TEST_PROJECT names another DuckDB project to copy, with
its packages installed and its profiles.yml beside it. `pytest -s` shows the figures.
"""

import os
import random
import shutil
from collections import Counter
from pathlib import Path

import duckdb
import pytest

import sitegen
from tests.gitsupport import commit
from tests.review.mutations import random_edit

pytestmark = pytest.mark.slow

EDITS = int(os.environ.get("SITEGEN_TEST_EDITS", "8"))
PROJECT = Path(os.environ.get("SITEGEN_TEST_PROJECT") or Path(__file__).parents[2] / "example").resolve()
SEED = int(os.environ.get("SITEGEN_TEST_SEED", "0"))


class Builds:
    """Builds the base once, and then each edited node and all below it on a copy of that database."""

    def __init__(self, root, scratch):
        self.flags = {
            "project_dir": root,
            "profiles_dir": root,
            "target_path": scratch / "target",
            "threads": 1,
        }
        self.failed = self._run()
        (self.database,) = root.glob("*.duckdb")
        self._kept = shutil.copyfile(self.database, scratch / "base.duckdb")
        self.nodes = sitegen.parse(sitegen.Options(**self.flags)).nodes
        self.rows, self._unstable = self._read(self.nodes)[0], set()
        self._unstable = {
            (key, name)
            for key, table in self.outcome()[2].items()
            for name, values in table.items()
            if Counter(values) != Counter(self.rows[key][name])
        }

    def outcome(self, *select):
        """The nodes and tests that newly end in an error, the tables that differ, and all rows."""
        shutil.copyfile(self._kept, self.database)
        with duckdb.connect(self.database) as connection:
            for node in self.nodes.values():
                if node.resource_type == "snapshot" and select:  # so that it is built from nothing
                    connection.execute(f"drop table if exists {node.relation_name}")
        failed = self._run(select=select) - self.failed
        rows, unreadable = self._read(self._ran)
        changed = {key for key in rows.keys() & self.rows.keys() - failed if self._differs(key, rows[key])}
        return failed | (unreadable & self.rows.keys()), changed, rows

    def _differs(self, key, table):
        """In the columns that both have, and that two builds of the base agree on."""
        is_snapshot = self.nodes[key].resource_type == "snapshot"
        names = [
            name
            for name in table.keys() & self.rows[key].keys()
            if (key, name) not in self._unstable and not (is_snapshot and name.startswith("dbt_"))
        ]
        old, new = (Counter(zip(*map(each.get, names), strict=True)) for each in (self.rows[key], table))
        return old != new

    def _run(self, **flags):
        options = sitegen.Options(
            **self.flags, **flags, full_refresh=True, exclude_resource_types=["test", "unit_test"]
        )
        results = sitegen.build(options).results
        self._ran = [result.unique_id for result in results]
        if not any(result.status == "error" for result in results) or not flags:
            results = [*results, *sitegen.test(sitegen.Options(**self.flags, **flags)).results]
        return {result.unique_id for result in results if result.status == "error"}

    def _read(self, node_ids):
        """Each column's values, and the views that cannot be read."""
        rows, unreadable = {}, set()
        with duckdb.connect(self.database) as connection:
            for node in filter(None, map(self.nodes.get, node_ids)):
                if node.has_relation and node.resource_type != "source":
                    try:
                        table = connection.sql(f"select columns(*)::varchar from {node.relation_name}")
                        values = list(zip(*table.fetchall(), strict=True)) or [()] * len(table.columns)
                    except duckdb.Error:
                        unreadable.add(node.unique_id)
                        continue
                    rows[node.unique_id] = {
                        n: list(map(comparable, v)) for n, v in zip(table.columns, values, strict=True)
                    }
        return rows, unreadable


def comparable(text):
    """A number is the same in any type, and to the digits that no order of adding changes."""
    try:
        return f"{float(text):.9g}"
    except (TypeError, ValueError):
        return text


def test_no_edit_that_breaks_or_changes_values_is_called_safe(tmp_path, monkeypatch):
    root = shutil.copytree(
        PROJECT, tmp_path / "project", ignore=shutil.ignore_patterns("target", "logs", ".git")
    )
    monkeypatch.chdir(root)
    (root / ".gitignore").write_text("*.duckdb\nlogs/\n.sitegen/\n")
    commit(root)
    builds = Builds(root, tmp_path)
    files = {
        path: node
        for node in builds.nodes.values()
        if node.resource_type in ("model", "seed") and node.language == "sql"
        for path in [
            root / node.original_file_path,
            *root.glob(f"*/{node.package_name}/{node.original_file_path}"),
        ]
        if path.is_file()
    }
    paths = sorted(path for path in files for _ in range(1 if path.suffix == ".csv" else 4))
    tally, called_safe, chance = Counter(), [], random.Random(SEED)
    for _ in range(EDITS):
        path, edit = random_edit(paths, chance)
        original = path.read_bytes()
        for name, text in edit.items():
            name.write_text(text)
        # With no target folder, as on a fresh clone.
        report = sitegen.diff(sitegen.Options(project_dir=root, profiles_dir=root), "HEAD")
        try:
            failed, changed, _ = builds.outcome(*(f"{name.stem}+" for name in edit))
        except sitegen.SitegenError:  # its Jinja no longer parses
            failed, changed = {files[path].unique_id}, set()
        unsafe = [change for change in report.changes if change.severity != "safe"]
        named = {node.id for change in unsafe for node in [*change.downstream.models, *change.breaks]}
        named |= {change.node for change in unsafe} | {node.id for node in report.not_compared}
        truth = "broken" if failed else "changed" if changed else "harmless"
        is_blind = files[path].unique_id in {node.id for node in report.not_compared}
        said = unsafe[0].severity if unsafe else "unknown" if is_blind else "safe"
        tally[truth, said] += 1
        is_missed = truth != "harmless" and (said == "safe" or (not failed and changed - named))
        if is_missed or (truth, said) in (
            ("harmless", "breaking"),
            ("changed", "breaking"),
            ("broken", "values"),
        ):
            lines = [line for line in edit[path].splitlines() if line not in original.decode().splitlines()]
            print(
                f"\n{truth}, called {said}: {path.name} {lines}",
                failed,
                changed - named,
                [f"{c.subject} {c.summary} {c.breaks}" for c in unsafe[:2]],
            )
            called_safe += [(path.name, lines)] if is_missed else []
        for name in edit:
            name.unlink()
        path.write_bytes(original)
    print(
        "", *(f"{count:4} {truth}, called {said}" for (truth, said), count in sorted(tally.items())), sep="\n"
    )
    assert not called_safe
    harmless = sum(count for (truth, _), count in tally.items() if truth == "harmless")
    assert tally["harmless", "breaking"] <= 0.05 * harmless
