"""`sitegen docs generate`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sitegen.cli.flags import (
    FOLDER,
    data_flags,
    offline_flag,
    options_from,
    project_flags,
    quiet_flag,
    running_flags,
    selection_flags,
    without_effect,
)
from sitegen.plurals import counted

if TYPE_CHECKING:
    from sitegen.cli.terminal import Terminal
    from sitegen.pipeline.job import Generated

_REASONS_SHOWN = 3


@click.command()
@click.option(
    "--build/--no-build",
    default=None,
    help="Build in the database itself, or build nothing. By default a local DuckDB is built and tested in a "
    "trial, on a copy, and a server is only read.",
)
@click.option(
    "--from-artifacts",
    type=FOLDER,
    multiple=True,
    help="Make the site from the files that dbt wrote to this folder. Several folders add up.",
)
@click.option(
    "--test", is_flag=True, help="Where nothing is built, as on a server, run the data tests read-only."
)
@click.option(
    "--history",
    metavar="FROM",
    help="Continue the history of a published site: a folder, a git branch or an address.",
)
@click.option("--output", type=FOLDER, help="Where the site goes instead of target/site.")
@click.option(
    "--base", metavar="BASE", help="Add a page of changes since a git ref, a folder of artifacts or a site."
)
@data_flags
@click.option(
    "--strict",
    is_flag=True,
    help="Also exit with 1 when a test fails, a source is past error_after or a node cannot be read.",
)
@click.option(
    "--samples",
    is_flag=True,
    help="Publish a few failing rows of each test, and of those that --data finds to differ.",
)
@click.option("--column-stats", is_flag=True, help="Publish each column's nulls, distinct values and range.")
@click.option("--compile/--no-compile", "compiles", default=True, hidden=True)
@click.option("--empty-catalog", is_flag=True, hidden=True)
@without_effect("--static", is_flag=True)
@offline_flag
@selection_flags
@running_flags
@project_flags
@quiet_flag
def generate(
    build: bool | None,
    from_artifacts: tuple[Path, ...],
    test: bool,
    history: str | None,
    output: Path | None,
    base: str | None,
    data: bool,
    against: str | None,
    strict: bool,
    samples: bool,
    column_stats: bool,
    quiet: bool,
    **given: Any,
) -> None:
    """Build the project, trace its columns and write the catalog."""
    from sitegen.api import generate as api
    from sitegen.cli.terminal import Terminal

    if from_artifacts and (build or test or samples or column_stats or data or against):
        raise click.UsageError(
            "--build, --test, --data, --against, --samples and --column-stats need a connection, "
            "which --from-artifacts lacks."
        )
    if build is None and (given["empty_catalog"] or not given["compiles"]):  # dbt's ways to ask for less work
        build, given["offline"] = (
            False,
            given["offline"] or (given["empty_catalog"] and not given["compiles"]),
        )
    options = options_from(given)
    with Terminal(quiet) as terminal:
        if from_artifacts:
            generated = api.generate_from_artifacts(
                from_artifacts, options, terminal, output=output, base=base, history=history
            )
        else:
            generated = api.generate(
                options,
                terminal,
                build=build,
                output=output,
                base=base,
                data=data,
                against=against,
                samples=samples,
                column_stats=column_stats,
                test=test,
                history=history,
            )
    _summarise(generated, terminal, output)
    raise SystemExit(0 if generated.succeeded(strict) else 1)


def _summarise(generated: "Generated", terminal: "Terminal", output: Path | None) -> None:
    from sitegen.cli.terminal import TRIAL_NOTE
    from sitegen.pipeline.faults import other_failures

    failed = {result.unique_id for result in generated.outcome.results if result.failed}
    reasons = [reason for key, reason in other_failures(generated.facts).items() if key not in failed]
    if reasons:
        shown = "\n".join(list(dict.fromkeys(reasons))[:_REASONS_SHOWN])
        terminal.warn(
            f"{counted(len(reasons), 'node')} could not be compiled, and the site says so.\n{shown}"
        )
    terminal.summarise(generated.outcome, with_time=False)
    if generated.parsed and generated.parsed.is_offline:
        dialect = generated.facts.manifest.adapter_type
        why = "" if generated.parsed.options.offline else f" sitegen has no connection to {dialect} here."
        terminal.note(f"No warehouse was opened, so columns are inferred and nothing was checked.{why}")
    elif generated.facts.from_trial:
        terminal.note(TRIAL_NOTE)
    site, summary = generated.site, generated.site.summary
    folder = os.path.relpath(site.folder) if site.folder.is_relative_to(Path.cwd()) else site.folder
    pages = counted(summary.pages, "page")
    terminal.note(f"Traced the columns of {summary.traced:,} of {counted(summary.models, 'model')}")
    terminal.note(
        f"Found no change in {terminal.elapsed}, and kept the {pages} in {folder}"
        if site.is_unchanged
        else f"Wrote {pages} to {folder} in {terminal.elapsed}"
    )
    terminal.note(f"See it with: sitegen docs serve{f' --output {output}' if output else ''}")
