"""`docs serve --watch`: generating the site again whenever the project is saved."""

import gc
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Timer
from typing import Any

from sitegen.api.live import LiveProject
from sitegen.api.options import Options
from sitegen.api.outcome import Outcome
from sitegen.api.render import SiteReport
from sitegen.errors import SitegenError
from sitegen.progress import Progress
from sitegen.secrecy import mask_secrets, secret_values
from sitegen.site.serving.live import LiveState
from sitegen.site.serving.watcher import WatchedPaths, saves

_ERRORS_SHOWN = 5
_RELOAD_SECONDS = 0.5


@dataclass(frozen=True)
class Refreshed:
    site: SiteReport
    outcome: Outcome  # of the nodes that ran this time


def watch(
    options: Options,
    live: LiveState,
    folder: Path,
    progress: Progress | None = None,
    stop: Event | None = None,
) -> Iterator[Refreshed | SitegenError]:
    """Writes the site to `folder`, at once and after each save, and tells the open tabs.

    Yields what came of each attempt. After an error the last good site stays as it is.
    """
    with closing(LiveProject(options, progress, folder)) as project:

        def places() -> WatchedPaths:
            watched = frozenset(path.resolve() for path in project.watched_paths)
            return WatchedPaths(
                watched, frozenset(path.resolve() for path in [*project.ignored_paths, folder])
            )

        attempt: Refreshed | SitegenError | None = None
        for _ in saves(places, stop or Event()):
            outdated = [project.facts, attempt]
            attempt = _attempt(project)
            error = str(attempt) if isinstance(attempt, SitegenError) else _node_errors(attempt.outcome)
            live.announce(rebuilt=isinstance(attempt, Refreshed), error=mask_secrets(error, secret_values()))
            yield attempt
            _free_soon(outdated)


def _free_soon(outdated: list[Any]) -> None:
    """Freeing a big project's objects holds up every thread, so it waits until the tabs have reloaded."""

    def free() -> None:
        outdated.clear()
        gc.collect()

    timer = Timer(_RELOAD_SECONDS, free)
    timer.daemon = True
    timer.start()


def _attempt(project: LiveProject) -> Refreshed | SitegenError:
    try:
        site = project.refresh()
    except SitegenError as error:
        return error
    except OSError as error:  # such as a file that an editor replaced just as it was read
        return SitegenError(f"{error.strerror or error}.", error.filename and str(error.filename))
    assert project.facts and project.last_run
    return Refreshed(site, Outcome(project.facts.manifest, project.last_run))


def _node_errors(outcome: Outcome) -> str:
    """Failing tests and stale sources are the catalog's content. SQL that could not run is an error."""
    errors = [result for result in outcome.results if result.status == "error" and not result.freshness]
    nodes = outcome.manifest.nodes
    shown = [
        f"{nodes[error.unique_id].display_name}\n{error.message or ''}" for error in errors[:_ERRORS_SHOWN]
    ]
    more = [f"… and {len(errors) - _ERRORS_SHOWN} more."] if len(errors) > _ERRORS_SHOWN else []
    return "\n\n".join(shown + more)
