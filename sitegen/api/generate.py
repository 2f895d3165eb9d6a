"""`docs generate`: from a project, or from dbt's artifacts, to the site."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sitegen.api.additions import site_additions
from sitegen.api.folders import site_folder, target_folder
from sitegen.api.options import Options
from sitegen.api.outcome import Outcome
from sitegen.api.render import Extend, SiteReport, render_site
from sitegen.api.site_writer import SiteWriter
from sitegen.api.tracing import Tracer
from sitegen.api.workers import Workers
from sitegen.errors import SitegenError
from sitegen.interpreter import tuned
from sitegen.manifest.nodes import REFABLE
from sitegen.manifest.results import Facts, Run
from sitegen.progress import Progress
from sitegen.site.output import check_output
from sitegen.site.settings import read_settings

if TYPE_CHECKING:
    from sitegen.api.facts import Gathering
    from sitegen.api.workspace import Workspace


@dataclass(frozen=True)
class Generated:
    site: SiteReport
    facts: Facts
    outcome: Outcome  # of what this call ran

    def succeeded(self, strict: bool = False) -> bool:
        """Failing tests and stale sources are the catalog's content, and count only when `strict`."""
        nodes, facts = self.facts.manifest.nodes, self.facts
        builds = (*REFABLE, "operation")
        if any(r.failed and nodes[r.unique_id].resource_type in builds for r in self.outcome.results):
            return False
        return not strict or not any(result and result.failed for result in map(facts.current_result, nodes))


@tuned()
def generate(
    options: Options = Options(),
    progress: Progress | None = None,
    *,
    build: bool | None = None,
    output: Path | None = None,
    base: str | None = None,
    samples: bool = False,
    column_stats: bool = False,
) -> Generated:
    """By default this builds only a local DuckDB, and there only what can be rebuilt.

    `build=True` builds everything anywhere, and `build=False` nothing.
    """
    from sitegen.api.facts import Gathering
    from sitegen.api.lock import project_lock

    check_output(site_folder(options, output))
    folder = str(output.resolve()) if output else None
    how = Gathering(build=build, samples=samples, column_stats=column_stats, output=folder, base=base)
    with project_lock(options):
        return generate_while_locked(options, progress, how)


def generate_while_locked(options: Options, progress: Progress | None, how: "Gathering") -> Generated:
    from sitegen.api.artifacts import WRITE_ARTIFACTS
    from sitegen.api.deps import install_missing
    from sitegen.api.facts import gathered, parsed_for
    from sitegen.api.parsing import WORTH_HELP, open_project

    # What can be found wrong with the request is found before the build, not after it.
    output = Path(how.output) if how.output else None
    install_missing(options, progress)
    extend = site_additions(options, how.base)
    project = open_project(options)
    settings = read_settings(project.root)
    with Workers() as workers:
        target_dir, models = target_folder(project.root, options), project.count_files("model", ".sql")
        tracer = Tracer(target_dir, workers)

        def load_libraries() -> None:
            # With forty files to parse and build, a worker has loaded its libraries by the time it is needed.
            tracer.get_ready(3 * (models + min(project.count_files("macro", ".sql"), 40)))
            workers.prepare(WRITE_ARTIFACTS)
            SiteWriter(settings, target_dir, workers).prepare()

        workers.expect(models)
        if models < WORTH_HELP:  # else the workers help with parsing first
            load_libraries()
        workspace = parsed_for(how, project, options, progress, workers)
        if models >= WORTH_HELP:
            load_libraries()
        with (
            gathered(workspace, how, tracer.begin if tracer.can_begin_early else None) as (facts, run),
            workspace.artifacts.writing_all(facts, run, workers),
        ):
            site = write_site(workspace, facts, output, extend, workers, tracer)
    return Generated(site, facts, Outcome(facts.manifest, run))


def write_site(
    workspace: "Workspace",
    facts: Facts,
    output: Path | None,
    extend: Extend,
    workers: Workers,
    tracer: Tracer,
) -> SiteReport:
    workspace.progress.stage("write the site")
    root, target = workspace.project.root, workspace.target_dir
    site = render_site(
        facts,
        project_root=root,
        target_dir=target,
        output=output,
        extend=extend,
        workers=workers,
        tracer=tracer,
    )
    for warning in site.warnings:
        workspace.progress.warn(warning)
    return site


@tuned()
def generate_from_artifacts(
    folder: Path,
    options: Options = Options(),
    progress: Progress | None = None,
    *,
    output: Path | None = None,
    base: str | None = None,
) -> Generated:
    """The same site from dbt's own files, with no project, profile or connection."""
    from sitegen.manifest.dbt_reader import read_artifacts_with_notes

    if options.select or options.exclude or options.selector:
        raise SitegenError("Selectors choose what is built, and --from-artifacts builds nothing.")
    progress, target = progress or Progress(), Path(options.target_path or "target").resolve()
    check_output(output or target / "site")
    facts, notes = read_artifacts_with_notes(folder)
    for note in notes:
        progress.note(note)
    root, extend = (
        (options.project_dir or Path()).resolve(),
        site_additions(options, base, from_artifacts=True),
    )
    site = render_site(facts, project_root=root, target_dir=target, output=output, extend=extend)
    for warning in site.warnings:
        progress.warn(warning)
    return Generated(site, facts, Outcome(facts.manifest, Run(run_id="", command="", started_at=0)))
