"""The commands that run nodes."""

from typing import Any

import click

from sitegen.cli.flags import (
    options_from,
    project_flags,
    quiet_flag,
    running_flags,
    selection_flags,
    together,
)


def _command(name: str, function: str, summary: str, selects: bool = True) -> click.Command:
    @click.command(name, help=summary)
    @together(*[selection_flags] * selects, running_flags, project_flags, quiet_flag)
    def command(quiet: bool, **given: Any) -> None:
        import sitegen
        from sitegen.cli.terminal import Terminal

        with Terminal(quiet) as terminal:
            outcome = getattr(sitegen, function)(options_from(given), terminal)
        terminal.summarise(outcome)
        raise click.exceptions.Exit(0 if outcome.succeeded else 1)

    return command


build = _command("build", "build", "Run seeds, models, snapshots and tests in DAG order.")
run = _command("run", "run", "Build the models.")
test = _command("test", "test", "Run the data tests and unit tests.")
seed = _command("seed", "seed", "Load the CSV seeds.")
snapshot = _command("snapshot", "snapshot", "Record changed rows in the snapshots.")
retry = _command("retry", "retry", "Run what the last run failed, skipped or never reached.", selects=False)
freshness = _command("freshness", "source_freshness", "Check how old each source's newest row is.")
