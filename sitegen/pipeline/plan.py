"""What one `docs generate` may run and write."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from sitegen.errors import SitegenError
from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import Manifest, Node
from sitegen.manifest.results import Facts
from sitegen.pipeline.options import DocsRequest, Options
from sitegen.pipeline.parse import ParsedProject, journal_of
from sitegen.pipeline.paths import Paths
from sitegen.pipeline.select import BUILT, runnable, select_nodes
from sitegen.project.settings.project import Project
from sitegen.runner.repeating import has_hooks, is_rebuilt_whole
from sitegen.templating.jinja.templates import Templates
from sitegen.warehouse.base import Trial

Mode = Literal[
    "build",  # --build: in the database itself
    "trial",  # the default on a local database: everything, on a copy
    "freshness",  # the default on a server: only queries
    "read",  # --no-build
]


@dataclass(frozen=True, kw_only=True)
class Plan:
    mode: Mode
    request: DocsRequest
    nodes: list[Node]  # to build and test
    sources: list[Node]  # to check
    trial: Trial | None  # to read or to go on with; without one, the mode "trial" begins a new one
    unchanged: Facts | None = None  # set when the database need not be opened, since these still hold


@dataclass(frozen=True, kw_only=True)
class Earlier:
    """The run that this one continues. `retry` knows what is `left`; `--watch` has the `facts` to compare."""

    trial_id: str  # empty if it ran in the database itself
    left: Collection[str] = ()
    facts: Facts | None = None
    templates: Templates | None = None


def check_request(options: Options, request: DocsRequest) -> None:
    if request.artifacts:
        if options.select or options.exclude or options.selector:
            raise SitegenError("Selectors choose what is built, and --from-artifacts builds nothing.")
        return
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


def current_trial(project: Project, paths: Paths) -> Trial | None:
    """The last trial, unless the database has changed since."""
    return project.warehouse.current_trial(paths.trial(journal_of(project).name), paths.root)


def make_plan(
    parsed: ParsedProject, request: DocsRequest, current: Trial | None, earlier: Earlier | None = None
) -> Plan:
    warehouse = parsed.project.warehouse
    by_default: Mode = "trial" if warehouse.is_local else "freshness"
    mode: Mode = by_default if request.build is None else "build" if request.build else "read"
    current = None if mode == "build" else current
    if mode == "read":
        return Plan(mode=mode, request=request, nodes=[], sources=[], trial=current)

    selected = runnable(select_nodes(parsed, *BUILT, "source"))
    left = _left_to_run(parsed, mode, earlier, current) if earlier else None
    if left is not None:
        selected = [node for node in selected if node.unique_id in left]
    nodes = [node for node in selected if node.resource_type != "source" and mode != "freshness"]
    sources = [node for node in selected if node.resource_type == "source"]
    goes_on = earlier and earlier.trial_id and left is not None
    return Plan(
        mode="read" if mode == "trial" and not selected else mode,
        request=request,
        nodes=nodes,
        sources=sources,
        trial=current if goes_on or not (selected or earlier) else None,
        unchanged=earlier.facts if earlier and left is not None and not left else None,
    )


def _left_to_run(parsed: ParsedProject, mode: Mode, earlier: Earlier, trial: Trial | None) -> set[str] | None:
    """None where the earlier run cannot be continued, and everything must run again."""
    if earlier.trial_id and (trial is None or trial.id != earlier.trial_id):
        return None
    left = set(earlier.left)
    if earlier.facts:
        last_run = earlier.facts.runs[-1].run_id if earlier.facts.runs else None
        if last_run != parsed.journal.last_run_id():  # another command has run since
            return None
        edited = _edited(earlier.facts.manifest, parsed.manifest)
        left = edited | Graph(parsed.manifest).descendants(edited & parsed.manifest.nodes.keys())
        if earlier.trial_id and _would_spoil_trial(parsed, earlier.facts.manifest, edited, left):
            return None
    return None if left and mode == "trial" and not parsed.project.warehouse.keeps_tables else left


def _edited(before: Manifest, now: Manifest) -> set[str]:
    """The nodes that were added, removed or changed."""
    old, new = ({key: node.fingerprint for key, node in each.nodes.items()} for each in (before, now))
    return {key for key, _ in old.items() ^ new.items()}


def _would_spoil_trial(parsed: ParsedProject, before: Manifest, edited: set[str], left: set[str]) -> bool:
    """Whether running these again would give other rows than the user's next `build` would.

    An incremental model would add to what the trial has added, and an edited hook cannot be undone.
    """
    for manifest in (before, parsed.manifest):
        for node in filter(None, map(manifest.nodes.get, left)):
            if node.unique_id in edited and (node.resource_type == "operation" or has_hooks(node)):
                return True
            if not is_rebuilt_whole(node, parsed.invocation):
                return True
    return False
