"""`docs diff`."""

from pathlib import Path

from sitegen.catalog.diff.report import Report
from sitegen.errors import SitegenError
from sitegen.interpreter import tuned
from sitegen.manifest.dbt_reader import read_artifacts
from sitegen.parallel import Workers
from sitegen.pipeline.lock import project_lock
from sitegen.pipeline.options import DataRequest, Options
from sitegen.pipeline.paths import resolve_paths
from sitegen.pipeline.review.compare import Comparer
from sitegen.pipeline.review.find_base import find_base
from sitegen.progress import Progress
from sitegen.project.settings.locate import find_project_root
from sitegen.site.settings import Settings, read_settings
from sitegen.site.text.phrase_words import in_words


@tuned()
def diff(
    options: Options,
    base: str | None = None,
    progress: Progress | None = None,
    *,
    from_artifacts: Path | None = None,
    data: bool = False,
    against: str | None = None,
    samples: bool = False,
) -> Report:
    """`from_artifacts` takes the place of the working tree.

    It opens no database and writes only caches, unless `data` or `against` asks for the rows to be compared.
    """
    request = DataRequest.of(data, against, samples)
    if samples and not request:
        raise SitegenError("--samples needs --data or --against.")
    if request and from_artifacts:
        raise SitegenError("Comparing data needs the project and a connection, which --from-artifacts lacks.")
    if request and (base or against):
        return _with_data(options, base, request, progress or Progress())
    if not base:
        raise SitegenError("Pass --base, with a git ref, a folder of dbt's artifacts or a generated site.")
    with Workers() as workers:
        comparer = Comparer(
            find_base(base, options), progress or Progress(), workers, project_settings(options).pii_markers
        )
        if from_artifacts:
            return in_words(comparer.with_facts(read_artifacts(from_artifacts), "artifacts", options).report)
        return in_words(comparer.with_working_tree(resolve_paths(options), options).report)


def _with_data(options: Options, base: str | None, request: DataRequest, progress: Progress) -> Report:
    from sitegen.pipeline.review.data_diff import read_with_data

    paths = resolve_paths(options)
    with project_lock(paths.state_root), Workers() as workers:
        _, comparison, found = read_with_data(paths, options, base, request, progress, workers)
        return in_words(found.settled(comparison).report)


def project_settings(options: Options) -> Settings:
    try:
        root = find_project_root(options.project_dir)
    except SitegenError:  # artifacts need no project
        return Settings()
    return read_settings(root)
