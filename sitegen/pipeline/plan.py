"""What one `docs generate` may run and write."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sitegen.errors import SitegenError
from sitegen.manifest.descriptions import redescribed_nodes
from sitegen.manifest.facts import Facts
from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import Manifest, Node
from sitegen.pipeline.options import DocsRequest, Options
from sitegen.pipeline.outline import Outline
from sitegen.pipeline.parse import ParsedProject, journal_of
from sitegen.pipeline.paths import Paths
from sitegen.pipeline.select import BUILT, runnable, select_nodes
from sitegen.project.settings.project import Project
from sitegen.runner.repeating import is_rebuilt_whole
from sitegen.site.output import check_output
from sitegen.warehouse.base import Trial

Mode = Literal[
    "build",  # --build: in the database itself
    "trial",  # the default on a local database: everything, on a copy
    "check",  # the default on a server: freshness, and with --test the data tests; only queries
    "read",  # --no-build
    "offline",  # --offline, and the default for a warehouse that has no engine here
]


@dataclass(frozen=True, kw_only=True)
class Plan:
    mode: Mode
    request: DocsRequest
    nodes: list[Node]  # to build and test
    sources: list[Node]  # to check
    trial: Trial | None  # to read or to continue; without one, the mode "trial" begins a new one
    reused_facts: Facts | None = None  # the last save's, when only descriptions were edited

    @property
    def runs_python(self) -> bool:
        return any(not node.is_template for node in self.nodes)


@dataclass(frozen=True)
class UnfinishedRun:
    """What `retry` continues."""

    trial_id: str  # empty if it ran in the database itself
    left: Collection[str]


@dataclass(frozen=True)
class LastSave:
    """What `--watch` continues."""

    parsed: ParsedProject
    facts: Facts
    outline: Outline
    stamps: object  # `outside_stamps`, as that save left them

    @property
    def trial_id(self) -> str:
        return self.facts.trial_id


Earlier = UnfinishedRun | LastSave


def check_request(options: Options, request: DocsRequest) -> None:
    """Called before the lock is taken, so that a refused command leaves nothing behind."""
    if request.output:
        check_output(request.output)
    if request.artifacts:
        if options.select or options.exclude or options.selector:
            raise SitegenError("Selectors choose what is built, and --from-artifacts builds nothing.")
        return
    if options.offline and (flag := request.needs_the_warehouse):
        raise SitegenError(f"{flag} needs the warehouse, which --offline does not open.")
    if request.data and not (request.base or request.against):
        raise SitegenError("--data needs --base or --against, to have something to compare with.")
    if request.build and request.against:
        raise SitegenError("--against compares what is already built.", hint="Run `sitegen build` first.")
    building = {
        "--full-refresh": options.full_refresh,
        "--empty": options.empty,
        "--sample": options.sample,
        "--event-time-start": options.event_time_start,
        "--event-time-end": options.event_time_end,
    }
    if not request.build and (flag := next(filter(building.get, building), None)):
        raise SitegenError(
            f"{flag} changes which rows are built, so `docs generate` takes it only with --build."
        )


def trial_folder(project: Project, paths: Paths) -> Path:
    return paths.trial(journal_of(project).name)


def current_trial(project: Project, paths: Paths) -> Trial | None:
    """The last trial, unless the database has changed since."""
    return project.warehouse.current_trial(trial_folder(project, paths), paths.root)


def outside_stamps(parsed: ParsedProject, trial: Trial | None) -> object:
    """Changes when another command runs, or a program writes to a local database."""
    return parsed.journal.stamp(), trial and trial.id, parsed.project.warehouse.files_stamp(trial)


def make_plan(
    parsed: ParsedProject, request: DocsRequest, current: Trial | None, earlier: Earlier | None = None
) -> Plan:
    warehouse = parsed.project.warehouse
    if isinstance(earlier, LastSave) and _facts_still_hold(earlier, parsed, current):
        unopened: Mode = "offline" if parsed.is_offline else "read"
        return Plan(
            mode=unopened, request=request, nodes=[], sources=[], trial=current, reused_facts=earlier.facts
        )
    if parsed.is_offline and not request.build:
        if flag := request.needs_the_warehouse:
            parsed.progress.warn(
                f"{flag} has no effect, since there is no connection to {warehouse.type} here."
            )
        return Plan(mode="offline", request=request, nodes=[], sources=[], trial=current)
    by_default: Mode = "trial" if warehouse.is_local else "check"
    unbuilt: Mode = "check" if request.test else "read"
    mode: Mode = by_default if request.build is None else "build" if request.build else unbuilt
    current = None if mode == "build" else current
    if mode == "read":
        return Plan(mode=mode, request=request, nodes=[], sources=[], trial=current)

    selected = runnable(select_nodes(parsed, *BUILT, "source"))
    left = _left_to_run(parsed, mode, earlier, current) if earlier else None
    if left is not None:
        selected = [node for node in selected if node.unique_id in left]
    types = BUILT if mode != "check" else ("test",) if request.test else ()
    nodes = [node for node in selected if node.resource_type in types]
    sources = [node for node in selected if node.resource_type == "source"]
    continues_trial = earlier and earlier.trial_id and left is not None
    only_reads = mode == "check" or (not selected and not earlier)
    return Plan(
        mode="read" if mode == "trial" and not selected else mode,
        request=request,
        nodes=nodes,
        sources=sources,
        trial=current if continues_trial or only_reads else None,
    )


def _facts_still_hold(last: LastSave, parsed: ParsedProject, trial: Trial | None) -> bool:
    """Whether only descriptions have changed, and none that a template may have read."""
    if parsed.loaded.settings_digest != last.parsed.loaded.settings_digest:
        return False
    facts, edited = last.facts, redescribed_nodes(last.facts.manifest, parsed.manifest)
    if edited is None or outside_stamps(parsed, trial) != last.stamps:
        return False
    readers = {key: code.read_nodes for key, code in facts.compiled.items() if code.read_nodes}
    if edited and "whole graph" in readers.values():
        return False
    return {*readers, *facts.not_compiled}.isdisjoint(edited)


def _left_to_run(
    parsed: ParsedProject, mode: Mode, earlier: Earlier, current: Trial | None
) -> set[str] | None:
    """None where the earlier run cannot be continued, and everything must run again."""
    trial = current if earlier.trial_id else None
    if earlier.trial_id and (trial is None or trial.id != earlier.trial_id):
        return None
    left = (
        set(earlier.left)
        if isinstance(earlier, UnfinishedRun)
        else _touched_by_edits(parsed, earlier.facts, trial)
    )
    return (
        None if left and mode == "trial" and not parsed.project.warehouse.has_stored_tables(trial) else left
    )


def _touched_by_edits(parsed: ParsedProject, last: Facts, trial: Trial | None) -> set[str] | None:
    """The edited nodes and their descendants, if running only those gives what the next `build` would."""
    if last.history.last_journal != parsed.journal.last_number():
        return None  # another command has run since
    edited = _edited(last.manifest, parsed.manifest)
    touched = edited | Graph(parsed.manifest).descendants(edited & parsed.manifest.nodes.keys())
    nodes = [
        each.nodes[key] for each in (last.manifest, parsed.manifest) for key in touched & each.nodes.keys()
    ]
    if any(node.resource_type == "operation" for node in nodes):
        return None
    # On the same copy, an incremental model would add to what it has added, and a hook's work would remain.
    if (
        nodes
        and trial
        and (trial.has_side_effects or not all(is_rebuilt_whole(node, parsed.invocation) for node in nodes))
    ):
        return None
    return touched


def _edited(before: Manifest, now: Manifest) -> set[str]:
    """The nodes that were added, removed or changed."""
    old, new = ({key: node.fingerprint for key, node in each.nodes.items()} for each in (before, now))
    return {key for key, _ in old.items() ^ new.items()}
