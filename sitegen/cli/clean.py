"""`sitegen clean`."""

from typing import Any

import click

from sitegen.cli.flags import options_from, project_flags, quiet_flag, with_global_flags


@with_global_flags
@click.command()
@project_flags
@quiet_flag
def clean(quiet: bool, **given: Any) -> None:
    """Delete the project's clean-targets. Recorded results stay."""
    from sitegen.api.clean import clean

    deleted = clean(options_from(given))
    if not quiet:
        click.echo("\n".join(f"Deleted {path}" for path in deleted) or "There was nothing to delete.")
