"""`run-operation` and `clean`."""

from typing import Any

import click

from sitegen.cli.flags import options_from, project_flags, quiet_flag, yaml_mapping


@click.command("run-operation")
@click.argument("macro")
@click.option(
    "--args", callback=yaml_mapping, metavar="YAML", help="The macro's arguments, such as '{days: 7}'."
)
@project_flags
@quiet_flag
def run_operation(macro: str, args: dict[str, Any], quiet: bool, **given: Any) -> None:
    """Call a macro."""
    from sitegen.api import adhoc
    from sitegen.cli.terminal import Terminal

    adhoc.run_operation(macro, args, options_from(given), Terminal(quiet))


@click.command()
@project_flags
def clean(**given: Any) -> None:
    """Delete the project's clean-targets. Recorded results stay."""
    from sitegen.api.clean import clean

    deleted = clean(options_from(given))
    click.echo("\n".join(f"Deleted {path}" for path in deleted) or "There was nothing to delete.")
