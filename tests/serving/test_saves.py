"""After any saves, what `--watch` previews and writes is what a command with no cache would write."""

import os
import random
import time
from itertools import count
from types import SimpleNamespace

import pytest

import sitegen
from sitegen.api.watch import watch
from sitegen.pipeline.open_tabs import OpenTabs, Superseded
from sitegen.project import yaml_parts
from sitegen.project.parse_cache import ParseCache
from sitegen.site.serving.live import LiveState
from tests.serving.slotted import SAVES, SLOTS, Slotted, files_in


class Tab(LiveState):
    last_preview, on_preview = None, None

    def announce(self, error, *, preview=None, **rest):
        super().announce(error, preview=preview, **rest)
        self.last_preview = preview or self.last_preview
        if preview and self.on_preview:
            act, self.on_preview = self.on_preview, None
            act()


class Watched(Slotted):
    def __init__(self, project, monkeypatch, **options):
        super().__init__(project, monkeypatch, **options)
        self.tab = Tab()
        self.attempts = watch(self.options, self.tab, self.site)

    def save(self, **chosen):
        self.write(**chosen)
        self.last = next(self.attempts)
        assert not isinstance(self.last, Exception), self.last
        return self.last

    def check_preview(self):
        pages = {name: page for name, page in files_in(self.site).items() if name.endswith(".html")}
        assert [
            name for name, page in pages.items() if self.tab.last_preview.read(f"/{name}").content != page
        ] == []


@pytest.fixture
def watching(project, monkeypatch):
    def start(**options):
        started.append(Watched(project, monkeypatch, **options))
        started[-1].save()
        return started[-1]

    started = []
    monkeypatch.setattr(yaml_parts, "SMALLEST_CUT", 0)
    yield start
    for each in started:
        each.attempts.close()


def random_edits(chosen, chance, count):
    """Each other change is followed by edits of descriptions, which build on what it left."""
    others = []
    for step in range(count):
        others = others or chance.sample(list(SAVES["others"]), len(SAVES["others"]))
        slot = others.pop() if step % 3 == 1 else chance.choice(list(SAVES["descriptions"]))
        yield {slot: chance.choice([each for each in SLOTS[slot] if each != chosen[slot]])}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("SITEGEN_TEST_SEQUENCES", 2))))
def test_after_any_saves_the_site_is_a_cold_one(watching, seed):
    watched, reused = watching(offline=seed % 2 == 1), 0
    for edit in random_edits(watched.chosen, random.Random(seed), 42):
        before, warm = watched.last, watched.save(**edit)
        print(edit)
        watched.check(warm)
        if warm.site.summary.shared == before.site.summary.shared:
            watched.check_preview()
        reused += warm.outline is before.outline
    assert reused > 5


def test_an_edited_description_leaves_all_else_as_it_was(watching):
    watched = watching()
    first = watched.last
    for slot, choices in SAVES["descriptions"].items():
        saved = watched.save(**{slot: choices[1]})
        assert saved.outline is first.outline, slot
        assert (
            saved.facts.manifest.nodes["seed.shop.regions"] is first.facts.manifest.nodes["seed.shop.regions"]
        )
    watched.check(saved)


def test_a_save_that_moves_no_line_reads_only_its_own_entry(watching, monkeypatch):
    def spy(parser, family, cache):
        read.extend(node.name for node in family.nodes)
        return declared(parser, family, cache)

    watched, read, declared = watching(), [], ParseCache.declared
    monkeypatch.setattr(ParseCache, "declared", spy)
    watched.save(model="Other words")
    assert read == ["people"]


@pytest.mark.parametrize(("reader", "slot"), [(1, "last_model"), (2, "exposure")])
def test_sql_that_reads_a_description_follows_it(watching, reader, slot):
    watched = watching()
    watched.save(reads_descriptions=SLOTS["reads_descriptions"][reader])
    saved = watched.save(**{slot: SLOTS[slot][1]})
    assert SLOTS[slot][1] in saved.site.catalog.entries["model.shop.mailing"].code.compiled
    watched.check(saved)


def test_a_description_is_saved_after_another_command_or_program(watching, project):
    watched = watching()
    project.rows("insert into users values (null, 'g@h')")
    assert (
        watched.save(model="After a load").site.catalog.entries["model.shop.people"].health.status == "fail"
    )
    project.rows("delete from users where id is null")
    sitegen.build(watched.options)
    assert "build" in [run.command for run in watched.save(model="After a build").site.catalog.runs]


def test_a_pass_ages_between_two_saves_of_descriptions(watching, project, monkeypatch):
    fresh = "loaded_at_field: now(), freshness: {error_after: {count: 1, period: hour}}"
    project.write({"models/live.yml": f"sources: [{{name: main, tables: [{{name: users, {fresh}}}]}}]"})
    watched, now = watching(), time.time
    for hours, status in [(0.5, "pass"), (2, "outdated")]:
        monkeypatch.setattr(time, "time", lambda hours=hours: now() + hours * 3600)
        entries = watched.save(model=f"After {hours}").site.catalog.entries
        assert entries["source.shop.main.users"].freshness.outcome.status == status


def test_two_saves_within_one_tick_of_the_clock_are_both_seen(watching, monkeypatch):
    def coarse(path, **rest):
        found = stat(path, **rest)
        if not str(path).endswith("schema.yml"):
            return found
        return SimpleNamespace(
            st_size=1, st_mtime_ns=began, st_ctime_ns=began, st_ino=1, st_mode=found.st_mode
        )

    stat, began = os.stat, time.time_ns() + 10**12
    monkeypatch.setattr(os, "stat", coarse)
    assert watching().save(model="Second").site.catalog.entries["model.shop.people"].description == "Second"


def test_a_write_that_is_given_up_at_any_point_leaves_the_next_one_right(watching, monkeypatch):
    def check(tabs):
        if next(points) == point:
            watched.write(last_model=f"Later {point}")
            raise Superseded

    watched, point = watching(), 0
    monkeypatch.setattr(OpenTabs, "check", check)
    while True:
        points = count()
        saved = watched.save(model=f"First {point}")
        watched.check(saved)
        assert [path.name for path in watched.site.parent.glob(".site*")] == []
        if saved.site.catalog.entries["model.shop.mailing"].description != f"Later {point}":
            break
        point += 19
    assert point > 60


def test_a_description_stays_when_a_mistake_overtakes_it(watching, project):
    watched = watching()
    watched.tab.on_preview = lambda: (project.write({"dbt_project.yml": "name: ["}), time.sleep(0.1))
    watched.write(model="Overtaken")
    assert isinstance(next(watched.attempts), sitegen.SitegenError)
    assert b"Overtaken" in watched.tab.preview.read("/models/people.html").content


@pytest.mark.parametrize(
    ("first", "is_written"), [({"model": "Overtaken"}, False), ({"shown": "false"}, True)]
)
def test_only_a_write_of_descriptions_gives_way_to_the_next_save(watching, first, is_written):
    def save_again():
        watched.write(last_model="Later")
        time.sleep(0.1)

    watched = watching()
    watched.tab.on_preview = save_again
    if is_written:
        watched.save(**first)
        assert not (watched.site / "models/people.html").exists()
        assert watched.tab.last_preview.read("/models/people.html") is None
    saved = watched.save(**first)
    assert saved.site.catalog.entries["model.shop.mailing"].description == "Later"
    watched.check(saved)
