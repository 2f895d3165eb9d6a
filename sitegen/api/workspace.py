"""A parsed project, ready for one command."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from sitegen.api.artifacts import Artifacts
from sitegen.api.folders import project_folder, target_folder
from sitegen.api.options import Options
from sitegen.api.parsing import open_project, parse_project
from sitegen.api.workers import Workers
from sitegen.cache import Cache
from sitegen.errors import SitegenError
from sitegen.manifest import selection
from sitegen.manifest.nodes import REFABLE, Manifest, Node
from sitegen.manifest.state import State
from sitegen.progress import Progress
from sitegen.project.settings.project import Project
from sitegen.runner.journal import Journal
from sitegen.runner.sql_log import sql_log
from sitegen.secrecy import secret_values
from sitegen.templating.invocation import Invocation, Runtime
from sitegen.warehouse.connection import Access
from sitegen.warehouse.database import Database


@dataclass(frozen=True)
class Workspace:
    options: Options
    project: Project
    manifest: Manifest
    invocation: Invocation

    @classmethod
    def open(cls, options: Options, command: str, progress: Progress | None, offline: bool = False) -> Self:
        project = open_project(options, offline)
        with Workers(0 if offline else None) as workers:
            return cls.parse(project, options, command, progress, workers, may_write=not offline)

    @classmethod
    def parse(
        cls,
        project: Project,
        options: Options,
        command: str,
        progress: Progress | None,
        workers: Workers,
        may_write: bool = True,
    ) -> Self:
        cache = Cache(target_folder(project.root, options), "parse")
        workspace = cls(
            options,
            project,
            *parse_project(project, options, command, progress or Progress(), cache, workers),
        )
        if may_write:
            cache.save(workspace.secrets)
        return workspace

    @property
    def progress(self) -> Progress:
        return self.invocation.progress

    @cached_property
    def target_dir(self) -> Path:
        return target_folder(self.project.root, self.options)

    @cached_property
    def log_dir(self) -> Path:
        return self.options.log_path or project_folder(self.project.root, "log-path", "logs", self.options)

    @cached_property
    def artifacts(self) -> Artifacts:
        chosen = self.options.freshness_output
        return Artifacts(
            manifest=self.manifest,
            folder=str(self.target_dir),
            shown_folder=os.path.relpath(self.target_dir, self.project.root).replace(os.sep, "/"),
            freshness_file=str(chosen.resolve()) if chosen else "sources.json",
            run_id=self.invocation.id,
            flags=self.invocation.flags,
            secrets=self.secrets,
        )

    @property
    def journal(self) -> Journal:
        return Journal(self.project.root, self.project.profile.name, self.project.profile.target_name)

    @cached_property
    def secrets(self) -> list[str]:
        # A short password, such as "dbt", would take ordinary words with it.
        credentials = [value for value in self.project.warehouse.credentials() if len(value) >= 6]
        return sorted({*secret_values(), *credentials}, key=len, reverse=True)

    def select(self, *resource_types: str) -> list[Node]:
        """The selected nodes of these types, in the manifest's order."""
        options = self.options
        state = State(self.project.root / options.state, self.target_dir) if options.state else None
        indirect = self.invocation.flags["indirect_selection"] or "eager"
        chosen = selection.select_nodes(self.manifest, self._spec(), indirect, state)
        for warning in chosen.unmatched:
            self.invocation.warnings.warn("NoNodesForSelectionCriteria", warning)
        for warning in chosen.breaking:
            self.invocation.warnings.warn("UnversionedBreakingChange", warning)
        wanted = set(resource_types) - set(options.exclude_resource_types)
        if options.resource_types and not {"all", "default"} & set(options.resource_types):
            wanted &= set(options.resource_types)
        return [
            node
            for key, node in self.manifest.nodes.items()
            if key in chosen.ids and node.resource_type in wanted
        ]

    def _spec(self) -> selection.Spec:
        options, selectors = self.options, self.manifest.selectors
        default = next(
            (name for name, entry in selectors.items() if entry.get("default") in (True, "true", "True")),
            None,
        )
        name = options.selector or (None if options.select or options.exclude else default)
        return (
            selection.named_selector(name, selectors)
            if name
            else selection.parse_arguments(options.select, options.exclude)
        )

    @contextmanager
    def connect(self, access: Access, selected: list[Node]) -> Iterator[Runtime]:
        log = (
            nullcontext(lambda label, sql: None)
            if access is Access.NONE
            else sql_log(self.log_dir, self.secrets)
        )
        ids = [node.unique_id for node in selected]
        with log as write, Database(self.project.warehouse, access, write) as database:
            yield Runtime(
                invocation=self.invocation,
                manifest=self.manifest,
                database=database,
                selected=ids,
                deferred=self._deferred(set(ids)),
            )

    def _deferred(self, selected: set[str]) -> Mapping[str, Node]:
        options = self.options
        if not options.defer:
            return {}
        if not (folder := options.defer_state or options.state):
            raise SitegenError("--defer needs --state, the target folder of the environment to defer to.")
        others = State(self.project.root / folder, self.target_dir).manifest.of_type(*REFABLE)
        # Only --favor-state could send a selected node elsewhere once it exists.
        return {
            n.unique_id: n
            for n in others
            if n.has_relation and not (options.favor_state and n.unique_id in selected)
        }
