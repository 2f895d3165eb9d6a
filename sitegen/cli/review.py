"""`sitegen docs diff` and `sitegen docs check`."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sitegen.cli.flags import FOLDER, F, data_flags, options_from, project_flags

if TYPE_CHECKING:
    from sitegen.catalog.diff.report import Severity


@click.command()
@project_flags
@click.option("--base", help="A git ref, a folder of dbt's artifacts, or a generated site.")
@click.option("--from-artifacts", type=FOLDER, help="Compare these artifacts, not the working tree.")
@click.option(
    "--format", "form", type=click.Choice(["text", "markdown", "json"]), default="text", help="Default: text."
)
@click.option(
    "--fail-on",
    type=click.Choice(["breaking", "values", "unknown"]),
    help="Exit 1 if a change is of this class or a worse one.",
)
@data_flags
@click.option("--samples", is_flag=True, help="With --data, show a few of the rows that differ.")
def diff(
    base: str | None,
    from_artifacts: Path | None,
    form: str,
    fail_on: "Severity | None",
    data: bool,
    against: str | None,
    samples: bool,
    **flags: Any,
) -> None:
    """Report what changed since BASE, and what each change affects."""
    import sitegen
    from sitegen.api.diff import project_settings
    from sitegen.cli import diff_report
    from sitegen.cli.terminal import Terminal
    from sitegen.site.language.messages import ENGLISH, speaking

    options = options_from(flags)
    writers = {"text": diff_report.as_text, "markdown": diff_report.as_markdown, "json": diff_report.as_json}
    with speaking(project_settings(options).language if form == "markdown" else ENGLISH):
        report = sitegen.diff(
            options,
            base,
            Terminal(to_stderr=True),
            from_artifacts=from_artifacts,
            data=data,
            against=against,
            samples=samples,
        )
        click.echo(writers[form](report))
    if fail_on and report.reaches(fail_on):
        sys.exit(1)


def _minimum(name: str, what: str) -> Callable[[F], F]:
    help = f"The least percentage of {what}."
    return click.option(
        f"--min-{name}", type=click.FloatRange(0, 100), default=0, metavar="PERCENT", help=help
    )


@click.command()
@project_flags
@click.option("--from-artifacts", type=FOLDER, help="Check these artifacts, not the project's files.")
@_minimum("model-docs", "models with a description")
@_minimum("column-docs", "models' columns with a description")
@_minimum("model-tests", "models with a test")
def check(
    from_artifacts: Path | None,
    min_model_docs: float,
    min_column_docs: float,
    min_model_tests: float,
    **flags: Any,
) -> None:
    """Fail on too little coverage, documented columns that do not exist, and broken links."""
    from sitegen.api import check as api
    from sitegen.api.diff import project_settings
    from sitegen.catalog.docs_check import Thresholds
    from sitegen.cli import check_report
    from sitegen.cli.terminal import Terminal
    from sitegen.site.language.messages import speaking

    options = options_from(flags)
    minimum = Thresholds(model_docs=min_model_docs, column_docs=min_column_docs, model_tests=min_model_tests)
    coded = api.coded_check(options, minimum, Terminal(to_stderr=True), from_artifacts)
    checked = api.in_words(coded)
    if os.environ.get("GITHUB_ACTIONS") == "true":
        root = api.checked_root(options, from_artifacts)
        with speaking(project_settings(options).language):  # a pull request shows these
            findings = api.in_words(coded).findings
        for finding in findings:
            click.echo(check_report.annotation(finding, root))
    click.echo(check_report.as_text(checked))
    if checked.findings:
        sys.exit(1)
