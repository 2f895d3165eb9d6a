"""`sitegen clean`."""

from typing import Any

import click

from sitegen.cli.flags import options_from, project_flags


@click.command()
@project_flags
def clean(**given: Any) -> None:
    """Delete the project's clean-targets. Recorded results stay."""
    from sitegen.api.clean import clean

    deleted = clean(options_from(given))
    click.echo("\n".join(f"Deleted {path}" for path in deleted) or "There was nothing to delete.")
