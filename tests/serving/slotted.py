"""The project of saves.yml, and comparing what was written of it with a cold run."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import yaml

import sitegen
from sitegen.cache import Cache
from sitegen.parallel import Workers
from sitegen.pipeline import job
from sitegen.pipeline.engine import docs_run
from sitegen.pipeline.options import DocsRequest
from sitegen.pipeline.paths import resolve_paths

SAVES = yaml.safe_load((Path(__file__).parent / "saves.yml").read_text("utf-8"))
SLOTS = SAVES["descriptions"] | SAVES["others"]


class Slotted:
    def __init__(self, project, monkeypatch, **options):
        self.project, self.monkeypatch = project, monkeypatch
        self.options = sitegen.Options(project_dir=project.root, **options)
        self.chosen, self.files = {slot: choices[0] for slot, choices in SLOTS.items()}, {}
        self.site = project.root / "target/site"
        monkeypatch.setenv("SHOP_NOTE", "private words")
        project.rows("create table users as from values (1, 'a@b'), (2, 'c@d'), (2, 'e@f') t(id, email)")
        self.write()

    def write(self, **chosen):
        self.chosen |= chosen
        for name, text in SAVES["files"].items():
            text = re.sub(r"<(\w+)>", lambda slot: self.chosen[slot[1]], text)
            if self.files.get(name) != text:
                self.files[name] = text
                self.project.write({name: text})

    def check(self, warm, is_save=True):
        """The site and manifest.json, against those made from the same history with no cache."""
        folder, manifest = self.project.root.parent / "cold", self.manifest_json()
        made_at = warm.site.catalog.generated_at
        with self.monkeypatch.context() as patch:
            patch.setattr(Cache, "_saved", {})
            patch.setattr(Cache, "save", lambda *_: None)
            patch.setattr(job, "save_history", lambda *_: None)
            patch.setattr(docs_run, "time", SimpleNamespace(time=lambda: made_at))
            request = DocsRequest(build=False, is_save=is_save, output=folder)
            paths = resolve_paths(self.options, folder)
            cold = job.generate_site(paths, self.options, request, sitegen.Progress(), Workers(0))
        assert repr(warm.facts.manifest) == repr(cold.facts.manifest)
        assert manifest == self.manifest_json()
        written, expected = files_in(self.site), files_in(folder)
        assert [name for name in written | expected if written.get(name) != expected.get(name)] == []

    def manifest_json(self):
        found = json.loads((self.project.root / "target/manifest.json").read_bytes())
        described = (node for part in ("nodes", "sources", "exposures") for node in found[part].values())
        return [(node["description"], node.get("columns")) for node in described]


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
