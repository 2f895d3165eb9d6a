"""`docs serve --watch`: generating the site again whenever the project is saved."""

import gc
import os
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from threading import Event

from sitegen.env_file import find_env_file
from sitegen.errors import SitegenError
from sitegen.interpreter import tuned
from sitegen.parallel import Workers
from sitegen.pipeline.job import Generated, generate_site
from sitegen.pipeline.lock import project_lock
from sitegen.pipeline.open_tabs import OpenTabs, Superseded
from sitegen.pipeline.options import DocsRequest, Options
from sitegen.pipeline.parse import ParsedProject
from sitegen.pipeline.paths import resolve_paths
from sitegen.pipeline.plan import LastSave, current_trial, outside_stamps
from sitegen.progress import Progress
from sitegen.project.settings.locate import find_project_root
from sitegen.site.serving.live import LiveState
from sitegen.site.serving.watcher import WatchedPaths, Watcher

_PAUSE_SECONDS = 0.5


def watch(
    options: Options,
    live: LiveState,
    folder: Path,
    progress: Progress | None = None,
    stop: Event | None = None,
) -> Iterator[Generated | SitegenError]:
    """Writes the site to `folder`, at once and after each save, and tells the open tabs.

    Yields what came of each attempt. After an error the last good site stays as it is. Between saves it holds
    no lock and no connection. An attempt that a later save overtakes yields nothing.
    """
    root = find_project_root(options.project_dir)
    last: LastSave | None = None
    environment: dict[str, str] = {}  # under which `last` was made
    watcher = Watcher(_watched(root, folder, options, None), stop or Event())
    tabs = OpenTabs(live, watcher)
    with closing(watcher), Workers() as workers:
        while watcher.take_changes():
            _check_is_there(root)
            try:
                attempt = _attempt(options, folder, progress or Progress(), workers, tabs, last, environment)
            except Superseded:
                continue
            if isinstance(attempt, SitegenError):
                tabs.show_error(attempt)
                yield attempt
                continue
            generated, saved = attempt
            is_new_outline = not last or last.outline is not saved.outline
            last, environment = saved, dict(os.environ)
            tabs.show_written(generated)
            watcher.follow(_watched(root, folder, options, saved.parsed))
            yield generated
            # Collecting a big project's garbage holds up every thread, so it waits for a pause.
            if is_new_outline and not watcher.has_changes(_PAUSE_SECONDS):
                gc.collect()


@tuned()
def _attempt(
    options: Options,
    folder: Path,
    progress: Progress,
    workers: Workers,
    tabs: OpenTabs,
    last: LastSave | None,
    environment: Mapping[str, str],
) -> tuple[Generated, LastSave] | SitegenError:
    try:
        paths, request = resolve_paths(options, folder), DocsRequest(output=folder.absolute(), is_save=True)
        if os.environ != environment:  # .env was saved, and any node may read it
            last = None
        with project_lock(paths.root):
            generated = generate_site(paths, options, request, progress, workers, last, tabs)
            parsed = generated.parsed
            assert parsed and generated.outline
            stamps = outside_stamps(parsed, current_trial(parsed.project, paths))
        return generated, LastSave(parsed, generated.facts, generated.outline, stamps)
    except SitegenError as error:
        return error
    except OSError as error:  # such as a file that an editor replaced just as it was read
        return SitegenError(f"{error.strerror or error}.", error.filename and str(error.filename))


def _check_is_there(root: Path) -> None:
    if not root.is_dir():
        raise SitegenError("The project's folder is gone, so there is nothing left to watch.")


def _watched(root: Path, site: Path, options: Options, parsed: ParsedProject | None) -> WatchedPaths:
    """The project, and any package or profile outside it, without the folders that sitegen writes."""
    watched, ignored = [root], [root / (options.target_path or "target"), root / "logs"]
    if (env_file := find_env_file()) and not env_file.is_relative_to(root):
        watched.append(env_file)
    if parsed:
        project, paths = parsed.project, parsed.paths
        places = [*(package.root.resolve() for package in project.packages), project.profile.file or root]
        watched += [place for place in places if not place.is_relative_to(root)]
        ignored = [paths.target, paths.logs]
    return WatchedPaths(frozenset(map(Path.resolve, watched)), frozenset(map(Path.resolve, [*ignored, site])))
