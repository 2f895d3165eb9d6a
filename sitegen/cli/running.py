"""The commands that run nodes."""

from pathlib import Path
from typing import Any

import click

from sitegen.cli.flags import (
    FOLDER,
    options_from,
    project_flags,
    quiet_flag,
    running_flags,
    selection_flags,
    together,
    with_global_flags,
    without_effect,
)
from sitegen.errors import SitegenError


def _command(name: str, function: str, summary: str, selects: bool = True) -> click.Command:
    @click.command(name, help=summary)
    @together(*[selection_flags] * selects, running_flags, project_flags, quiet_flag)
    def command(quiet: bool, **given: Any) -> None:
        import sitegen
        from sitegen.cli.terminal import TRIAL_NOTE, Terminal

        with Terminal(quiet) as terminal:
            own = {key: given[key] for key in given.keys() & {"in_doubt", "results_in"}}
            outcome = getattr(sitegen, function)(options_from(given), terminal, **own)
        terminal.summarise(outcome)
        if outcome.run.trial:
            terminal.note(TRIAL_NOTE)
        raise SystemExit(0 if outcome.succeeded else 1)

    return command


_show_seeds = without_effect("--show", is_flag=True)
build = _show_seeds(_command("build", "build", "Run seeds, models, snapshots and tests in DAG order."))
run = _command("run", "run", "Build the models.")
test = _command("test", "test", "Run the data tests and unit tests.")
seed = _show_seeds(_command("seed", "seed", "Load the CSV seeds."))
snapshot = _command("snapshot", "snapshot", "Record changed rows in the snapshots.")
retry = _command("retry", "retry", "Run what the last run failed, skipped or never reached.", selects=False)
retry.params.insert(
    0,
    click.Option(
        ["--in-doubt"],
        type=click.Choice(["skip", "repeat"]),
        help="What to do with a build that may have committed just before the run stopped.",
    ),
)
retry.params.insert(
    0,
    click.Option(["--state", "results_in"], type=FOLDER, help="Retry the run in this target folder instead."),
)
with_global_flags(retry)
freshness = _command("freshness", "source_freshness", "Check how old each source's newest row is.")
freshness.params.insert(
    0,
    click.Option(
        ["--output", "-o", "freshness_output"],
        type=click.Path(dir_okay=False, path_type=Path),
        help="Where sources.json goes.",
    ),
)


@click.command(hidden=True, context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
def clone() -> None:
    raise SitegenError(
        "dbt's `clone` is not supported.", hint="--defer reads another environment's relations."
    )
