"""`sitegen run-operation`."""

from typing import Any

import click

from sitegen.cli.flags import (
    options_from,
    project_flags,
    quiet_flag,
    state_flags,
    with_global_flags,
    yaml_mapping,
)


@with_global_flags
@click.command("run-operation")
@click.argument("macro", required=False)
@click.option(
    "--args", callback=yaml_mapping, metavar="YAML", help="The macro's arguments, such as '{days: 7}'."
)
@click.option("--sql", metavar="TEXT", help="SQL to run instead, which may hold Jinja.")
@state_flags
@project_flags
@quiet_flag
def run_operation(
    macro: str | None, args: dict[str, Any], sql: str | None, quiet: bool, **given: Any
) -> None:
    """Call a macro, or run SQL."""
    import sitegen
    from sitegen.cli.terminal import Terminal

    sitegen.run_operation(macro, args, options_from(given), Terminal(quiet), sql)
