"""Random sequences of edits, runs and accidents, after each of which the catalog is checked against the data.

SITEGEN_TEST_SEQUENCES=100 plays that many.
"""

import os
import random
import time
from contextlib import suppress
from pprint import pformat

import duckdb
import pytest

import sitegen

pytestmark = pytest.mark.slow

SEQUENCES, STEPS = int(os.environ.get("SITEGEN_TEST_SEQUENCES", "3")), 30
MODELS = {  # the materialization and the parent
    "staged": ("view", "source('app', 'raw')"),
    "inlined": ("ephemeral", "ref('staged')"),
    "stored": ("table", "ref('inlined')"),
    "shown": ("view", "ref('stored')"),
    "added": ("incremental", "ref('shown')"),
    "kept": ("table", "ref('shown')"),
}
BUILT = [name for name in MODELS if name != "inlined"]
VALUES = ["v", "v", "coalesce(v, 0)", "case when id <> 2 then v end", "no_such_column"]
RAW = """create or replace table raw as
    select id, 1 as v, if(id = 0, now(), now() - interval 400 day) as seen from range(5) as t(id)"""
FLAGS = [{}] * 6 + [{"empty": True}, {"sample": "3 days"}, {"full_refresh": True}]


class World:
    """The project, and what a catalog of it must and must not say."""

    def __init__(self, project, chance, monkeypatch):
        self.project, self.chance, self.patch = project, chance, monkeypatch
        self.values, self.edits = dict.fromkeys(MODELS, "v"), dict.fromkeys(MODELS, 0)
        self.rate, self.region, self.database = 0, 0, "a"
        self.failing = {"a": set(), "b": set()}
        self.has_unseen_rows = {"a": set(), "b": set()}  # what reads the source itself, since it changed
        self.log = []
        profile = "{type: duckdb, path: \"{{ env_var('PLACE') }}/db.duckdb\", threads: 2}"
        project.write({"profiles.yml": f"shop: {{target: dev, outputs: {{dev: {profile}}}}}"})
        for place in "ab":
            project.write({f"{place}/keep": ""}).rows(RAW, f"{place}/db.duckdb")
        self.write()

    def label(self, name):
        """What the model's current definition writes into its `label` column."""
        rate, region = self.rate if name == "kept" else "", self.region if name == "added" else ""
        return f"{self.edits[name]} {rate} {region}"

    def write(self):
        self.patch.setenv("PLACE", self.database)
        self.patch.setenv("REGION", str(self.region))
        tests = "columns: [{name: v, data_tests: [not_null]}]"
        entries = [f"{{name: {name}, config: {{meta: {{rate: {self.rate}}}}}, {tests}}}" for name in BUILT]
        source = (
            f"{{name: app, schema: main, tables: [{{name: raw, config: {{event_time: seen}}, {tests}}}]}}"
        )
        files = {"models/all.yml": f"sources: [{source}]\nmodels: [{', '.join(entries)}]"}
        for name, (kind, parent) in MODELS.items():
            rate = "{{ config.meta_get('rate') }}" if name == "kept" else ""
            region = "{{ env_var('REGION') }}" if name == "added" else ""
            files[f"models/{name}.sql"] = (
                f"{{{{ config(materialized='{kind}', unique_key='id') }}}} "
                f"select id, {self.values[name]} as v, '{self.edits[name]} {rate} {region}' as label "
                f"from {{{{ {parent} }}}} {{% if is_incremental() %}} where id >= 0 {{% endif %}}"
            )
        self.project.write(files)

    def rows(self, sql, in_trial=False):
        folder = "target/sitegen-trial/shop+dev/project/" * in_trial
        return self.project.rows(sql, f"{folder}{self.database}/db.duckdb")

    def options(self, **flags):
        return sitegen.Options(project_dir=self.project.root, **flags)

    # What may happen

    def edit(self):
        name = self.chance.choice(list(MODELS))
        self.values[name], self.edits[name] = self.chance.choice(VALUES), self.edits[name] + 1
        return name, self.values[name]

    def mend(self):
        for name in MODELS:
            if self.values[name] not in VALUES[:3]:
                self.values[name], self.edits[name] = "v", self.edits[name] + 1

    def change_a_setting(self):
        name = self.chance.choice(["rate", "region"])
        setattr(self, name, 1 - getattr(self, name))
        return name

    def switch_database(self):
        self.database = "a" if self.database == "b" else "b"

    def change_data(self):
        sql = self.chance.choice([RAW, RAW, "update raw set v = null where id = 3"])
        with suppress(duckdb.CatalogException):
            self.rows(sql)
        self.has_unseen_rows[self.database] = {"raw", "staged"}
        return sql

    def drop(self):
        name = self.chance.choice([*BUILT, "raw"])
        self.rows(f"drop {'view' if name in ('staged', 'shown') else 'table'} if exists {name}")
        return name

    def set_the_clock_back(self):
        self.patch.setattr(time, "time", lambda usual=time.time: usual() - 86_400)

    def run(self, command=None, select=None):
        command = command or self.chance.choice(["build", "run", "test"])
        name = self.chance.choice(BUILT)
        select = self.chance.choice([[name], [f"{name}+"], [f"+{name}"]]) if select is None else select
        flags = {} if command == "test" else self.chance.choice(FLAGS)
        for result in getattr(sitegen, command)(self.options(select=select, **flags)).results:
            if result.unique_id.startswith("test.") and result.status != "skipped":
                self.note(result, is_whole=not {"empty", "sample"} & flags.keys())
        return command, select, flags

    def build_everything(self):
        return self.run("build", [])

    def try_on_a_copy(self):
        catalog = sitegen.generate(self.options()).site.catalog
        self.check_passes(catalog)

    def damage(self):
        """It strikes just after a run, when that run's record is all that tells of it."""
        ran = self.run()
        files = sorted(path for path in self.project.root.glob(".sitegen/results/*/*") if path.stat().st_size)
        path = self.chance.choice([max(files, key=os.path.getmtime)] * len(files) + files) if files else None
        how = self.chance.choice(["empty", "delete", "cut lines", "flip"])
        if path:
            content = path.read_bytes()
            path.unlink()
            if how != "delete":
                cut = b"".join(content.splitlines(keepends=True)[:2])
                flipped = content.replace(b'"fail"', b'"pass"').replace(b"\x00", b"\x01", 9)
                path.write_bytes({"empty": b"", "cut lines": cut, "flip": flipped}[how])
        self.failing = {"a": set(), "b": set()}  # what is lost cannot be shown, but may not become a pass
        return ran, how, path and path.name

    ACTIONS = (
        *[run, build_everything, edit] * 3,
        *[mend, change_data] * 2,
        *[change_a_setting, switch_database, drop, set_the_clock_back, try_on_a_copy, damage],
    )

    # What must hold

    def note(self, result, is_whole):
        name = result.unique_id.split(".")[2].split("_")[-2]
        self.has_unseen_rows[self.database] -= {name} if is_whole else set()
        if result.status == "fail" and is_whole and self.count(name) > 1:
            self.failing[self.database].add(name)
        elif result.status == "error" or (is_whole and self.count(name) > 1):
            self.failing[self.database].discard(name)

    def count(self, name):
        with suppress(duckdb.Error):
            return self.rows(f"select count(*) from {name}")[0][0]
        return 0

    def check_passes(self, catalog):
        passing = [entry for entry in catalog.entries.values() if entry.health.status == "pass"]
        for entry in passing:
            name = entry.id.split(".")[-1]
            [(rows, values)] = self.rows(f"select count(*), count(v) from {name}", catalog.from_trial)
            if catalog.from_trial or name not in self.has_unseen_rows[self.database]:
                assert rows == values, f"{name}: {pformat(self.log)}"
            if entry.build and entry.build.status == "pass":
                labels = self.rows(f"select distinct label from {name}", catalog.from_trial)
                assert (rows, labels) == (5, [(self.label(name),)]), f"{name}: {pformat(self.log)}"
        return len(passing)

    def check(self):
        catalog = sitegen.generate(self.options(), build=False).site.catalog
        statuses = {key.split(".")[-1]: entry.health.status for key, entry in catalog.entries.items()}
        if not catalog.from_trial:
            shown = {name for name, status in statuses.items() if status in ("fail", "error")}
            assert self.failing[self.database] <= shown, pformat(self.log)
        return self.check_passes(catalog)


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_no_false_pass_and_no_lost_failure(project, monkeypatch, seed):
    world = World(project, random.Random(seed), monkeypatch)
    sitegen.build(world.options())
    assert world.check() == len(BUILT) + 1
    for action in world.chance.choices(World.ACTIONS, k=STEPS):
        world.log.append((action.__name__, action(world)))
        world.write()
        world.check()
    # Whatever happened, mending everything gives every pass back.
    world.mend()
    world.write()
    world.rows(RAW)
    sitegen.build(world.options(full_refresh=True))
    world.failing[world.database].clear()
    assert world.check() == len(BUILT) + 1, pformat(world.log)
