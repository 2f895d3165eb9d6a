"""A project that is kept up to date while it is edited."""

from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from sitegen.api.additions import site_additions
from sitegen.api.deps import install_missing
from sitegen.api.facts import COMMAND, Gathering, gathered, parsed_for
from sitegen.api.folders import target_folder
from sitegen.api.generate import write_site
from sitegen.api.lock import project_lock
from sitegen.api.options import Options
from sitegen.api.parsing import open_project
from sitegen.api.recording import new_run
from sitegen.api.render import SiteReport
from sitegen.api.tracing import Tracer
from sitegen.api.workers import Workers
from sitegen.api.workspace import Workspace
from sitegen.interpreter import tuned
from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import Manifest
from sitegen.manifest.results import Facts, Run
from sitegen.progress import Progress
from sitegen.project.settings.locate import find_project_root
from sitegen.runner.journal import STATE_FOLDER
from sitegen.templating.environments import Templates


class LiveProject:
    """Holds no lock and no connection between refreshes."""

    def __init__(
        self, options: Options, progress: Progress | None = None, output: Path | None = None
    ) -> None:
        self._options, self._progress, self._output = options, progress, output
        self._root = find_project_root(options.project_dir)
        self._templates = Templates()
        self._workers = Workers()
        self._tracer = Tracer(target_folder(self._root, options), self._workers)
        self.facts: Facts | None = None
        self.last_run: Run | None = None
        self.watched_paths = [self._root]
        self.ignored_paths = [self._root / STATE_FOLDER, self._root / "target", self._root / "logs"]

    @tuned()
    def refresh(self) -> SiteReport:
        """The first call is `docs generate`. Later ones run only what changed and what lies below it."""
        with project_lock(self._options):
            install_missing(self._options, self._progress)
            project = open_project(self._options, templates=self._templates)
            self._workers.expect(project.count_files("model", ".sql"))
            workspace = parsed_for(Gathering(), project, self._options, self._progress, self._workers)
            self._note_paths(workspace)
            stale = self._stale(workspace.manifest)
            with ExitStack() as finishing:
                if self.facts and not stale:
                    facts, run = replace(self.facts, manifest=workspace.manifest), new_run(workspace, COMMAND)
                else:
                    facts, run = finishing.enter_context(gathered(workspace, Gathering(only=stale)))
                    finishing.enter_context(workspace.artifacts.writing_all(facts, run, self._workers))
                self.facts, self.last_run = facts, run
                extend = site_additions(self._options, None)
                return write_site(workspace, facts, self._output, extend, self._workers, self._tracer)

    def close(self) -> None:
        self._workers.close()

    def _stale(self, manifest: Manifest) -> set[str] | None:
        if self.facts is None:
            return None
        before, now = self.facts.manifest.nodes, manifest.nodes
        changed = {
            key
            for key, node in now.items()
            if key not in before or before[key].fingerprint != node.fingerprint
        }
        return changed | Graph(manifest).descendants(changed) | (before.keys() - now.keys())

    def _note_paths(self, workspace: Workspace) -> None:
        project = workspace.project
        places = [package.root.resolve() for package in project.packages] + [
            project.profile.file or self._root
        ]
        self.watched_paths = [
            self._root,
            *(place for place in places if not place.is_relative_to(self._root)),
        ]
        self.ignored_paths = [self._root / STATE_FOLDER, workspace.target_dir, workspace.log_dir]
